"""The methods that know nothing of reviewers' preferences."""

from dataclasses import dataclass

import numpy as np

from critiquing.preferences import DEFAULT_WEIGHT
from critiquing.products import Products
from critiquing.ranking.utility import worth
from critiquing.reviewers.importance import FULL_STARS
from critiquing.reviewers.interface import Recommender
from critiquing.reviewers.mixture import totals
from critiquing.reviews import Reviews
from critiquing.types import Floats, Ints


def _stated(queries: Floats) -> Floats:
    """Unstated weights count for nothing, unless nothing is stated."""
    silent = np.isnan(queries).all(axis=1, keepdims=True)
    return np.where(silent, DEFAULT_WEIGHT, np.nan_to_num(queries))


@dataclass(frozen=True, eq=False)
class NonReview(Recommender):
    """Eq. 23: the weighted sum of value functions. A family scores as its best member."""

    utilities: Floats  # (P, F)

    def scores(self, queries: Floats) -> Floats:
        family = self.products.family
        scores = _stated(queries) @ self.utilities.T
        relatives = np.flatnonzero(family != np.arange(len(family)))
        np.maximum.at(scores.T, family[relatives], scores.T[relatives])
        return scores[:, family]


@dataclass(frozen=True, eq=False)
class ReviewRank(Recommender):
    """Eqs. 24 and 25: the weighted sum of each feature's opinions, over the product's reviews."""

    opinions: Floats  # (P, F) summed
    counts: Ints  # (P,)

    def scores(self, queries: Floats) -> Floats:
        scores = _stated(queries) @ self.opinions.T / np.maximum(self.counts, 1)
        return scores[:, self.products.family]

    def scores_without(self, queries: Floats, reviews: Reviews, rows: Ints) -> Floats:
        own = reviews[rows]
        others = (self.opinions[own.product] - own.opinions) * _stated(queries)
        score = others.sum(axis=1) / np.maximum(self.counts[own.product] - 1, 1)
        is_own = self.products.family == own.product[:, None]
        return np.where(is_own, score[:, None], self.scores(queries))


@dataclass(frozen=True, eq=False)
class Popular(Recommender):
    """The same list for everyone: most five-star reviews first, then most reviews."""

    delighted: Ints  # (P,)
    counts: Ints  # (P,)

    def _score(self, delighted: Ints, counts: Ints) -> Floats:
        return delighted + counts / (self.counts.max() + 1)

    def scores(self, queries: Floats) -> Floats:
        score = self._score(self.delighted, self.counts)[self.products.family]
        return np.tile(score, (len(queries), 1))

    def scores_without(self, queries: Floats, reviews: Reviews, rows: Ints) -> Floats:
        own = reviews[rows]
        delighted = self.delighted[own.product] - (own.stars >= FULL_STARS)
        score = self._score(delighted, self.counts[own.product] - 1)
        is_own = self.products.family == own.product[:, None]
        return np.where(is_own, score[:, None], self.scores(queries))


@dataclass(frozen=True, eq=False)
class Random(Recommender):
    """An order drawn by lot, the same whenever the query is."""

    seed: Ints  # ()

    def scores(self, queries: Floats) -> Floats:
        scores = np.empty((len(queries), len(self.products)))
        for row, words in zip(scores, np.nan_to_num(queries).astype("<f4"), strict=True):
            np.random.default_rng([int(self.seed), *words.view("<u4").tolist()]).random(out=row)
        return scores[:, self.products.family]


def fit_non_review(products: Products, *_: object) -> NonReview:
    return NonReview(products, worth(products, with_reviews=False))


def fit_review_rank(products: Products, reviews: Reviews, *_: object) -> ReviewRank:
    return ReviewRank(
        products,
        opinions=totals(reviews.opinions.T, reviews.product, len(products)).T,
        counts=np.bincount(reviews.product, minlength=len(products)),
    )


def fit_popular(products: Products, reviews: Reviews, *_: object) -> Popular:
    delighted = reviews.product[reviews.stars >= FULL_STARS]
    return Popular(
        products,
        delighted=np.bincount(delighted, minlength=len(products)),
        counts=np.bincount(reviews.product, minlength=len(products)),
    )


def fit_random(
    products: Products, reviews: Reviews, options: object, rng: np.random.Generator
) -> Random:
    return Random(products, np.array(rng.integers(2**32)))
