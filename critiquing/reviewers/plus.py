"""`lcrm-plus`: soft classes of reviewers, and the products that satisfied reviewers chose."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from critiquing.products import Products
from critiquing.reviewers.importance import mention_weights, on_scale
from critiquing.reviewers.interface import MOST_SAMPLES, BuyerKind, Recommender
from critiquing.reviewers.mixture import Classes, Observed, converge, start, totals
from critiquing.reviews import Reviews
from critiquing.types import Floats, Record


def _importances(classes: Classes, data: Observed) -> tuple[Floats, Floats]:
    membership, _ = classes.assign(data)
    attention = data.mentions + 3 * classes.attention.T @ membership
    return on_scale(attention.T), membership


def _evidence(queries: Floats, interest: Floats) -> Floats:
    stated = ~np.isnan(queries)
    level = np.where(stated, (queries - 1) / 4, 0)
    return level @ np.log(interest).T + (stated - level) @ np.log1p(-interest).T


def _softmax(logs: Floats) -> Floats:
    odds = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Plus(Recommender):
    shares: Floats
    attention: Floats
    choice: Floats
    weights: Floats
    variances: Floats
    kind_weights: Floats
    sampled: Floats
    buyers: Floats
    interest: Floats

    def scores(self, queries: Floats) -> Floats:
        logs = np.log(self.buyers) + _evidence(queries, self.interest)
        return _softmax(logs)[:, self.products.family]

    @cached_property
    def kinds(self) -> tuple[BuyerKind, ...]:
        return BuyerKind.of(self.products.domain, self.kind_weights, self.shares)

    @cached_property
    def samples(self) -> Floats:
        return self.sampled

    def _belief(self, query: Floats) -> Floats:
        interest = np.clip((self.kind_weights - 1) / 4, 0.01, 0.99)
        return _softmax(np.log(self.shares) + _evidence(query[None], interest)[0])

    def membership(self, query: Floats) -> Floats:
        return self._belief(query)[: len(self.kinds)]

    def _expected(self, query: Floats) -> Floats:
        return self._belief(query) @ self.kind_weights

    def importances(self, reviews: Reviews) -> Floats:
        classes = Classes(self.shares, self.attention, self.choice, self.weights, self.variances)
        return _importances(classes, Observed.of(reviews, len(self.products)))[0]


class PlusOptions(Record):
    classes: int | None = None


def fit_plus(
    products: Products, reviews: Reviews, options: PlusOptions, rng: np.random.Generator
) -> Plus:
    data = Observed.of(reviews, len(products))
    classes, _ = converge(start(data, min(6, 1 + len(reviews) // 100), rng), data, 50)
    order = np.argsort(-classes.shares)
    classes = Classes(**{name: array[order] for name, array in vars(classes).items()})
    importances, membership = _importances(classes, data)
    level = (mention_weights(reviews.mentions) - 1) / 4
    usual = (level.sum(axis=0) + 0.5) / (len(level) + 1)
    count = np.bincount(reviews.product, minlength=len(products))
    happy = np.bincount(reviews.product, ~(reviews.stars < 5), minlength=len(products))
    return Plus(
        products,
        **vars(classes),
        kind_weights=(membership @ importances + 3) / (membership.sum(axis=1)[:, None] + 1),
        sampled=importances[rng.permutation(len(reviews))[:MOST_SAMPLES]],
        buyers=happy + 1,
        interest=(totals(level.T, reviews.product, len(products)).T + 10 * usual)
        / (count[:, None] + 10),
    )
