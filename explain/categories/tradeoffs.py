"""How products differ from a reference product, for better and for worse."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from critiquing.cache import cached
from critiquing.facets import ASPECTS, merits, smallest_difference
from critiquing.products import Products
from critiquing.ranking.matching import ROUNDING
from critiquing.types import Bools, Floats, Ints
from explain.turns import Tradeoff

LONGEST_TITLE = 4
BEYOND_CHANCE = 1.44  # standard errors: the 85% interval of a difference


@dataclass(frozen=True)
class Alternatives:
    """What a rule makes categories of: N matches, best first, beside the top candidate."""

    products: Products
    top: int
    rows: Ints  # (N,) more than the page can show
    utility: Floats  # (N,)
    weights: Floats  # (F,) 1 to 5
    with_opinions: bool
    places: int  # on the page, for all categories together
    m: int
    z: int

    def nameable(self, vectors: Bools) -> Bools:
        """An attribute with almost no values works as an opinion-only feature."""
        has_values = np.tile(self.products.has_values, 4)
        return vectors & (is_opinion(self.products) | has_values)


class Group(NamedTuple):
    """A category, before it has words."""

    columns: Ints  # of a tradeoff vector
    members: Ints  # places in `Alternatives.rows`


@cached()
def all_tradeoffs(products: Products) -> tuple[Tradeoff, ...]:
    """The 4F columns of a tradeoff vector: gains then losses, each in values then in opinions."""
    return tuple(
        Tradeoff(key, on, better)
        for better in (True, False)
        for on in ASPECTS
        for key in products.domain.keys
    )


def is_gain(products: Products) -> Bools:
    return np.repeat([True, False], 2 * len(products.domain.keys))


def is_opinion(products: Products) -> Bools:
    return np.repeat([False, True, False, True], len(products.domain.keys))


def differences(
    products: Products, reference: int, rows: Ints, with_opinions: bool
) -> list[tuple[Tradeoff, ...]]:
    """Every difference that matters between each product and the reference, gains first."""
    tradeoffs = all_tradeoffs(products)
    return [
        tuple(tradeoffs[column] for column in np.flatnonzero(vector).tolist())
        for vector in tradeoff_vectors(products, reference, rows, with_opinions)
    ]


def advantages(products: Products, reference: int, rows: Ints) -> Floats:
    """(2, N, F) how far each value, then each opinion, beats the reference's. NaN if unknown."""
    merit = merits(products)
    return (merit[:, :, rows] - merit[:, :, [reference]]).transpose(0, 2, 1)


def tradeoff_vectors(products: Products, reference: int, rows: Ints, with_opinions: bool) -> Bools:
    """(N, 4F) a value must differ by enough to matter, an opinion by more than chance would."""
    domain, error = products.domain, products.opinions.error
    values, opinions = advantages(products, reference, rows)
    steps = -ROUNDING + np.array(
        [
            smallest_difference(domain.features[key], value)
            for key, value in zip(domain.keys, products.values[reference].tolist(), strict=True)
        ]
    )
    chance = BEYOND_CHANCE * np.hypot(error[rows], error[reference]) if with_opinions else np.inf
    return np.hstack([values >= steps, opinions > chance, values <= -steps, opinions < -chance])
