"""Products as read-only arrays, with what their reviewers think of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from critiquing.domain import Domain
from critiquing.reviews import NEUTRAL, Reviews
from critiquing.types import Bools, Floats, InputError, Ints

FEWEST_REVIEWS = 3
SHRINKAGE_REVIEWS = (3, 12)  # the least and the most that the catalog's mean counts for
SPREAD_REVIEWS = 10  # what the catalog's spread of opinions counts for in a product's own
LEAST_SHARE_KNOWN = 0.2
SATISFIED_STARS = 4


@dataclass(frozen=True)
class Opinions:
    """What reviewers think of P products on F features."""

    mean: Floats  # (P, F) 1 to 5, shrunk toward `typical`
    error: Floats  # (P, F) the mean's standard error
    average: Floats  # (P, F) as in the papers: unshrunk, neutral mentions too. NaN without any
    positive: Ints  # (P, F) reviews for
    negative: Ints  # (P, F) reviews against
    typical: Floats  # (F,) the catalog's mean
    stars: Floats  # (P,) NaN without ratings
    reviews: Ints  # (P,)
    satisfied: Ints  # (P,) reviews of four stars or more
    satisfied_mentions: Ints  # (P, F) those of them that mention the feature

    @cached_property
    def count(self) -> Ints:
        """(P, F) reviews that take a side."""
        return self.positive + self.negative

    @cached_property
    def known(self) -> Bools:
        """(P, F) whether enough reviews take a side to ground a claim."""
        return self.count >= FEWEST_REVIEWS

    @classmethod
    def of(cls, reviews: Reviews, product_count: int) -> Self:
        """Summarise reviews. A mention that takes no side says nothing about quality."""

        def per_product(rows: Floats | Bools) -> Floats:
            return np.bincount(reviews.product, rows, product_count).astype(float)

        def per_feature(columns: Floats | Bools) -> Floats:
            return np.column_stack([per_product(column) for column in columns.T])

        scores = reviews.opinions if reviews.settled is None else reviews.settled
        sided = (scores > 0) & (scores != NEUTRAL)
        leaning = np.where(sided, scores - NEUTRAL, 0)
        count, total = per_feature(sided), per_feature(leaning)
        # One imagined review at each end of the scale keeps a tiny catalog's spread honest.
        everyone = count.sum(axis=0) + 2
        typical = total.sum(axis=0) / everyone
        squares = per_feature(np.square(leaning))
        usual_variance = (squares.sum(axis=0) + 8) / everyone - typical**2
        # Reviewers agree more about a product that nearly all of them like.
        scatter = squares - total**2 / np.maximum(count, 1)
        variance = (scatter + SPREAD_REVIEWS * usual_variance) / (
            np.maximum(count - 1, 0) + SPREAD_REVIEWS
        )
        prior = _prior_reviews(total - count * typical, count, usual_variance)
        rated = ~np.isnan(reviews.stars)
        satisfied = reviews.stars >= SATISFIED_STARS
        with np.errstate(invalid="ignore"):
            stars = per_product(np.where(rated, reviews.stars, 0)) / per_product(rated)
            average = per_feature(scores) / per_feature(scores > 0)
        return cls(
            mean=NEUTRAL + (total + prior * typical) / (count + prior),
            error=np.sqrt(variance / (count + prior)),
            average=average,
            positive=per_feature(leaning > 0).astype(int),
            negative=per_feature(leaning < 0).astype(int),
            typical=NEUTRAL + typical,
            stars=stars,
            reviews=np.bincount(reviews.product, minlength=product_count),
            satisfied=per_product(satisfied).astype(int),
            satisfied_mentions=per_feature((reviews.mentions > 0) & satisfied[:, None]).astype(int),
        )


def _prior_reviews(surplus: Floats, count: Floats, variance: Floats) -> Floats:
    """(F,) by empirical Bayes: the less products differ beyond chance, the more reviews it takes
    to move one from the mean. `surplus` is each product's summed distance from that mean."""
    trust = 1 / np.square(count + SHRINKAGE_REVIEWS[0])
    beyond_chance = (trust * (np.square(surplus) - count * variance)).sum(axis=0)
    between = beyond_chance / np.maximum((trust * np.square(count)).sum(axis=0), 1)
    return np.clip(variance / np.maximum(between, 1e-9), *SHRINKAGE_REVIEWS)


@dataclass(frozen=True, eq=False)
class Products:
    """P products over the F features of `Domain.keys`."""

    domain: Domain
    ids: Sequence[str]
    values: Floats  # (P, F) in the domain's units, yes/no as 1/0, NaN if unknown
    choices: Mapping[
        str, Sequence[str]
    ]  # for each of `Domain.choice_keys`, P values, "" if unknown
    opinions: Opinions
    family: Ints  # (P,) products that share their reviews all point at the first of them
    in_stock: Bools = field(default_factory=lambda: np.empty(0, bool))  # (P,) all, unless given

    def __post_init__(self) -> None:
        if not len(self.in_stock):
            object.__setattr__(self, "in_stock", np.ones(len(self), bool))
        for array in (self.values, self.family, self.in_stock, *vars(self.opinions).values()):
            array.setflags(write=False)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def has_values(self) -> Bools:
        """(F,) whether enough products state the feature. The others rank on opinions alone."""
        return (~np.isnan(self.values)).sum(axis=0) >= max(1, LEAST_SHARE_KNOWN * len(self))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {product_id: row for row, product_id in enumerate(self.ids)}

    def least_possible(self, key: str) -> float:
        """0, unless the domain or a product shows that the feature's value can be negative."""
        low, _ = self.domain.features[key].range or (0, 0)
        return -np.inf if low < 0 or self._has_negatives[self.domain.column(key)] else 0

    @cached_property
    def _has_negatives(self) -> Bools:
        return np.logical_or.reduce(self.values < 0)

    def row(self, product_id: str) -> int:
        """A product's place on the product axis."""
        if product_id not in self._rows:
            raise InputError(f"There is no product {product_id!r} in this catalog.")
        return self._rows[product_id]
