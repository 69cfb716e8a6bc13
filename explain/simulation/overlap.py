"""How much of the page the same simulated shoppers share under two settings."""

from collections.abc import Callable, Collection, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from critiquing.preferences import LEAST_WEIGHT, MOST_WEIGHT
from critiquing.types import InputError
from explain.actions import Dismiss
from explain.conversation import advance
from explain.settings import Settings
from explain.simulation.shoppers import Shopper, WeighingShopper
from explain.snapshot import Snapshot
from explain.turns import Page, Turn

SHOPPERS = 30
MOVES = 2
NEARLY_ALL = 0.85


class Sight(NamedTuple):
    """What is compared of a page."""

    products: tuple[str, ...]
    titles: tuple[str, ...]

    @staticmethod
    def of(page: Page) -> "Sight":
        return Sight(page.shown, tuple(each.title for each in page.categories))


Walk = tuple[Sight, Sight]  # the first page, and the one after the moves


class Overlap(NamedTuple):
    """Shares from 0 to 1, averaged over shoppers. All but `later` are of the first page."""

    products: float
    top: float
    titles: float | None  # None if neither has categories
    later: float

    @property
    def begins_alike(self) -> bool:
        first_page = (self.products, self.top, self.titles)
        return all(share is None or share >= NEARLY_ALL for share in first_page)

    @property
    def is_nearly_whole(self) -> bool:
        return self.begins_alike and self.later >= NEARLY_ALL


def walks(snapshot: Snapshot, settings: Settings) -> list[Walk]:
    """Each shopper has random weights, states the two highest, and then follows their own taste."""
    products, found = snapshot.products, []
    size = SHOPPERS, len(products.domain.keys)
    for number, weights in enumerate(
        np.random.default_rng(0).uniform(LEAST_WEIGHT, MOST_WEIGHT, size)
    ):
        shopper = WeighingShopper(products, weights, "additive", [number])
        turn = first = advance(snapshot, settings, None, shopper.start())
        for _ in range(MOVES):
            turn = _move(snapshot, settings, turn, shopper) if turn.page.shown else turn
        found.append((Sight.of(first.page), Sight.of(turn.page)))
    return found


def _move(snapshot: Snapshot, settings: Settings, turn: Turn, shopper: Shopper) -> Turn:
    try:
        return advance(snapshot, settings, turn, shopper.respond(turn))
    except InputError:  # as when they ask for a better opinion where none is shown
        return advance(snapshot, settings, turn, Dismiss(product=turn.page.shown[0]))


def overlap(ours: Sequence[Walk], theirs: Sequence[Walk]) -> Overlap:
    def shared(page: int, part: Callable[[Sight], Collection[str]]) -> float | None:
        pairs = [
            (set(part(a[page])), set(part(b[page]))) for a, b in zip(ours, theirs, strict=True)
        ]
        shares = [len(a & b) / max(len(a), len(b)) for a, b in pairs if a or b]
        return fmean(shares) if shares else None

    return Overlap(
        products=shared(0, lambda sight: sight.products) or 0,
        top=shared(0, lambda sight: sight.products[:1]) or 0,
        titles=shared(0, lambda sight: sight.titles),
        later=shared(1, lambda sight: sight.products) or 0,
    )
