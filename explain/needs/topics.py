"""Any use or quality that reviewers discuss, as one more feature that only they can speak of."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from critiquing.cache import cached
from critiquing.domain import Domain, Feature
from critiquing.preferences import LEAST_WEIGHT, MOST_WEIGHT
from critiquing.products import SATISFIED_STARS, Products
from critiquing.ranking.utility import worth
from critiquing.reviewers import BuyerKind, Recommender
from critiquing.reviews import NEUTRAL
from critiquing.types import Floats, InputError, Ints
from explain.needs.index import ReviewIndex

PREFIX = "topic_"
LONGEST_KEY = 40
MOST_TOPICS = 6

# What a review's stars add to the tone around a topic, and how far from 0 the sum takes a side.
STARS, STAR_TONES = (2, 3, 4, 5), (-0.9, 0, 0.4, 0.7)
SIDED = 0.25
IMAGINED_REVIEWS, MOST_IMAGINED = 2, 20  # the more, the less that products differ in a topic
# An opinion's points for each unit of standing, and for reviews that are all for it.
STANDING_POINTS, APPROVAL_POINTS = 0.45, 0.8
WEIGHT_PER_WORTH = 10
HALF_TRUSTED = 5  # reviews

_KEY = re.compile(rf"(?=.{{,{LONGEST_KEY}}}\Z){PREFIX}[a-z\d]+(?:_[a-z\d]+){{,2}}", re.ASCII)


class Sides(NamedTuple):
    """The reviews that speak of a topic, as places in the index."""

    reviews: Ints
    sides: Ints  # 1 is for, -1 against, and 0 neither
    tones: Floats  # of the words alone


def topic_key(words: str) -> str:
    return PREFIX + words.replace(" ", "_")


def topic_label(key: str) -> str:
    return key.removeprefix(PREFIX).replace("_", " ")


def is_topic(key: str) -> bool:
    """Whether this is a topic's key, which spells its words, as in `topic_low_light`."""
    return bool(_KEY.fullmatch(key))


def topics_among(domain: Domain, keys: Iterable[str]) -> tuple[str, ...]:
    """Those of the keys that name a topic and none of the catalog's own features, sorted."""
    topics = sorted({key for key in keys if key not in domain.features and is_topic(key)})
    if len(topics) > MOST_TOPICS:
        raise InputError(f"A search can have {MOST_TOPICS} topics at most. Remove one first.")
    return tuple(topics)


def phrases_of(domain: Domain, key: str) -> tuple[str, ...]:
    """What a review must say to speak of a topic: its words, or any word for the use it names."""
    label = topic_label(key)
    return label, *(domain.uses[label].words if label in domain.uses else ())


@cached(most=64)
def sides_on(index: ReviewIndex, phrases: tuple[str, ...]) -> Sides:
    """The words around a mention decide. Where they are faint or silent, the stars do."""
    reviews, tones = index.mentions(phrases)
    leaning = tones + np.nan_to_num(np.interp(index.stars[reviews], STARS, STAR_TONES))
    return Sides(reviews, (np.sign(leaning) * (np.abs(leaning) >= SIDED)).astype(np.int8), tones)


@dataclass(frozen=True)
class Tally:
    """How the reviews that speak of a topic fall among P products."""

    positive: Ints
    negative: Ints
    satisfied: Ints  # reviews of four stars or more, on any side
    text: Floats  # each product's share of all that reviewers wrote

    @staticmethod
    @cached(most=64)
    def of(index: ReviewIndex, phrases: tuple[str, ...], product_count: int) -> "Tally":
        reviews, sides, _ = sides_on(index, phrases)
        kinds = sides > 0, sides < 0, index.stars[reviews] >= SATISFIED_STARS
        positive, negative, satisfied = (
            np.bincount(index.product[reviews[kind]], minlength=product_count) for kind in kinds
        )
        return Tally(positive, negative, satisfied, _text_shares(index, product_count))

    @cached_property
    def count(self) -> Ints:
        return self.positive + self.negative

    @cached_property
    def standing(self) -> Floats:
        """The log of a product's net support, over what its amount of text leads one to expect."""
        support = (self.positive - self.negative).clip(0)
        expected = support.sum() * self.text
        imagined = np.clip(1 / max(self.telling, 1e-9), IMAGINED_REVIEWS, MOST_IMAGINED)
        return np.log((support + imagined) / (expected + imagined))

    @cached_property
    def telling(self) -> float:
        """How far the products differ in it beyond chance. At 0, all are spoken of alike."""
        excess = 0.0
        for counts in (self.positive, self.negative):
            expected = counts.sum() * self.text
            spread = (np.square(counts - expected) - counts) / (expected + IMAGINED_REVIEWS)
            excess += spread.sum()
        return excess / (self.count.sum() + HALF_TRUSTED)


