"""The final score, and the order that it gives."""

import numpy as np

from critiquing.cache import cached
from critiquing.domain import PRICE
from critiquing.facets import betters, levels, standing
from critiquing.products import Products
from critiquing.reviewers import Recommender
from critiquing.types import Bools, Floats, Ints

FAVOURITES = 50
# Sums that are equal on paper must tie, whatever order the processor added them in.
DECIMALS = 10

Favour = tuple[Ints, Floats]  # some rows, and for each an amount from 0 to 1
NO_FAVOUR: Favour = np.empty(0, dtype=int), np.empty(0)


def final_scores(products: Products, utility: Floats, favour: Favour, blend: float) -> Floats:
    """(P,) from 0 to 1: utility, blended with the favour of like-minded reviewers.

    Only their favourites gain, so only those need holding back behind their betters.
    """
    rows, amounts = favour
    scores = (1 - blend) * utility
    scores[rows] += blend * amounts
    for row in rows.tolist():
        if len(better := betters(products, row)):
            scores[row] = min(scores[row], scores[better].min())
    return scores.round(DECIMALS)


def favourites(recommender: Recommender, query: Floats) -> Favour:
    """The products that a model likes best, by rank, as that is all that models have in common."""
    return _favourites(recommender, query.astype(float).tobytes())


@cached(most=1024)
def _favourites(recommender: Recommender, query: bytes) -> Favour:
    liking = recommender.liking(np.frombuffer(query))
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


@cached(most=2)
def _demands_of_a_leader(products: Products, with_reviews: bool) -> list[Bools]:
    """A price, and half as many known values, then opinions, as the usual product has."""
    known = ~np.isnan(levels(products))
    demands = [known[0, products.domain.column(PRICE)]] if PRICE in products.domain.keys else []
    for counts in known[: 1 + with_reviews].sum(axis=1):
        demands.append(counts >= np.median(counts) / 2)
    return demands
