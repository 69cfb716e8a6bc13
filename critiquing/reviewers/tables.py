"""Products and reviews from a researcher's own arrays or DataFrame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from critiquing.domain import Domain, Feature
from critiquing.products import Opinions, Products
from critiquing.reviews import Reviews
from critiquing.types import Floats, InputError, Ints

OPINION, MENTIONS = "_opinion", "_mentions"


def from_table(
    reviews: Any, products: Any = None, domain: Domain | None = None
) -> tuple[Products, Reviews]:
    """Read DataFrames, or dictionaries of arrays.

    `reviews` has `product`, `stars` and a `KEY_opinion` for each feature (NaN or 0 if unmentioned),
    and may have `reviewer` and `KEY_mentions`. `products` has `id`, and may have a `KEY` for each
    attribute. Without a domain, more of every attribute is better.
    """
    products = {"id": dict.fromkeys(_column(reviews, "product"))} if products is None else products
    domain = domain or _domain(reviews, products)
    ids = [str(name) for name in _column(products, "id")]
    rows = {name: row for row, name in enumerate(ids)}
    if not ids or len(rows) < len(ids):
        raise InputError("There must be at least one product, and no id may repeat.")
    written = _reviews(reviews, rows, domain)
    catalog = Products(
        domain=domain,
        ids=ids,
        values=np.column_stack([_numbers(products, key, len(ids)) for key in domain.keys]),
        choices={
            key: [v if isinstance(v, str) else "" for v in products.get(key, [""] * len(ids))]
            for key in domain.choice_keys
        },
        opinions=Opinions.of(written, len(ids)),
        family=np.arange(len(ids)),
    )
    return catalog, written


def _domain(reviews: Any, products: Any) -> Domain:
    keys = [name.removesuffix(OPINION) for name in map(str, reviews) if name.endswith(OPINION)]
    features = {
        key: Feature(
            label=key.replace("_", " ") or key, direction="more" if key in products else None
        )
        for key in keys
        if key
    }
    try:
        return Domain(name="products", noun="product", features=features)
    except ValidationError as error:
        raise InputError.from_validation(f"The set of KEY{OPINION} columns", error) from error


def _reviews(table: Any, rows: Mapping[str, int], domain: Domain) -> Reviews:
    try:
        product = np.array([rows[str(name)] for name in _column(table, "product")], dtype=int)
    except KeyError as error:
        raise InputError(f"A review names the product {error}, which is not listed.") from error
    count = len(product)
    _column(table, "stars")
    stars = _numbers(table, "stars", count)
    opinions, mentions = (
        np.column_stack([_numbers(table, key + suffix, count) for key in domain.keys])
        for suffix in (OPINION, MENTIONS)
    )
    opinions = np.nan_to_num(opinions)
    mentions = np.where(np.isnan(mentions), opinions > 0, mentions)
    for name, given in {"Stars": stars, "Opinions": opinions[opinions != 0]}.items():
        if ((given < 1) | (given > 5)).any():
            raise InputError(f"{name} must lie between 1 and 5.")
    if ((mentions < 0) | (mentions % 1 != 0)).any():
        raise InputError("Mentions must be whole numbers, and not negative.")
    return Reviews(product, stars, opinions, mentions.astype(int), _reviewers(table, count))


def _reviewers(table: Any, count: int) -> Ints:
    """Number the reviewers. A review without one is its own."""
    if "reviewer" not in table:
        return np.arange(count)
    import pandas as pd

    codes, _ = pd.factorize(pd.Series(_sized(table, "reviewer", count)).replace("", None))
    return np.where(codes < 0, count + np.arange(count), codes)


def _column(table: Any, name: str) -> Any:
    if name not in table:
        raise InputError(f"The column {name!r} is missing.")
    return table[name]


def _sized(table: Any, name: str, count: int) -> ArrayLike:
    if np.shape(table[name]) != (count,):
        raise InputError(f"The column {name!r} must hold {count} values, one for each row.")
    return table[name]


def _numbers(table: Any, name: str, count: int) -> Floats:
    """A column that is not there is unknown throughout."""
    if name not in table:
        return np.full(count, np.nan)
    column = _sized(table, name, count)
    try:
        numbers = np.array(column, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The column {name!r} must hold numbers: {error}.") from error
    if np.isinf(numbers).any():
        raise InputError(f"The column {name!r} holds an infinite number.")
    return numbers
