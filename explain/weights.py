"""The weights in effect: what the shopper stated, with the rest inferred."""

from collections.abc import Sequence

import numpy as np

from critiquing.preferences import DEFAULT_WEIGHT, LEAST_WEIGHT, MOST_WEIGHT, Preferences
from critiquing.ranking.learning import (
    REMEMBERED_CHOICES,
    Choice,
    Lessons,
    led_by_priorities,
    nudged,
    posterior_mean,
)
from critiquing.ranking.utility import worth
from critiquing.reviewers import BuyerKind
from critiquing.reviewers.importance import WORTH_NAMING
from critiquing.types import Floats
from explain.settings import Settings
from explain.snapshot import Snapshot
from explain.turns import State


def effective_weights(
    snapshot: Snapshot, settings: Settings, state: State, seed: int = 0
) -> Floats:
    """(F,) from 1 to 5."""
    prior = _prior(snapshot, settings, state.preferences)
    if settings.learner != "bayes":
        nudges = on_feature_axis(snapshot, state.lessons.nudges, otherwise=0)
        return (prior + nudges).clip(LEAST_WEIGHT, MOST_WEIGHT)
    samples: Floats = np.empty((0, len(prior)))
    if settings.rank_with_reviews:
        samples = snapshot.recommender(settings.recommender).samples
    return posterior_mean(
        prior,
        on_feature_axis(snapshot, state.preferences.weights),
        samples,
        worth(snapshot.products, settings.alpha, settings.rank_with_reviews),
        state.lessons.choices,
        seed,
    )


def learn(snapshot: Snapshot, settings: Settings, state: State, choice: Choice) -> Lessons:
    """The lessons after one more choice."""
    count = state.lessons.count + 1
    if settings.learner == "bayes":
        return Lessons(count=count, choices=(*state.lessons.choices, choice)[-REMEMBERED_CHOICES:])
    if settings.learner == "none":
        return Lessons(count=count)
    weights = nudged(effective_weights(snapshot, settings, state), choice)
    moves = (weights - _prior(snapshot, settings, state.preferences)).round(6).tolist()
    keys = snapshot.products.domain.keys
    nudges = {key: move for key, move in zip(keys, moves, strict=True) if move}
    return Lessons(count=count, nudges=nudges)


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


def on_feature_axis(
    snapshot: Snapshot, by_key: dict[str, float], otherwise: float = np.nan
) -> Floats:
    """(F,) numbers by feature key, as an array."""
    return np.array([by_key.get(key, otherwise) for key in snapshot.products.domain.keys], float)


def _prior(snapshot: Snapshot, settings: Settings, preferences: Preferences) -> Floats:
    """The weights before any critique, which are the same for every learner."""
    asked = query(snapshot, settings, preferences)
    if not settings.rank_with_reviews:
        return np.nan_to_num(asked, nan=DEFAULT_WEIGHT)
    filled = snapshot.recommender(settings.recommender).complete(asked)
    return led_by_priorities(filled, asked).clip(LEAST_WEIGHT, MOST_WEIGHT)
