"""The weights in effect: what the shopper stated, with the rest inferred."""

from collections.abc import Sequence

import numpy as np

from critiquing.preferences import DEFAULT_WEIGHT, LEAST_WEIGHT, MOST_WEIGHT, Preferences
from critiquing.ranking.learning import LEARNERS, Prior, led_by_priorities
from critiquing.ranking.utility import worth
from critiquing.reviewers import BuyerKind
from critiquing.reviewers.importance import WORTH_NAMING
from critiquing.types import Floats
from explain.settings import Settings
from explain.snapshot import Snapshot
from explain.turns import State


def effective_weights(
    snapshot: Snapshot, settings: Settings, state: State, seed: int = 0
) -> dict[str, float]:
    """From 1 to 5, by feature key."""
    start = prior(snapshot, settings, state.preferences)
    weights = LEARNERS[settings.learner].weights(start, state.lessons, seed)
    return dict(zip(start.keys, weights.tolist(), strict=True))


def prior(snapshot: Snapshot, settings: Settings, preferences: Preferences) -> Prior:
    """What is known before any critique, which is the same for every learner."""
    asked = query(snapshot, settings, preferences)
    weights = np.nan_to_num(asked, nan=DEFAULT_WEIGHT)
    samples: Floats = np.empty((0, len(asked)))
    if settings.rank_with_reviews:
        recommender = snapshot.recommender(settings.recommender)
        weights = led_by_priorities(recommender.complete(asked), asked)
        samples = recommender.samples
    return Prior(
        keys=snapshot.products.domain.keys,
        weights=weights.clip(LEAST_WEIGHT, MOST_WEIGHT),
        stated=on_feature_axis(snapshot, preferences.weights),
        samples=samples,
        worth=worth(snapshot.products, settings.alpha, settings.rank_with_reviews),
        priorities_lead=settings.priorities_lead,
    )


def query(snapshot: Snapshot, settings: Settings, preferences: Preferences) -> Floats:
    """(F,) what the reviewer model is asked: the stated weights, over those of a stated kind."""
    stated = on_feature_axis(snapshot, preferences.weights)
    if preferences.kind is None:
        return stated
    kinds = snapshot.recommender(settings.recommender).kinds
    return np.where(np.isnan(stated), _as_a_shopper(kinds, preferences.kind), stated)


def _as_a_shopper(kinds: Sequence[BuyerKind], index: int) -> Floats:
    """Whoever picks a kind of buyer wants what it is named after more than its average member."""
    weights = kinds[index].weights
    lift = weights - np.sum([kind.share * kind.weights for kind in kinds], axis=0)
    if lift.max() < WORTH_NAMING:
        return weights
    return led_by_priorities(weights, np.where(lift == lift.max(), MOST_WEIGHT, np.nan))


def nearest_kind(
    snapshot: Snapshot, settings: Settings, state: State, weights: Floats
) -> int | None:
    """The kind of reviewer that the inferred weights owe most to, given anything to go on."""
    preferences = state.preferences
    if preferences.kind is not None or not settings.rank_with_reviews:
        return preferences.kind
    recommender = snapshot.recommender(settings.recommender)
    if not recommender.kinds or not (preferences.weights or state.lessons.choices):
        return None
    asked = weights if state.lessons.choices else query(snapshot, settings, preferences)
    return int(recommender.membership(asked).argmax())


def on_feature_axis(snapshot: Snapshot, by_key: dict[str, float]) -> Floats:
    """(F,) numbers by feature key as an array, with NaN for the rest."""
    return np.array([by_key.get(key, np.nan) for key in snapshot.products.domain.keys], float)
