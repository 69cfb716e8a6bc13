"""`lcrm-plus`: soft classes of reviewers, and the products that satisfied reviewers chose."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from critiquing.preferences import DEFAULT_WEIGHT
from critiquing.products import FEWEST_REVIEWS, Products
from critiquing.reviewers.choice import Choice, fit_choice
from critiquing.reviewers.importance import on_scale
from critiquing.reviewers.interface import MOST_SAMPLES, BuyerKind, Recommender
from critiquing.reviewers.mixture import USUAL_WEIGHT, Classes, Observed, normalised
from critiquing.reviewers.selection import fit_classes, sample
from critiquing.reviews import Reviews
from critiquing.types import Floats, Ints, Record

CLASS_MENTIONS = 3.0  # what a reviewer's class adds to their own mentions
STATING_VARIANCE = 0.5  # a stated weight is only roughly what the shopper means
FITTED_CELLS = 3_000_000  # reviews times features squared; all reviews profile the products
TURNS = 10
EVENING = 10  # `liking` counts each product as if it had this many times the usual buyers more


class PlusOptions(Record):
    classes: int | None = Field(None, ge=1, le=100, description="K, if not chosen by the fit")


@dataclass(frozen=True, eq=False)
class Plus(Recommender):
    """The fields of `Classes`, then those of `Choice`, then reviewers' weights from 1 to 5."""

    shares: Floats
    attention: Floats
    choice: Floats
    weights: Floats
    variances: Floats
    buyers: Floats
    levels: Floats
    tilt: Floats
    kind_weights: Floats  # (K, F) the mean in each class
    kind_variance: Floats  # (F,) within classes
    sampled: Floats  # (S, F)

    @cached_property
    def _classes(self) -> Classes:
        return Classes(self.shares, self.attention, self.choice, self.weights, self.variances)

    @cached_property
    def _choice(self) -> Choice:
        return Choice(self.buyers, self.levels, self.tilt)

    def scores(self, queries: Floats) -> Floats:
        """The probability that a satisfied reviewer with these priorities chose each family."""
        return self._choice.probabilities(queries).take(self.products.family, axis=1)

    def liking(self, query: Floats) -> Floats:
        """Leans to what sets these buyers apart, or every shopper would get the best-sellers."""
        # A person who states 4 rather than 5 is not thereby the sort to write at length.
        choice = self._choice.without_depth
        buyers = choice.buyers[0]
        evened = (buyers + EVENING * buyers.mean()) / (buyers + FEWEST_REVIEWS)
        return (choice.probabilities(query[None])[0] * evened)[self.products.family]

    def scores_without(self, queries: Floats, reviews: Reviews, rows: Ints) -> Floats:
        """The classes stay. Products are profiled again without a tenth of the rows at a time."""
        scores = np.empty((len(queries), len(self.products)))
        for turn in range(min(TURNS, len(rows))):
            kept = np.delete(np.arange(len(reviews)), rows[turn::TURNS])
            choice = fit_choice(self.products, reviews[kept], self._classes)
            scores[turn::TURNS] = choice.probabilities(queries[turn::TURNS])
        return scores[:, self.products.family]

    def importances(self, reviews: Reviews) -> Floats:
        return _classes_and_weights(self._classes, reviews)[1]

    @cached_property
    def kinds(self) -> tuple[BuyerKind, ...]:
        return BuyerKind.of(self.products.domain, self.kind_weights, self.shares)

    @cached_property
    def samples(self) -> Floats:
        return self.sampled

    def membership(self, query: Floats) -> Floats:
        return self._belief(query)[: len(self.kinds)]

    def _belief(self, query: Floats) -> Floats:
        gaps = np.nan_to_num(query - self.kind_weights)
        logs = -0.5 * np.square(gaps) @ (1 / (self.kind_variance + STATING_VARIANCE))
        return normalised(self.shares * np.exp(logs - logs.max()))

    def _expected(self, query: Floats) -> Floats:
        return np.clip(self._belief(query) @ self.kind_weights, 1, 5)


def _classes_and_weights(classes: Classes, reviews: Reviews) -> tuple[Floats, Floats]:
    """(K, N) memberships, and (N, F) weights: attention to a feature times how it moves stars."""
    data = Observed.of(reviews, classes.choice.shape[1])
    membership, _ = classes.assign(data)
    care = np.maximum(classes.reviewer_weights(data, membership), 0)
    care += USUAL_WEIGHT
    care *= data.mentions + CLASS_MENTIONS * classes.attention.T @ membership
    return membership, on_scale(care.T)


def fit_plus(
    products: Products, reviews: Reviews, options: PlusOptions, rng: np.random.Generator
) -> Plus:
    some = sample(reviews, FITTED_CELLS // (1 + len(products.domain.keys)) ** 2, rng)
    classes = fit_classes(some, len(products), options.classes, rng)
    members, stated = _classes_and_weights(classes, some)
    sizes = members.sum(axis=1)[:, None] + 1  # with one member who has the default weights
    means = (members @ stated + DEFAULT_WEIGHT) / sizes
    squares = np.einsum("nf,nf->f", stated, stated) + len(sizes) * DEFAULT_WEIGHT**2
    return Plus(
        products,
        **vars(classes),
        **vars(fit_choice(products, reviews, classes)),
        kind_weights=means,
        kind_variance=(squares - (sizes * means**2).sum(axis=0)) / sizes.sum(),
        sampled=stated[:MOST_SAMPLES].copy(),
    )
