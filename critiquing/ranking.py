"""The final score, and the order that it gives."""

import numpy as np

from critiquing.domain import PRICE
from critiquing.facets import betters, levels, remembered, standing
from critiquing.products import Products
from critiquing.types import Bools, Floats, Ints

FAVOURITES = 50
# Sums that are equal on paper must tie, whatever order the processor added them in.
DECIMALS = 10


def final_scores(
    products: Products, utility: Floats, liking: Floats | None, blend: float
) -> Floats:
    """(P,) from 0 to 1: utility, blended with how like-minded reviewers rank each product.

    Only their favourites gain, so only those need holding back behind their betters.
    """
    scores = (1 - blend) * utility
    if liking is not None:
        rows, favour = _favourites(liking)
        scores[rows] += blend * favour
        for row in rows.tolist():
            if len(better := betters(products, row)):
                scores[row] = min(scores[row], scores[better].min())
    return scores.round(DECIMALS)


def _favourites(liking: Floats) -> tuple[Ints, Floats]:
    """The best liked, with their rank from 0 to 1. Rank is all that recommenders have in common."""
    count = min(FAVOURITES, len(liking) - 1)
    leading = np.sort(np.partition(liking, -count - 1)[-count - 1 :])
    rows = np.flatnonzero(liking > leading[0])
    return rows, np.searchsorted(leading, liking[rows]) / max(count, 1)


def best(products: Products, scores: Floats, among: Bools, count: int) -> Ints:
    """The rows of the `count` highest scores, best first."""
    rows = np.flatnonzero(among)
    if len(rows) > count:
        theirs = scores[rows]
        rows = rows[theirs >= np.partition(theirs, -count)[-count]]
    return rows[np.lexsort((-standing(products)[rows], -scores[rows]))][:count]


def fit_to_lead(products: Products, among: Bools, with_reviews: bool) -> Bools:
    """(P,) which of these may be the top candidate. Each demand holds only if any can meet it."""
    for demand in _demands_of_a_leader(products, with_reviews):
        if (narrowed := among & demand).any():
            among = narrowed
    return among


@remembered(most=2)
def _demands_of_a_leader(products: Products, with_reviews: bool) -> list[Bools]:
    """A price, and half as many known values, then opinions, as the usual product has."""
    known = ~np.isnan(levels(products))
    demands = [known[0, products.domain.column(PRICE)]] if PRICE in products.domain.keys else []
    for counts in known[: 1 + with_reviews].sum(axis=1):
        demands.append(counts >= np.median(counts) / 2)
    return demands
