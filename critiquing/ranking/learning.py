"""Learning a shopper's weights from what they do."""

from collections.abc import Sequence

import numpy as np

from critiquing.preferences import DEFAULT_WEIGHT, LEAST_WEIGHT, MOST_WEIGHT
from critiquing.types import Floats, Record

PUBLISHED_STEP = 0.25
REMEMBERED_CHOICES = 6
STATED_SPREAD = 0.5  # how far a stated weight may be from the one that is felt
IMAGINED_REVIEWERS = 3  # average ones, so that a rare statement does not rest on one reviewer
GUESSES = 600
BLUR = 0.7
CHOICE_NOISE = {0.003: 0.9, 0.03: 0.1}  # in utility: most choices are careful, and some are not
ASKING = 1.5  # the power of a feature's weight in the chance that more of it is asked for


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


def led_by_priorities(weights: Floats, stated: Floats) -> Floats:
    """(F,) once a priority is named, what others care about is scaled to stay behind it."""
    if not (stated > DEFAULT_WEIGHT).any():
        return weights
    unstated = np.isnan(stated)
    highest = weights.max(where=unstated, initial=DEFAULT_WEIGHT)
    scaled = np.interp(weights, (LEAST_WEIGHT, highest), (LEAST_WEIGHT, DEFAULT_WEIGHT))
    return np.where(unstated, scaled, stated)


def posterior_mean(
    prior: Floats,
    stated: Floats,
    samples: Floats,
    worth: Floats,
    choices: Sequence[Choice],
    seed: int,
) -> Floats:
    """(F,) the `bayes` learner: guesses around the prior, weighed by how they explain choices."""
    if not choices:
        return prior
    guesses = _guesses(prior, stated, samples, np.random.default_rng(abs(seed)))
    shares = guesses / guesses.sum(axis=1, keepdims=True)
    logs = np.sum([_log_likelihood(choice, shares, worth) for choice in choices], axis=0)
    belief = np.exp(logs - logs.max())
    # As a shift, so that a weight of which the choices say nothing stays where it was.
    shift = (belief / belief.sum() - 1 / len(belief)) @ guesses
    return np.where(np.isnan(stated), (prior + shift).clip(LEAST_WEIGHT, MOST_WEIGHT), stated)


def _agreement(samples: Floats, stated: Floats) -> Floats:
    """(S,) summing to 1: how likely each reviewer is to have stated these weights."""
    said = ~np.isnan(stated)
    misfit = np.square((samples[:, said] - stated[said]) / STATED_SPREAD).sum(axis=1)
    agreement = np.exp(-misfit / 2) + IMAGINED_REVIEWERS / len(samples)
    return agreement / agreement.sum()


def _guesses(prior: Floats, stated: Floats, samples: Floats, random: np.random.Generator) -> Floats:
    """(G, F) reviewers who agree with what was stated, blurred, as no shopper is quite like one."""
    guesses = np.tile(prior, (GUESSES, 1))
    if len(samples):
        drawn = samples[random.choice(len(samples), GUESSES, p=_agreement(samples, stated))]
        guesses += drawn - drawn.mean(axis=0)
    guesses += random.exponential(BLUR, (GUESSES, 1)) * random.standard_normal(guesses.shape)
    return np.where(np.isnan(stated), guesses.clip(LEAST_WEIGHT, MOST_WEIGHT), stated)


def _log_likelihood(choice: Choice, shares: Floats, worth: Floats) -> Floats:
    """(G,) a softmax over what was shown. People also ask for more of what they weigh more."""
    raised, lowered = (
        np.log(shares[:, list(each)]).sum(axis=1) for each in (choice.raised, choice.lowered)
    )
    logs = ASKING * (raised - lowered)
    if not choice.passed:
        return logs
    utility = worth[[*choice.picked, *choice.passed]] @ shares.T
    behind = (utility - utility.max(axis=0)).astype(np.float32)
    chance = np.zeros(len(shares))
    for noise, share in CHOICE_NOISE.items():
        odds = np.exp(behind / noise)
        chance += share * odds[: len(choice.picked)].sum(axis=0) / odds.sum(axis=0)
    return logs + np.log(chance)
