"""What every recommender offers, to the shop and to the evaluation."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from critiquing.domain import Domain
from critiquing.preferences import DEFAULT_WEIGHT
from critiquing.products import Products
from critiquing.reviewers.importance import mention_weights, name_kinds
from critiquing.reviews import Reviews
from critiquing.types import Floats, InputError, Ints

FORMAT = 1
MOST_SAMPLES = 1000


@dataclass(frozen=True)
class BuyerKind:
    """A class of reviewers, under a plain name."""

    name: str
    share: float
    weights: Floats  # (F,) 1 to 5

    @classmethod
    def of(cls, domain: Domain, weights: Floats, sizes: Floats | Ints) -> tuple[Self, ...]:
        """Name K classes. A lone class sets nobody apart, and gives no kind."""
        if len(sizes) < 2:
            return ()
        shares = sizes / sizes.sum()
        return tuple(map(cls, name_kinds(domain, weights, shares), shares.tolist(), weights))


@dataclass(frozen=True, eq=False)
class Recommender:
    """A fitted method. A query holds a weight from 1 to 5 for each feature, NaN if unstated.

    Every field that a subclass adds is an array. Only `scores` has no default.
    """

    products: Products
    fingerprint: ClassVar[str] = ""  # of the plug-in that fitted it; `fit` sets it

    def scores(self, queries: Floats) -> Floats:
        """(Q, F) -> (Q, P), never negative, higher being better, and equal within a family."""
        raise NotImplementedError

    def liking(self, query: Floats) -> Floats:
        """(F,) -> (P,) as `scores`, for weights that a person stated rather than a review."""
        return self.scores(query[None])[0]

    def top(self, weights: Mapping[str, float], count: int = 10) -> list[str]:
        """The ids of the best products for the weights stated, by feature key."""
        query = np.full(len(self.products.domain.keys), np.nan)
        for key, weight in weights.items():
            if not 1 <= weight <= 5:
                raise InputError(f"The weight of {key} must lie between 1 and 5.")
            query[self.products.domain.column(key)] = weight
        best = np.argsort(-self.liking(query), kind="stable")
        return [self.products.ids[row] for row in best[:count]]

    def scores_without(self, queries: Floats, reviews: Reviews, rows: Ints) -> Floats:
        """As `scores`, each query leaving out one row of the reviews that were fitted."""
        return self.scores(queries)

    def fitted_queries(self, reviews: Reviews, rows: Ints) -> Floats:
        """The weights that the fit gave to the writers of some of its reviews, on any scale."""
        return self.importances(reviews[rows])

    @cached_property
    def kinds(self) -> tuple[BuyerKind, ...]:
        """The K classes of reviewers, largest first, if the method has any."""
        return ()

    @cached_property
    def samples(self) -> Floats:
        """(S, F) the weights, from 1 to 5, of a bounded sample of reviewers. S may be 0."""
        return np.empty((0, len(self.products.domain.keys)))

    def membership(self, query: Floats) -> Floats:
        """(F,) -> (K,) the probability of each kind."""
        return np.empty(0)

    def complete(self, query: Floats) -> Floats:
        """(F,) -> (F,), with stated weights unchanged and the others filled in."""
        return np.where(np.isnan(query), self._expected(query), query)

    def _expected(self, query: Floats) -> Floats:
        return np.full(len(query), DEFAULT_WEIGHT)

    def importances(self, reviews: Reviews) -> Floats:
        """(N, F) the weights, from 1 to 5, of the writer of each review, fitted or not."""
        return mention_weights(reviews.mentions)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """All that `restore` needs, fit for an .npz file without pickle."""
        own = {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)[1:]}
        origin = {"fingerprint": np.array(self.fingerprint)} if self.fingerprint else {}
        return {"format": np.array(FORMAT), **origin, **own}
