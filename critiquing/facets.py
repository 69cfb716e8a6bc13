"""A facet is a feature's value or its opinion. Here products are compared facet by facet."""

import numpy as np

from critiquing.cache import cached
from critiquing.domain import Feature
from critiquing.preferences import Aspect
from critiquing.products import Products
from critiquing.types import Floats, Ints

ASPECTS: tuple[Aspect, Aspect] = ("value", "opinion")
FINEST_DIFFERENCE = 1e-6


@cached()
def levels(products: Products) -> Floats:
    """(2, F, P) values, then opinions. NaN where unknown, or where reviews are too few."""
    opinions = np.where(products.opinions.known, products.opinions.mean, np.nan)
    return np.ascontiguousarray([products.values.T, opinions.T], dtype=float)


def level(products: Products, key: str, on: Aspect) -> Floats:
    """(P,) one facet of `levels`."""
    return levels(products)[ASPECTS.index(on), products.domain.column(key)]


def oriented(feature: Feature, values: Floats) -> Floats:
    """Values turned so that higher is better."""
    if feature.direction == "target":
        return -np.abs(values - (feature.target or 0))
    return -values if feature.direction == "less" else values


@cached()
def merits(products: Products) -> Floats:
    """(2, F, P) `levels`, turned so that higher is better."""
    domain = products.domain
    values, opinions = levels(products)
    turned = [oriented(domain.features[key], values[domain.column(key)]) for key in domain.keys]
    return np.array([turned, opinions])


def smallest_difference(feature: Feature, value: float) -> float:
    """How far another value must lie from this one to matter."""
    if feature.direction == "yes_no":
        return 1
    return max(feature.step, feature.step_share * abs(value), FINEST_DIFFERENCE)


@cached(most=512)
def betters(products: Products, row: int) -> Ints:
    """The products known to be at least as good as this one in everything, and better in one.

    A facet that is unknown for both counts as equal.
    """
    rows = np.flatnonzero(standing(products) > standing(products)[row])
    for facet in merits(products).reshape(-1, len(products)):
        theirs = facet[rows]
        rows = rows[np.isnan(theirs) if np.isnan(facet[row]) else theirs >= facet[row]]
        if not len(rows):
            break
    return rows.astype(np.int32)


@cached()
def standing(products: Products) -> Ints:
    """(P,) a tie-breaker that is always higher for a product's betters than for the product."""
    facets = np.nan_to_num(merits(products).reshape(-1, len(products)), nan=-np.inf)
    return np.sum([np.unique(facet, return_inverse=True)[1] for facet in facets], axis=0)
