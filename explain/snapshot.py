"""All that a conversation knows about a catalog."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from critiquing.products import Products
from critiquing.reviewers import Recommender, fit
from critiquing.reviews import Reviews
from critiquing.types import Floats


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Products and their fitted recommenders, by method name. It never changes."""

    products: Products
    recommender: Callable[[str], Recommender]

    @staticmethod
    def of(products: Products, reviews: Reviews, seed: int = 0) -> "Snapshot":
        """One whose recommenders are fitted to these reviews when they are first asked for."""
        return Snapshot(products, cache(lambda method: fit(method, products, reviews, seed=seed)))

    @cached_property
    def themes(self) -> Floats:
        """(P, T) as `find_themes` gives them. Without any text, T is 0."""
        return np.zeros((len(self.products), 0))
