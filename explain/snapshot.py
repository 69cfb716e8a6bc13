"""All that a conversation knows about a catalog."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import NamedTuple, Self, cast

import numpy as np

from critiquing.products import Products
from critiquing.reviewers import Recommender, fit
from critiquing.reviews import Reviews
from critiquing.types import Floats
from explain.needs.index import ReviewIndex
from explain.needs.topics import Tally, TopicRecommender, phrases_of, topics_among, with_features

KEPT_WITH_TOPICS = 64  # or, in a large catalog, as many as hold these products:
KEPT_PRODUCTS = 150_000


class Wording(NamedTuple):
    """What shoppers call a catalog's things, beside the words of its domain."""

    names: Sequence[str]  # of the products, in order
    currency: str  # its code, or "" if it is not known
    units: Mapping[str, Mapping[str, float]]  # for each feature, each unit's size in its own


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Products and their fitted recommenders, by method name. It never changes."""

    products: Products
    recommender: Callable[[str], Recommender]
    base: Self | None = field(default=None, kw_only=True)  # if this is that one with topics

    @staticmethod
    def of(products: Products, reviews: Reviews, seed: int = 0) -> "Snapshot":
        """One whose recommenders are fitted to these reviews when they are first asked for."""
        return Snapshot(products, cache(lambda method: fit(method, products, reviews, seed=seed)))

    def worded(self, index: ReviewIndex, wording: Wording) -> Self:
        """The same, and able to read needs with these."""
        snapshot = replace(self)
        vars(snapshot).update(index=index, wording=wording)
        return snapshot

    @property
    def plain(self) -> Self:
        """Without topics. It holds what is costly to find: `themes`, `index` and `wording`."""
        return self.base or self

    @cached_property
    def themes(self) -> Floats:
        """(P, T) as `find_themes` gives them. Without any text, T is 0."""
        return np.zeros((len(self.products), 0))

    @cached_property
    def index(self) -> ReviewIndex:
        return ReviewIndex.of_sentences([])

    @cached_property
    def wording(self) -> Wording:
        features = self.products.domain.features
        return Wording(self.products.ids, "", {key: {f.unit: 1} for key, f in features.items()})

    def tally(self, topic: str) -> Tally:
        plain = self.plain
        return Tally.of(plain.index, phrases_of(plain.products.domain, topic), len(plain.products))

    def with_topics(self, keys: Iterable[str]) -> Self:
        """The catalog with one more feature for each of these keys that is a topic's.

        A state's topics are among the keys of `preferences.weights`.
        """
        plain = self.plain
        topics = topics_among(plain.products.domain, keys)
        return cast(Self, plain._with_topics(topics)) if topics else plain

    @cached_property
    def _with_topics(self) -> Callable[[tuple[str, ...]], "Snapshot"]:
        @lru_cache(min(KEPT_WITH_TOPICS, 1 + KEPT_PRODUCTS // len(self.products)))
        def derive(topics: tuple[str, ...]) -> Snapshot:
            tallies = {key: self.tally(key) for key in topics}
            products = with_features(self.products, tallies)

            @cache
            def recommender(method: str) -> Recommender:
                return TopicRecommender(products, self.recommender(method), [*tallies.values()])

            return replace(self, products=products, recommender=recommender, base=self)

        return derive
