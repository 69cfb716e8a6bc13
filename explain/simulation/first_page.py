"""The shop's first page as a method, so that it can be evaluated beside the recommenders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from critiquing.evaluation.protocols import Fitter
from critiquing.preferences import Preferences
from critiquing.products import Products
from critiquing.reviewers import Recommender
from critiquing.reviews import Reviews
from critiquing.types import Floats
from explain.pages.layout import lay_out
from explain.ranking import rank
from explain.settings import PRESETS, Settings
from explain.snapshot import Snapshot
from explain.turns import State


@dataclass(frozen=True, eq=False)
class FirstPage(Recommender):
    snapshot: Snapshot
    settings: Settings

    def scores(self, queries: Floats) -> Floats:
        products = self.products
        distinct, query_of = np.unique(np.nan_to_num(queries), axis=0, return_inverse=True)
        scores = np.empty((len(distinct), len(products)))
        for own, query in zip(scores, distinct.tolist(), strict=True):
            weights = {key: w for key, w in zip(products.domain.keys, query, strict=True) if w}
            state = State(preferences=Preferences(weights=weights))
            own[:] = page_scores(products, lay_out(rank(self.snapshot, self.settings, state)).shown)
        return scores[query_of]


def page_scores(products: Products, shown: Sequence[str]) -> Floats:
    """(P,) less for each place down a page, and minus infinity for a family that is not on it."""
    scores = np.full(len(products), -np.inf)
    families = products.family[[products.row(product) for product in shown]]
    np.maximum.at(scores, families, -np.arange(len(shown)))
    return scores[products.family]


def shop_fitters(settings: Settings, seed: int) -> dict[str, Fitter]:
    """The first page under a catalog's own settings, and under the published ones."""

    def fit(settings: Settings, products: Products, reviews: Reviews) -> FirstPage:
        return FirstPage(products, Snapshot.of(products, reviews, seed), settings)

    return {"shop": partial(fit, settings), "shop-published": partial(fit, PRESETS["published"])}
