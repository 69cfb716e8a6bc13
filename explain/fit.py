"""How well every product fits a shopper, and why."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from critiquing.cache import cached
from critiquing.domain import PRICE
from critiquing.facets import ASPECTS, level, levels
from critiquing.preferences import Aspect, Facet
from critiquing.products import Products
from critiquing.ranking.matching import Sieve
from critiquing.ranking.order import NO_FAVOUR, best, favourites, final_scores
from critiquing.ranking.utility import aspect_shares, facet_worth, worth
from critiquing.types import Floats, Ints
from explain.settings import Settings
from explain.snapshot import Snapshot
from explain.turns import State, Turn
from explain.weights import on_feature_axis, query

BLEND = 0.01
POINTS = 100


@dataclass(frozen=True)
class Part:
    """What one value or opinion adds to a score."""

    feature: str
    on: Aspect
    weight: float
    points: float
    most: float  # what a perfect product would get
    typical: float  # what the catalog's average product gets
    known: bool  # if not, the points are a stand-in


@dataclass(frozen=True)
class Breakdown:
    """A score out of 100. The parts' points, `like_minded` and `undisclosed` add up to `total`."""

    total: float
    parts: list[Part]  # from the furthest above typical to the furthest below
    like_minded: float  # for being chosen by reviewers with these priorities
    undisclosed: float  # where opinions may not be seen, all that comes from reviews


class Fit:
    """Every product's score under some weights, and whether it meets the wishes of a state."""

    def __init__(self, snapshot: Snapshot, settings: Settings, state: State, weights: Floats):
        self.products = products = snapshot.products
        self.settings, self.bounds, self.weights = settings, state.bounds, weights
        self.sieve = Sieve(products, state.preferences, state.dismissed)
        self.meets = self.sieve.matches(state.bounds)
        self.utility = worth(products, settings.alpha, settings.rank_with_reviews) @ (
            weights / weights.sum()
        )
        favour, self.blend = NO_FAVOUR, 0.0
        if settings.rank_with_reviews:
            asked = query(snapshot, settings, state.preferences)
            favour = favourites(snapshot.recommender(settings.recommender), asked)
            # Other people's choices count for less as the shopper makes their own.
            self.blend = BLEND / (1 + state.lessons.count) ** 2
        self.scores = final_scores(products, self.utility, favour, self.blend)

    @classmethod
    def of(cls, snapshot: Snapshot, settings: Settings, turn: Turn) -> Self:
        """The fit behind a stored turn."""
        return cls(snapshot, settings, turn.state, on_feature_axis(snapshot, turn.page.weights))

    def order(self, count: int | None = None) -> Ints:
        """The first `count` rows, or all: the matches, best first, and then the rest."""
        everything = np.ones_like(self.meets)
        return best(self.products, self.scores + self.meets, everything, count or len(everything))

    def best_buys(self) -> Ints:
        """The rows of the matches that fit better than every cheaper one, cheapest first.

        Only the better half qualify, or the cheapest of all would, however poor.
        """
        if PRICE not in self.products.domain.keys:
            return np.empty(0, dtype=int)
        rows = _by_price(self.products)
        rows = rows[self.meets[rows]]
        if len(rows):
            rows = rows[self.scores[rows] >= np.median(self.scores[rows])]
        rows = rows[np.diff(np.maximum.accumulate(self.scores[rows]), prepend=-1) > 0]
        prices = level(self.products, PRICE, "value")[rows]
        return rows[np.diff(prices, append=np.inf) > 0]

    def unmet(self, product: str) -> list[Facet]:
        """The wishes that a product is not known to meet."""
        row = self.products.row(product)
        return [facet for facet, passes in self.sieve.tests(self.bounds).items() if not passes[row]]

    def breakdown(self, product: str) -> Breakdown:
        """Where a product's score comes from."""
        products, settings, row = self.products, self.settings, self.products.row(product)
        most = aspect_shares(products, settings.alpha, settings.rank_with_reviews) * self.weights
        most *= POINTS * (1 - self.blend) / self.weights.sum()
        points = most * facet_worth(products)[:, :, row]
        typical = most * _typical_worth(products)
        parts = [
            Part(
                feature=products.domain.keys[column],
                on=ASPECTS[aspect],
                weight=float(self.weights[column]),
                points=float(points[aspect, column]),
                most=float(most[aspect, column]),
                typical=float(typical[aspect, column]),
                known=not np.isnan(levels(products)[aspect, column, row]),
            )
            for aspect, column in np.argwhere(most > 0)
            if settings.shows_opinions or ASPECTS[aspect] == "value"
        ]
        parts.sort(key=lambda part: part.typical - part.points)
        total = POINTS * float(self.scores[row])
        rest = max(0.0, round(total - sum(part.points for part in parts), 6))
        if settings.shows_opinions:
            return Breakdown(total, parts, like_minded=rest, undisclosed=0)
        return Breakdown(total, parts, like_minded=0, undisclosed=rest)


@cached()
def _typical_worth(products: Products) -> Floats:
    return facet_worth(products).mean(axis=2)


@cached()
def _by_price(products: Products) -> Ints:
    prices = level(products, PRICE, "value")
    return np.argsort(prices, kind="stable")[: np.count_nonzero(~np.isnan(prices))]
