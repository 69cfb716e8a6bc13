"""Recommenders that learn from reviewers, and the baselines that they are measured against."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from critiquing.products import Products
from critiquing.registry import Registry
from critiquing.reviewers import baselines, score_tables
from critiquing.reviewers.interface import FORMAT, BuyerKind, Recommender
from critiquing.reviewers.neighbours import Neighbours, Search, fit_neighbours
from critiquing.reviewers.plus import Plus, PlusOptions, fit_plus
from critiquing.reviewers.published import Clustered, ClusteredPrm, Options, Prm
from critiquing.reviewers.tables import from_table
from critiquing.reviews import Reviews
from critiquing.types import InputError, Record

__all__ = [
    "METHODS",
    "BuyerKind",
    "Method",
    "Recommender",
    "fit",
    "from_table",
    "restore",
]


@dataclass(frozen=True)
class Method:
    """A way to recommend: its name in print, what a fit gives, and the options that it takes."""

    title: str
    model: type[Recommender]
    fit: Callable[[Products, Reviews, Any, np.random.Generator], Recommender]
    options: type[Record] = Record


def _published(title: str, search: Search, options: type[Options]) -> Method:
    return Method(title, Neighbours, partial(fit_neighbours, search=search), options)


class _Methods(Registry[Method]):
    def __missing__(self, name: str) -> Method:
        if not score_tables.is_table(name):
            return super().__missing__(name)
        fit = partial(score_tables.refuse_to_fit, name)
        return Method("A table of scores", score_tables.ScoreTable, fit)


METHODS = _Methods(
    "methods",
    {
        "lcrm-plus": Method("LCRM+", Plus, fit_plus, PlusOptions),
        "lcrm": _published("LCRM*", "classes", Clustered),
        "lcrm-knn": _published("LCRM*r-k-NN", "everyone", Clustered),
        "lcrm-kmeans": _published("LCRM*r-k-Means", "k-means", Clustered),
        "prm-knn": _published("PRM-k-NN", "everyone", Prm),
        "prm-kmeans": _published("PRM-k-Means", "k-means", ClusteredPrm),
        "review-rank": Method("Review-Rank", baselines.ReviewRank, baselines.fit_review_rank),
        "non-review": Method("Non-Review", baselines.NonReview, baselines.fit_non_review),
        "popular": Method("Most popular", baselines.Popular, baselines.fit_popular),
        "random": Method("Random", baselines.Random, baselines.fit_random),
    },
    group="recsite.recommenders",
)


def fit(
    method: str, products: Products, reviews: Reviews, *, seed: int = 0, **options: Any
) -> Recommender:
    """Fit a method to reviews that point at the first product of their family."""
    found = METHODS[method]
    try:
        checked = found.options.model_validate(options)
    except ValidationError as error:
        raise InputError.from_validation(f"An option of {method}", error) from error
    with METHODS.blamed(method):
        fitted = found.fit(products, reviews, checked, np.random.default_rng(seed))
        if not isinstance(fitted, found.model):
            raise TypeError(f"its fit must return a {found.model.__name__}")
    vars(fitted)["fingerprint"] = _fingerprint(method)
    return fitted


def restore(method: str, products: Products, arrays: Mapping[str, NDArray[Any]]) -> Recommender:
    """The recommender that gave these `arrays()`."""
    if arrays["format"] > FORMAT:
        raise InputError(f"This {method} model was stored by a later release. Upgrade to open it.")
    if is_stale(method, arrays):
        raise InputError(
            f"{METHODS.plugin(method)} has changed since it was fitted to this catalog. "
            f"Run `recsite check_method {method}` to have it fitted anew."
        )
    own = {name: array for name, array in arrays.items() if name not in ("format", "fingerprint")}
    with METHODS.blamed(method):
        return METHODS[method].model(products, **own)


def is_stale(method: str, arrays: Mapping[str, NDArray[Any]]) -> bool:
    """Whether other code than a plug-in's present one fitted these arrays."""
    return str(arrays.get("fingerprint", "")) != _fingerprint(method)


def _fingerprint(method: str) -> str:
    METHODS[method]
    plugin = METHODS.plugin(method)
    return plugin.fingerprint if plugin else ""
