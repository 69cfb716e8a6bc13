"""All that a conversation knows about a catalog."""

from collections.abc import Callable
from dataclasses import dataclass

from critiquing.products import Products
from critiquing.reviewers.interface import Recommender


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Products and their fitted recommenders, by method name. It never changes."""

    products: Products
    recommender: Callable[[str], Recommender]
