"""The second stage of a turn: every product's score, and whether it meets the shopper's wishes."""

from functools import cached_property

import numpy as np

from critiquing.cache import cached
from critiquing.domain import PRICE
from critiquing.facets import level
from critiquing.preferences import DEFAULT_WEIGHT, Facet
from critiquing.products import Products
from critiquing.ranking.matching import Sieve
from critiquing.ranking.order import DECIMALS, best, lift_betters
from critiquing.ranking.resemblance import distances
from critiquing.ranking.utility import shares_of, worth
from critiquing.types import Floats, Ints
from explain.settings import Settings
from explain.snapshot import Snapshot
from explain.turns import State
from explain.weights import effective_weights, on_feature_axis, query

RESEMBLANCE_SHARE, BESIDE_PRIORITIES = 0.6, 0.45
# How much a difference counts in a priority, and in a feature that was asked to change.
PRIORITY, CHANGED = 3, 0.4
# The matches that a page is made from, in all and while it stays near a product.
CONSIDERED, CONSIDERED_NEAR = 120, 60


class Ranking:
    """Scores from 0 to 1: utility and, where there is a product to stay near, resemblance."""

    def __init__(
        self, snapshot: Snapshot, settings: Settings, state: State, weights: dict[str, float]
    ):
        snapshot = snapshot.with_topics(state.preferences.weights)
        self.snapshot, self.settings, self.state = snapshot, settings, state
        self.products = products = snapshot.products
        self.weights = on_feature_axis(snapshot, weights)
        self.sieve = Sieve(products, state.preferences, state.dismissed)
        self.meets = self.sieve.matches(state.bounds)
        self.shares = shares_of(self.weights, settings.priorities_lead)
        self.utility = worth(products, settings.alpha, settings.rank_with_reviews) @ self.shares
        self.considered = max(
            CONSIDERED_NEAR if state.reference.product else CONSIDERED, settings.k
        )

    @property
    def resemblance_share(self) -> float:
        if self.state.reference.product is None:
            return 0
        return BESIDE_PRIORITIES if self.priorities else RESEMBLANCE_SHARE

    @cached_property
    def scores(self) -> Floats:
        products, reference, share = self.products, self.state.reference, self.resemblance_share
        if reference.product is None:
            return self.utility.round(DECIMALS)
        row = products.row(reference.product)
        themes = self.snapshot.plain.themes if self.settings.rank_with_reviews else None
        emphasis: dict[str, float] = {
            products.domain.keys[each]: PRIORITY for each in self.priorities
        }
        emphasis |= dict.fromkeys(reference.changed, CHANGED) | dict.fromkeys(reference.given_up, 0)
        apart = distances(products, row, emphasis, themes)
        # The nearest other match gets full marks, so that a product which was found wanting does
        # not win for being so like itself.
        others = self.meets & (np.arange(len(products)) != row)
        alike = np.exp(-np.maximum(apart - apart.min(where=others, initial=apart.max()), 0))
        scores = ((1 - share) * self.utility + share * alike).round(DECIMALS)
        lift_betters(products, scores, best(products, scores, self.meets, self.considered))
        return scores

    @cached_property
    def query(self) -> Floats:
        """(F,) the weights that were stated, by number or by a kind of buyer. NaN for the rest."""
        return query(self.snapshot, self.settings, self.state.preferences)

    @cached_property
    def priorities(self) -> list[int]:
        """The columns of what was stated to matter more than usual, the weightiest first."""
        columns = np.argsort(-self.query, kind="stable")
        return columns[self.query[columns] > DEFAULT_WEIGHT].tolist()

    @cached_property
    def liking(self) -> Floats:
        """(P,) how much reviewers with these priorities like each product, on any scale."""
        return self.snapshot.recommender(self.settings.recommender).liking(self.query)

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

    def unmet(self, row: int) -> tuple[Facet, ...]:
        """The wishes that a product is not known to meet."""
        if self.meets[row]:
            return ()
        tests = self.sieve.tests(self.state.bounds)
        return tuple(facet for facet, passes in tests.items() if not passes[row])


def rank(snapshot: Snapshot, settings: Settings, state: State, seed: int = 0) -> Ranking:
    snapshot = snapshot.with_topics(state.preferences.weights)
    return Ranking(snapshot, settings, state, effective_weights(snapshot, settings, state, seed))


@cached()
def _by_price(products: Products) -> Ints:
    prices = level(products, PRICE, "value")
    return np.argsort(prices, kind="stable")[: np.count_nonzero(~np.isnan(prices))]
