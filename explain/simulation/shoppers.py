"""Simulated shoppers: what they truly want, and what they do on a page."""

from typing import Literal, Protocol

import numpy as np

from critiquing.critiques import Wish, bound_for, improvement
from critiquing.domain import PRICE
from critiquing.facets import ASPECTS, level, levels
from critiquing.preferences import MOST_WEIGHT, Bound, Preferences
from critiquing.products import Products
from critiquing.ranking.matching import within
from critiquing.ranking.order import fit_to_lead
from critiquing.ranking.utility import aspect_shares, facet_worth, worth
from critiquing.types import Floats
from explain.actions import Action, ChooseCategory, Critique, Dismiss, Relax, Start
from explain.turns import Turn

Manner = Literal["additive", "threshold"]
STATED = 2
REQUIREMENTS = 3
STRICTEST_QUANTILE = 0.75
NOISE = 0.05  # this and the next are shares of the gap between the best and the median product
NEAR_ENOUGH = 0.05
IN_SIGHT = 10
BUDGET_OVER_PRICE = (1.1, 1.6)


class Shopper(Protocol):
    def start(self) -> Start: ...
    def is_content(self, turn: Turn) -> bool: ...
    def respond(self, turn: Turn) -> Action: ...


class WeighingShopper:
    """One visit by someone with these weights. Equal seeds give equal noise, cycle by cycle."""

    def __init__(self, products: Products, weights: Floats, manner: Manner, seed: list[int]):
        self.products, self.weights = products, weights
        self.random = np.random.default_rng(seed)
        self.priorities = np.lexsort((self.random.random(len(weights)), -weights))
        liking = worth(products) @ weights if manner == "additive" else self._least_margin()
        offered = liking[fit_to_lead(products, np.ones(len(products), bool), with_reviews=True)]
        self.regret = (offered.max() - liking) / max(offered.max() - np.median(offered), 1e-9)
        self.asked_for = np.zeros((len(ASPECTS), len(weights)), dtype=bool)

    def _least_margin(self) -> Floats:
        """(P,) a product is as good as its worst showing against the minimum requirements."""
        margins = []
        for column in self.priorities[:REQUIREMENTS]:
            worths = worth(self.products)[:, column]
            quantile = STRICTEST_QUANTILE * self.weights[column] / MOST_WEIGHT
            margins.append(worths - np.quantile(worths, quantile))
        return np.min(margins, axis=0)

    def start(self) -> Start:
        """State the highest weights, as whole numbers."""
        keys = self.products.domain.keys
        stated = {keys[column]: round(self.weights[column]) for column in self.priorities[:STATED]}
        return Start(preferences=Preferences(weights=stated))

    def is_content(self, turn: Turn) -> bool:
        """Whether the top candidate is near enough to the best that could be offered."""
        return bool(self.regret[self.products.row(turn.page.shown[0])] <= NEAR_ENOUGH)

    def respond(self, turn: Turn) -> Action:
        """Go toward the best product shown. If that is the top candidate, look further afield."""
        page, bounds = turn.page, turn.state.bounds
        rows = [self.products.row(product) for product in page.shown]
        seeming = self.regret + self.random.normal(0, NOISE, len(self.products))
        pick = rows[seeming[rows].argmin()]
        for index, category in enumerate(page.categories):
            if self.products.ids[pick] in category.products:
                return ChooseCategory(index=index)
        if bounds and (pick == rows[0] or not page.matches):
            return Relax(feature=bounds[0].feature, on=bounds[0].on)
        return Critique(product=self.products.ids[pick], wishes=(self._wish(pick, rows[0]),))

    def _wish(self, pick: int, top: int) -> Wish:
        """Keep another product's main advantage, or improve the top candidate's main weakness."""
        keys, worths = self.products.domain.keys, facet_worth(self.products)
        known = ~np.isnan(levels(self.products)[:, :, pick])
        if not known.any():
            return Wish(feature=keys[self.priorities[-1]], move="give_up")
        if pick == top:
            gaps = (worths.max(axis=2) - worths[:, :, top]) * ~self.asked_for
        else:
            gaps = worths[:, :, pick] - worths[:, :, top]
        gains = np.where(known, gaps * aspect_shares(self.products) * self.weights, -np.inf)
        aspect, column = divmod(int(gains.argmax()), len(keys))
        if pick != top:
            return Wish(feature=keys[column], move="keep")
        self.asked_for[aspect, column] = True
        return improvement(keys[column], ASPECTS[aspect])


class TargetShopper:
    """Someone who is after one product, and would know it on sight."""

    def __init__(self, products: Products, target: int, seed: list[int]):
        self.products, self.target = products, target
        self.headroom = np.random.default_rng(seed).uniform(*BUDGET_OVER_PRICE)

    def start(self) -> Start:
        """State what the target is best at, and a budget that it is within."""
        products, limits = self.products, []
        priority = products.domain.keys[worth(products)[self.target].argmax()]
        if PRICE in products.domain.keys:
            price = level(products, PRICE, "value")[self.target]
            limits = [Bound(feature=PRICE, high=price * self.headroom)] if price > 0 else []
        return Start(preferences=Preferences(weights={priority: MOST_WEIGHT}, limits=tuple(limits)))

    def is_content(self, turn: Turn) -> bool:
        return self.products.ids[self.target] in turn.page.shown[:IN_SIGHT]

    def respond(self, turn: Turn) -> Action:
        """Ask the product most like the target for the feature in which it falls shortest."""
        products, keys = self.products, self.products.domain.keys
        rows = [products.row(product) for product in turn.page.shown[:IN_SIGHT]]
        distances = np.square(worth(products)[rows] - worth(products)[self.target]).sum(axis=1)
        pick = rows[distances.argmin()]
        worths = facet_worth(products)
        gaps = (worths[:, :, self.target] - worths[:, :, pick]) * aspect_shares(products)
        gaps[np.isnan(levels(products)[:, :, pick])] = 0
        for place in np.argsort(-gaps, axis=None)[: np.count_nonzero(gaps > 0)].tolist():
            wish = improvement(keys[place % len(keys)], ASPECTS[place // len(keys)])
            if within(products, bound_for(products, pick, wish))[self.target]:
                return Critique(product=products.ids[pick], wishes=(wish,))
        return Dismiss(product=products.ids[pick])
