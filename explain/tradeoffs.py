"""How products differ from a reference product, for better and for worse."""

from collections.abc import Sequence

import numpy as np

from critiquing.cache import cached
from critiquing.facets import ASPECTS, merits, smallest_difference
from critiquing.products import Products
from critiquing.ranking.matching import ROUNDING
from critiquing.ranking.utility import NINETY_PERCENT
from critiquing.reviews import NEUTRAL
from critiquing.types import Bools, Ints
from explain.settings import Settings
from explain.turns import Tradeoff


@cached()
def all_tradeoffs(products: Products) -> tuple[Tradeoff, ...]:
    """The 4F columns of a tradeoff vector: gains then losses, each in values then in opinions."""
    return tuple(
        Tradeoff(feature=key, on=on, better=better)
        for better in (True, False)
        for on in ASPECTS
        for key in products.domain.keys
    )


def differences(
    products: Products, settings: Settings, reference: str, ids: Sequence[str]
) -> dict[str, tuple[Tradeoff, ...]]:
    """Every difference that matters between each product and the reference, gains first."""
    rows = np.array([products.row(product) for product in ids], dtype=int)
    vectors = default_vectors(products, products.row(reference), rows, settings.shows_opinions)
    tradeoffs = all_tradeoffs(products)
    return {
        product: tuple(tradeoff for tradeoff, holds in zip(tradeoffs, vector, strict=True) if holds)
        for product, vector in zip(ids, vectors.tolist(), strict=True)
    }


def default_vectors(products: Products, top: int, rows: Ints, with_opinions: bool) -> Bools:
    """(N, 4F) a value must differ by enough to matter, an opinion by more than chance would."""
    domain, merit, error = products.domain, merits(products), products.opinions.error
    values, opinions = (merit[:, :, rows] - merit[:, :, [top]]).transpose(0, 2, 1)
    steps = -ROUNDING + np.array(
        [
            smallest_difference(domain.features[key], value)
            for key, value in zip(domain.keys, products.values[top].tolist(), strict=True)
        ]
    )
    chance = NINETY_PERCENT * np.hypot(error[rows], error[top]) if with_opinions else np.inf
    return np.hstack([values >= steps, opinions > chance, values <= -steps, opinions < -chance])


def published_vectors(products: Products, top: int, rows: Ints, with_opinions: bool) -> Bools:
    """(N, 4F) the paper's two cases. It never says "worse opinion"."""
    merit = merits(products)
    values, opinions = (merit[:, :, rows] - merit[:, :, [top]]).transpose(0, 2, 1)
    never = np.zeros_like(values, dtype=bool)
    if not with_opinions:
        return np.hstack([values > 0, never, values < 0, never])
    disliked = merit[1, :, top] < NEUTRAL
    better_value = ~disliked & (values > 0) & ~(opinions < 0)
    better_opinion = disliked & (opinions > 0) & ((values >= 0) | ~products.has_values)
    return np.hstack([better_value, better_opinion, values < 0, never])
