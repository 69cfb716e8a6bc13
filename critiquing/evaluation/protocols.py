"""Who plays the buyer, what they state, and what a method may learn from beforehand."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from critiquing.evaluation.metrics import Results, outcomes
from critiquing.products import Opinions, Products
from critiquing.reviewers import Recommender
from critiquing.reviewers.importance import FULL_STARS, mention_weights
from critiquing.reviews import Reviews
from critiquing.types import Bools, Floats, InputError, Ints, Record

FOLDS = 5
SIZES = (4, 6, 8)
FEWEST_BUYERS, MOST_BUYERS = 10, 20_000
SCORES_AT_ONCE = 2_000_000

Fitter = Callable[[Products, Reviews], Recommender]


class Setup(Record):
    """How an experiment is run."""

    protocol: Literal["blind", "paper"] = "blind"
    min_features: int = Field(1, ge=0, description="Reviews that mention fewer are left out")
    min_reviews: int = Field(0, ge=0, description="Products that then have fewer are left out")
    seed: int = Field(0, ge=0)


class TooFewBuyers(InputError):
    """The reviews hold too few buyers to measure anything."""


@dataclass(frozen=True)
class Experiment:
    """Reviews, split into folds by reviewer, and the buyers among them."""

    setup: Setup
    products: Products
    reviews: Reviews
    candidates: Ints  # (C,) the products that are ranked, one for each family

    @classmethod
    def of(cls, products: Products, reviews: Reviews, setup: Setup) -> "Experiment":
        reviews = replace(reviews, product=products.family[reviews.product])
        reviews = reviews[(reviews.mentions > 0).sum(axis=1) >= setup.min_features]
        enough = np.bincount(reviews.product, minlength=len(products)) >= setup.min_reviews
        candidates = np.flatnonzero(enough & (products.family == np.arange(len(products))))
        experiment = cls(setup, products, reviews[enough[reviews.product]], candidates)
        if len(experiment.buyers) < FEWEST_BUYERS:
            raise TooFewBuyers(
                f"An evaluation needs {FEWEST_BUYERS} buyers, and these reviews hold "
                f"{len(experiment.buyers)}. A buyer wrote one review, gave five stars, and "
                f"mentioned at least {max(setup.min_features, 1)} of the features."
            )
        return experiment

    @cached_property
    def _author(self) -> Ints:
        return np.unique(self.reviews.reviewer, return_inverse=True)[1]

    @cached_property
    def buyers(self) -> Ints:
        """(B,) rows of `reviews`."""
        once = np.bincount(self._author)[self._author] == 1
        delighted = self.reviews.stars >= FULL_STARS
        rows = np.flatnonzero(once & delighted & self.reviews.mentions.any(axis=1))
        if len(rows) > MOST_BUYERS:
            rows = np.sort(rows[np.argsort(self._lots(3)[rows])[:MOST_BUYERS]])
        return rows

    def _lots(self, purpose: int) -> Ints:
        """(N,) each reviewer's place in a random order, which owes nothing to what they wrote."""
        rng = np.random.default_rng([self.setup.seed, purpose])
        return rng.permutation(self._author.max() + 1)[self._author]

    @cached_property
    def fold(self) -> Ints:
        """(N,)"""
        return self._lots(0) % FOLDS

    @cached_property
    def stated(self) -> dict[int, Bools]:
        """For each size, (B, F) which features each buyer states. Larger sizes add to smaller."""
        features = len(self.products.domain.keys)
        rng = np.random.default_rng([self.setup.seed, 1])
        turn = rng.permuted(np.tile(np.arange(features), (len(self.buyers), 1)), axis=1)
        return {size: turn < size for size in (*SIZES, features) if size <= features}

    def training(self, fold: int, share: float = 1) -> tuple[Products, Reviews]:
        """All that a method may see while `fold` is held out, or a share of its reviewers."""
        lots = self._lots(2)
        reviews = self.reviews[(self.fold != fold) & (lots < share * (lots.max() + 1))]
        opinions = Opinions.of(reviews, len(self.products))
        return replace(self.products, opinions=opinions), reviews

    def scores(
        self, fitter: Fitter, share: float = 1
    ) -> Iterator[tuple[int, Ints, Floats, Floats]]:
        """Batches of a size, places in `buyers`, their queries, and every product's score."""
        if self.setup.protocol == "paper":
            model = fitter(self.products, self.reviews)
            weights = model.fitted_queries(self.reviews, self.buyers)
            for size, batch, queries in self._batches(np.arange(len(self.buyers)), weights):
                rows = self.buyers[batch]
                yield size, batch, queries, model.scores_without(queries, self.reviews, rows)
            return
        weights = mention_weights(self.reviews.mentions[self.buyers])
        for fold in range(FOLDS):
            model = fitter(*self.training(fold, share))
            held_out = np.flatnonzero(self.fold[self.buyers] == fold)
            for size, batch, queries in self._batches(held_out, weights):
                yield size, batch, queries, model.scores(queries)

    def _batches(self, places: Ints, weights: Floats) -> Iterator[tuple[int, Ints, Floats]]:
        step = SCORES_AT_ONCE // len(self.products) + 1
        for size, stated in self.stated.items():
            for first in range(0, len(places), step):
                batch = places[first : first + step]
                yield size, batch, np.where(stated[batch], weights[batch], np.nan)

    def run(
        self,
        fitters: Mapping[str, Fitter],
        share: float = 1,
        progress: Callable[[], object] = lambda: None,
    ) -> Results:
        """Put every buyer's queries to every method. `progress` is called after each."""
        targets = self.reviews.product[self.buyers]
        columns = np.searchsorted(self.candidates, targets)
        found: dict[str, dict[int, Floats]] = {}
        for name, fitter in fitters.items():
            found[name] = {size: np.empty((len(targets), 4)) for size in self.stated}
            for size, batch, _, scores in self.scores(fitter, share):
                found[name][size][batch] = outcomes(scores[:, self.candidates], columns[batch])
            progress()
        return Results(targets, found)
