"""A model that was trained elsewhere, as one score for each product."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn, Self

import numpy as np

from critiquing.products import Products
from critiquing.reviewers.interface import Recommender
from critiquing.types import Floats, InputError

PREFIX = "scores:"


@dataclass(frozen=True, eq=False)
class ScoreTable(Recommender):
    """The same order for everyone."""

    ranks: Floats  # (P,) from 1 up, and 0 without a score

    @classmethod
    def of(cls, products: Products, scores: Floats) -> Self:
        """From (P,) scores on any scale, NaN if unknown. A family scores as its best member."""
        known, ranks = ~np.isnan(scores), np.zeros(len(products))
        order = np.unique(scores[known], return_inverse=True)[1]
        np.maximum.at(ranks, products.family[known], order + 1)
        return cls(products, ranks[products.family])

    def scores(self, queries: Floats) -> Floats:
        return np.tile(self.ranks, (len(queries), 1))


def is_table(method: str) -> bool:
    return method.startswith(PREFIX)


def as_given(table: Recommender) -> Callable[..., Recommender]:
    """In place of a fit."""
    return lambda *_: table


def refuse_to_fit(method: str, *_: object) -> NoReturn:
    raise InputError(f"This catalog has no table “{method}”. Add it with `recsite import_scores`.")
