"""What a shopper should know whatever their weights, and what their choice came to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from critiquing.cache import cached
from critiquing.products import FEWEST_REVIEWS, Products
from critiquing.types import Floats, InputError
from explain.settings import Settings
from explain.snapshot import Snapshot
from explain.tradeoffs import differences
from explain.turns import Tradeoff, Turn

TIMES_USUAL = 2
LEAST_SHARE = 0.05
SURPRISE = 5.3  # a likelihood ratio that chance gives under one time in 200


@dataclass(frozen=True)
class Complaint:
    """A feature that a product's reviewers speak against unusually often."""

    feature: str
    count: int
    share: float  # of the product's reviews
    usual_share: float  # of the other products' reviews


@dataclass(frozen=True)
class Outcome:
    """The chosen product beside the one it was chosen over, weightiest differences first."""

    against: str | None
    gained: tuple[Tradeoff, ...]
    given_up: tuple[Tradeoff, ...]


def complaints(products: Products, ids: Sequence[str]) -> dict[str, tuple[Complaint, ...]]:
    """Each product's unusual complaints, the most frequent first."""
    rows = [products.row(product) for product in ids]
    counts = products.opinions.negative[rows]
    reviews = products.opinions.reviews[rows, None]
    all_counts, all_reviews = _totals(products)
    # One imagined review on each side keeps both shares off 0 and 1.
    usual = (all_counts - counts + 1) / (all_reviews - reviews + 2)
    share = counts / np.maximum(reviews, 1)
    surprise = counts * np.log(np.maximum(share, 1e-9) / usual)
    surprise += (reviews - counts) * np.log(np.maximum(1 - share, 1e-9) / (1 - usual))
    unusual = (counts >= FEWEST_REVIEWS) & (surprise >= SURPRISE)
    unusual &= share >= np.maximum(TIMES_USUAL * usual, LEAST_SHARE)
    # A feature that is merely much talked about draws more complaints, and more praise too.
    unusual &= products.opinions.mean[rows] < products.opinions.typical
    found: dict[str, tuple[Complaint, ...]] = dict.fromkeys(ids, ())
    for place in sorted(map(tuple, np.argwhere(unusual)), key=lambda place: -counts[place]):
        key = products.domain.keys[place[1]]
        complaint = Complaint(key, int(counts[place]), float(share[place]), float(usual[place]))
        found[ids[place[0]]] += (complaint,)
    return found


@cached()
def _totals(products: Products) -> tuple[Floats, int]:
    """Complaints and reviews in all, counting shared reviews once."""
    rows = np.unique(products.family)
    return products.opinions.negative[rows].sum(axis=0), products.opinions.reviews[rows].sum()


def outcome(snapshot: Snapshot, settings: Settings, first: Turn, last: Turn) -> Outcome:
    """Compare the choice with the first top candidate or, if it is that, with the runner-up."""
    chosen = last.state.chosen
    if chosen is None:
        raise InputError("Nothing has been chosen yet.")
    rivals = (*first.page.shown[:1], *last.page.shown)
    against = next((product for product in rivals if product != chosen), None)
    if against is None:
        return Outcome(None, (), ())
    tradeoffs = sorted(
        differences(snapshot.products, settings, against, [chosen])[chosen],
        key=lambda tradeoff: -last.page.weights[tradeoff.feature],
    )
    gained = tuple(tradeoff for tradeoff in tradeoffs if tradeoff.better)
    return Outcome(against, gained, tuple(each for each in tradeoffs if not each.better))