@cached()
def _text_shares(index: ReviewIndex, product_count: int) -> Floats:
    """A review counts once however much it says, so its chances grow slower than its length."""
    lengths = np.bincount(index.product, np.sqrt(np.diff(index.starts)), product_count)
    return lengths / max(lengths.sum(), 1)


def with_features(products: Products, tallies: dict[str, Tally]) -> Products:
    """The products with a feature for each topic, after their own."""
    domain, opinions = products.domain, products.opinions
    features = {key: Feature(label=topic_label(key)) for key in tallies}
    columns = [_opinion_on(tally) for tally in tallies.values()]
    wider = {
        name: np.concatenate(
            [getattr(opinions, name), np.stack([c[name] for c in columns], -1)], -1
        )
        for name in columns[0]
    }
    own: dict[str, Any] = {name: getattr(domain, name) for name in Domain.model_fields}
    own["features"] = domain.features | features
    return replace(
        products,
        domain=Domain.model_construct(**own),  # a copy would keep the cached `keys`
        values=np.pad(products.values, [(0, 0), (0, len(tallies))], constant_values=np.nan),
        opinions=replace(opinions, **wider),
    )


def _opinion_on(tally: Tally) -> dict[str, Floats | Ints]:
    """A topic's column of each of the arrays of `Opinions` that have one for each feature."""
    net, reviews = tally.positive - tally.negative, tally.count + HALF_TRUSTED
    usual = net.sum() / (tally.count.sum() + IMAGINED_REVIEWS)
    approval = (net + HALF_TRUSTED * usual) / reviews
    mean = NEUTRAL + APPROVAL_POINTS * approval + STANDING_POINTS * tally.standing.clip(-1)
    return {
        "mean": mean.clip(1, 5),
        "average": mean.clip(1, 5),
        "error": np.hypot(APPROVAL_POINTS, STANDING_POINTS) / np.sqrt(reviews),
        "positive": tally.positive,
        "negative": tally.negative,
        "typical": NEUTRAL + APPROVAL_POINTS * usual,
        "satisfied_mentions": tally.satisfied,
    }


@dataclass(frozen=True, eq=False)
class TopicRecommender(Recommender):
    """A reviewer model that also hears T topics, in a query's last columns."""

    model: Recommender
    tallies: Sequence[Tally]

    def scores(self, queries: Floats) -> Floats:
        return self.model.scores(self._own(queries)) * self._favour(queries)

    def liking(self, query: Floats) -> Floats:
        return self.model.liking(self._own(query)) * self._favour(query)

    def membership(self, query: Floats) -> Floats:
        return self.model.membership(self._own(query))

    @cached_property
    def kinds(self) -> tuple[BuyerKind, ...]:
        return tuple(replace(kind, weights=self._padded(kind.weights)) for kind in self.model.kinds)

    @cached_property
    def samples(self) -> Floats:
        return self._padded(self.model.samples)

    def _expected(self, query: Floats) -> Floats:
        weights = self.model.complete(self._own(query)) + self._interest(query) @ self._leanings
        return self._padded(weights.clip(LEAST_WEIGHT, MOST_WEIGHT))

    @cached_property
    def _leanings(self) -> Floats:
        """(T, F) what those who speak well of a topic chose, beside what all reviewers chose."""
        beyond = [
            (each.positive - each.positive.sum() * each.text) / (each.positive.sum() + HALF_TRUSTED)
            for each in self.tallies
        ]
        return WEIGHT_PER_WORTH * np.array(beyond) @ worth(self.model.products)

    def _favour(self, queries: Floats) -> Floats:
        standings = np.array([tally.standing for tally in self.tallies])
        return np.exp(self._interest(queries) @ standings[:, self.products.family])

    def _interest(self, queries: Floats) -> Floats:
        """(..., T) from 0 to 1."""
        weights = np.nan_to_num(queries[..., -len(self.tallies) :], nan=LEAST_WEIGHT)
        return (weights - LEAST_WEIGHT) / (MOST_WEIGHT - LEAST_WEIGHT)

    def _own(self, queries: Floats) -> Floats:
        return queries[..., : -len(self.tallies)]

    def _padded(self, weights: Floats) -> Floats:
        more = np.full((*weights.shape[:-1], len(self.tallies)), MOST_WEIGHT)
        return np.concatenate([weights, more], axis=-1)
