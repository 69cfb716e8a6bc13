"""Value functions, and the weighted additive utility of the Senti-ORG paper."""

import numpy as np

from critiquing.cache import cached
from critiquing.domain import Feature
from critiquing.facets import levels, oriented, smallest_difference
from critiquing.products import Products
from critiquing.types import Floats

ALPHA = 0.5
PRIORITY_POWER = 5
MIDDLING = 0.5
NINETY_PERCENT = 1.645  # standard deviations
LEAST_OPINION_SPREAD = 0.25
UNKNOWN_PERCENTILE = 25
NO_AND_YES = (0.12, 0.88)  # as far apart as the 5th and 95th percentiles of any other value


def shares_of(weights: Floats, priorities_lead: bool) -> Floats:
    """(..., F) summing to 1. In a linear sum, one 5 among ten 3s is only a seventh."""
    raised = weights**PRIORITY_POWER if priorities_lead else weights
    return raised / raised.sum(axis=-1, keepdims=True)


@cached(most=4)
def worth(products: Products, alpha: float = ALPHA, with_reviews: bool = True) -> Floats:
    """(P, F) from 0 to 1. A product's utility is `worth @ shares_of(weights)`."""
    shares = aspect_shares(products, alpha, with_reviews)
    return np.einsum("af,afp->fp", shares, facet_worth(products)).T


def aspect_shares(products: Products, alpha: float = ALPHA, with_reviews: bool = True) -> Floats:
    """(2, F) how much of each feature's weight goes to its value, and how much to its opinion."""
    value = products.has_values * (alpha if with_reviews else 1.0)
    return np.array([value, (1 - value) * with_reviews])


@cached()
def facet_worth(products: Products) -> Floats:
    """(2, F, P) from 0 to 1: the value function of each value, then of each opinion."""
    domain = products.domain
    values, opinions = levels(products)
    of_values = [
        _value_worth(domain.features[key], values[domain.column(key)]) for key in domain.keys
    ]
    return np.array([of_values, _opinion_worth(opinions - products.opinions.typical[:, None])])


def _opinion_worth(leaning: Floats) -> Floats:
    """One scale for every feature, so that those on which products hardly differ count little."""
    known = leaning[~np.isnan(leaning)]
    spread = NINETY_PERCENT * np.sqrt(np.square(known).sum() / max(len(known), 1))
    return _squash(np.nan_to_num(leaning) / max(spread, LEAST_OPINION_SPREAD))


def _value_worth(feature: Feature, values: Floats) -> Floats:
    """An unknown value counts as a modest one, so that saying nothing is no way to the top."""
    known = ~np.isnan(values)
    result = np.full(len(values), MIDDLING)
    if known.any():
        result[known] = _known_worth(feature, values[known])
        result[~known] = min(np.percentile(result[known], UNKNOWN_PERCENTILE), MIDDLING)
    return result


def _known_worth(feature: Feature, values: Floats) -> Floats:
    """Nearly linear over the middle 90% of the catalog, and flattening beyond it."""
    if feature.direction == "yes_no":
        return np.interp(values, (0, 1), NO_AND_YES)
    usual = float(np.median(values))
    step = smallest_difference(feature, usual)
    if feature.scale == "log" and feature.direction != "target" and usual > 0:
        values, step = np.log(np.maximum(values, usual / 1000)), np.log1p(step / usual)
    merit = oriented(feature, values)
    low, high = np.percentile(merit, 5, method="higher"), np.percentile(merit, 95, method="lower")
    # Where nearly all products are alike, a difference that hardly matters must stay small.
    return _squash((merit - (low + high) / 2) / max(float(high - low) / 2, 2 * step))


def _squash(distance: Floats) -> Floats:
    return MIDDLING + MIDDLING * np.tanh(distance)
