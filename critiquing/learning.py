"""Learning a shopper's weights from what they do."""

import numpy as np

from critiquing.preferences import LEAST_WEIGHT, MOST_WEIGHT
from critiquing.types import Floats, Record

PUBLISHED_STEP = 0.25
REMEMBERED_CHOICES = 6
MOST_SAMPLES = 1000
STATED_SPREAD = 0.75
CHOICE_NOISE = 0.01


class Choice(Record):
    """The shopper preferred one of `picked` to all of `passed`. Both hold rows of the catalog."""

    picked: tuple[int, ...]
    passed: tuple[int, ...]
    raised: tuple[int, ...] = ()  # the columns of the features that they asked more of
    lowered: tuple[int, ...] = ()  # and of those that they gave up


class Lessons(Record):
    """What a learner keeps of the conversation so far."""

    count: int = 0  # critiques made and categories chosen
    choices: tuple[Choice, ...] = ()  # `bayes`: the latest
    nudges: dict[str, float] = {}  # `published`: how far each weight has moved


def nudged(weights: Floats, choice: Choice) -> Floats:
    """The published learner: a fixed step up for what was improved, down for what was given up."""
    moved = weights.copy()
    moved[list(choice.raised)] += PUBLISHED_STEP
    moved[list(choice.lowered)] -= PUBLISHED_STEP
    return moved.clip(LEAST_WEIGHT, MOST_WEIGHT)


def posterior_mean(
    prior: Floats, stated: Floats, samples: Floats, worth: Floats, choices: tuple[Choice, ...]
) -> Floats:
    """(F,) the `bayes` learner's weights."""
    if not choices or not len(samples):
        return prior
    samples = samples[:MOST_SAMPLES]
    said = ~np.isnan(stated)
    log = -0.5 * np.square((samples[:, said] - stated[said]) / STATED_SPREAD).sum(axis=1)
    samples = np.where(said, stated, samples)
    shares = samples / samples.sum(axis=1, keepdims=True)
    for choice in choices:
        u = worth[[*choice.picked, *choice.passed]] @ shares.T / CHOICE_NOISE
        odds = np.exp(u - u.max(axis=0))
        log += np.log(odds[: len(choice.picked)].sum(axis=0) / odds.sum(axis=0) + 1e-3)
    p = np.exp(log - log.max())
    return np.where(said, stated, p @ samples / p.sum())
