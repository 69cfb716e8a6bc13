"""Small catalogs, each awkward in one way."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from critiquing.contract.planted import planted
from critiquing.products import Opinions, Products
from critiquing.reviews import Reviews

FEATURES = 8

Catalog = tuple[Products, Reviews]


class BrokenContract(AssertionError):
    """A promise that a method does not keep."""


def require(kept: object, promise: str) -> None:
    if not kept:
        raise BrokenContract(promise)


def on_every_catalog(method: str, check: Callable[[str, Products, Reviews], None]) -> None:
    for case, make in CATALOGS.items():
        try:
            check(method, *make())
        except Exception as error:
            fault = error if isinstance(error, BrokenContract) else repr(error.__cause__ or error)
            raise BrokenContract(f"“{method}” fails on a catalog with {case}: {fault}") from error


def catalog(reviews: int = 400, products: int = 30, **options: Any) -> Catalog:
    made = planted(reviews, products, FEATURES, **options)
    return made.products, made.reviews


def families() -> Catalog:
    products, reviews = catalog()
    family = np.arange(len(products)) // 3 * 3
    return replace(products, family=family), replace(reviews, product=family[reviews.product])


def _changed(change: Callable[[Reviews], dict[str, Any]]) -> Catalog:
    products, reviews = catalog()
    reviews = replace(reviews, **change(reviews))
    return replace(products, opinions=Opinions.of(reviews, len(products))), reviews


def _without_a_feature(reviews: Reviews) -> dict[str, Any]:
    spoken = np.arange(FEATURES) != 1
    return {"mentions": reviews.mentions * spoken, "opinions": reviews.opinions * spoken}


def _unanimous(reviews: Reviews) -> dict[str, Any]:
    liked = (reviews.product[:, None] + np.arange(FEATURES)) % 2
    return {"opinions": (reviews.mentions > 0) * (1.0 + 4 * liked)}


def _no_values() -> Catalog:
    """Products differ only in their opinions, and clearly so."""
    products, reviews = _changed(_unanimous)
    return replace(products, values=products.values * np.nan), reviews


CATALOGS: dict[str, Callable[[], Catalog]] = {
    "nothing unusual": catalog,
    "no reviews": lambda: catalog(0),
    "one review": lambda: catalog(1),
    "too few reviews to cluster": lambda: catalog(4, 2),
    "one product": lambda: catalog(300, 1),
    "no stars": lambda: _changed(lambda r: {"stars": r.stars * np.nan}),
    "some stars": lambda: _changed(lambda r: {"stars": np.where(r.product % 2, r.stars, np.nan)}),
    "no mentions": lambda: catalog(mentions=0),
    "an unmentioned feature": lambda: _changed(_without_a_feature),
    "repeat reviewers": lambda: catalog(reviewers=90),
    "one reviewer": lambda: catalog(reviewers=1),
    "identical reviews": lambda: _changed(lambda r: vars(r[np.zeros(len(r), int)])),
    "families": families,
    "no values": _no_values,
}
