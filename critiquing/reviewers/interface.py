"""What every recommender offers, to the shop and to the evaluation."""

from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from critiquing.types import Floats


@dataclass(frozen=True)
class BuyerKind:
    """A class of reviewers, under a plain name."""

    name: str
    share: float
    weights: Floats  # (F,) 1 to 5


class Recommender(Protocol):
    """A fitted method. A query holds a weight from 1 to 5 for each feature, NaN if unstated."""

    @property
    def kinds(self) -> tuple[BuyerKind, ...]:
        """The K classes of reviewers, if the method has any."""

    @property
    def samples(self) -> Floats:
        """(S, F) the weights, from 1 to 5, of a bounded sample of reviewers. S may be 0."""

    def scores(self, queries: Floats) -> Floats:
        """(Q, F) -> (Q, P), higher being better."""

    def complete(self, query: Floats) -> Floats:
        """(F,) -> (F,), with stated weights unchanged and the others filled in."""

    def membership(self, query: Floats) -> Floats:
        """(F,) -> (K,) the probability of each kind."""

    def arrays(self) -> dict[str, NDArray[Any]]:
        """All that `restore` needs, fit for an .npz file without pickle."""
