"""From scores to an order."""

from collections.abc import Iterator, Sequence

import numpy as np

from critiquing.cache import cached
from critiquing.domain import PRICE
from critiquing.facets import betters, levels, standing
from critiquing.products import Products
from critiquing.ranking.utility import MIDDLING, facet_worth, worth
from critiquing.types import Bools, Floats, Ints

# Sums that are equal on paper must tie, whatever order the processor added them in.
DECIMALS = 10
WEAK = 0.4
POOR, TOO_MANY_POOR = 0.15, 3  # a worth that about one value in fifteen falls under


def best(products: Products, scores: Floats, among: Bools, count: int) -> Ints:
    """The rows of the `count` highest scores, best first."""
    rows = np.flatnonzero(among)
    if len(rows) > count:
        theirs = scores[rows]
        rows = rows[theirs >= np.partition(theirs, -count)[-count]]
    return rows[np.lexsort((-standing(products)[rows], -scores[rows]))][:count]


def lift_betters(products: Products, scores: Floats, rows: Ints) -> None:
    """Raise, in place, whatever is better in everything than one of these rows to its score."""
    for row in rows.tolist():
        better = betters(products, row)
        scores[better] = np.maximum(scores[better], scores[row])


def fit_to_lead(
    products: Products, among: Bools, with_reviews: bool, priorities: Sequence[int] = ()
) -> Bools:
    """(P,) which of these may be the top candidate. Each demand holds only if any can meet it.

    A leader has a price. It is known in each priority (a column) in which another is known to be
    good, and priorities do not excuse its being poor in several other things, unless each sounder
    product is weak in a priority. It has half as many known values, and then opinions, as the usual
    product.
    """
    known = _known(products)[: 1 + with_reviews]

    def demands() -> Iterator[Bools]:
        price = products.domain.column(PRICE) if PRICE in products.domain.keys else None
        if price is not None:
            yield known[0, price]
        for column in priorities:
            good = facet_worth(products)[: len(known), column] > MIDDLING
            if (among & known[:, column] & good).any():
                yield np.logical_or.reduce(known[:, column])
        if priorities and price not in priorities:
            in_priorities = worth(products, with_reviews=with_reviews)[:, list(priorities)]
            if (among & _sound(products) & (in_priorities >= WEAK).all(axis=1)).any():
                yield _sound(products)
        yield from _well_known(products)[: len(known)]

    for demand in demands():
        if (narrowed := among & demand).any():
            among = narrowed
    return among


@cached()
def _known(products: Products) -> Bools:
    return ~np.isnan(levels(products))


@cached()
def _sound(products: Products) -> Bools:
    poor = (facet_worth(products)[0] < POOR) & _known(products)[0]
    is_number = [
        products.domain.features[key].direction != "yes_no" for key in products.domain.keys
    ]
    return poor[products.has_values & is_number].sum(axis=0) < TOO_MANY_POOR


@cached()
def _well_known(products: Products) -> Bools:
    counts = _known(products).sum(axis=1)
    return counts >= np.median(counts, axis=1, keepdims=True) / 2
