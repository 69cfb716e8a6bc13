"""How much each product is like one that the shopper pointed at."""

from collections.abc import Mapping

import numpy as np

from critiquing.cache import cached
from critiquing.domain import PRICE
from critiquing.facets import levels
from critiquing.products import Products
from critiquing.ranking.matching import choice_codes
from critiquing.ranking.utility import facet_worth
from critiquing.types import Floats

# What each kind of difference adds to the distance.
VALUES = 4.0  # the mean square of the differences in worth
UNKNOWN_GAP = 0.35  # in worth, where only one of the two states a value
OPINIONS = 1.0
DOUBLE_PRICE = 0.3
THEMES = 1.0  # for having nothing in common
BRAND, OTHER_CHOICE = 0.05, 1.0  # a hotel in another city is no rival; a camera of another make is


def distances(
    products: Products,
    row: int,
    emphasis: Mapping[str, float],
    themes: Floats | None = None,
) -> Floats:
    """(P,) how far each product is from this one. Without `themes`, reviews take no part.

    A difference in a feature counts once, or as often as `emphasis` says.
    """
    keys = products.domain.keys
    counts = np.array([emphasis.get(key, 1) for key in keys])
    values, opinions = _positions(products)
    gaps = np.square(values - values[:, [row]])
    one_sided = np.isnan(values) != np.isnan(values[:, [row]])
    gaps = np.where(one_sided, np.float32(UNKNOWN_GAP**2), np.nan_to_num(gaps, copy=False))
    distance = (counts * _value_weights(products)).astype(np.float32) @ gaps
    for key in products.domain.choice_keys:
        _, codes = choice_codes(products, key)
        distance += (BRAND if key == "brand" else OTHER_CHOICE) * (codes != codes[row])
    if themes is not None:
        distance += OPINIONS * counts / len(keys) @ np.square(opinions - opinions[:, [row]])
        if themes[row].any():
            distance += THEMES * (1 - themes @ themes[row]).clip(0)
    return distance.astype(float)


@cached()
def _positions(products: Products) -> Floats:
    """(2, F, P) each value's and opinion's worth, and for the price its doublings."""
    values, opinions = facet_worth(products)
    stated = levels(products)[0]
    values = np.where(np.isnan(stated), np.nan, values)
    if PRICE in products.domain.keys:
        column = products.domain.column(PRICE)
        values[column] = np.log2(np.where(stated[column] > 0, stated[column], np.nan))
    return np.array([values, opinions], np.float32)


def _value_weights(products: Products) -> Floats:
    is_price = np.array(products.domain.keys) == PRICE
    others = products.has_values & ~is_price
    return np.where(is_price, DOUBLE_PRICE, others * VALUES / max(others.sum(), 1))
