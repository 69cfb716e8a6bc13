"""Learning a shopper's weights from what they do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from critiquing.preferences import DEFAULT_WEIGHT, LEAST_WEIGHT, MOST_WEIGHT
from critiquing.ranking.utility import shares_of
from critiquing.registry import Registry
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

    def of_first(self, columns: int) -> "Lessons":
        """Less what was asked of later columns, whose features are about to change."""

        def kept(choice: Choice) -> Choice:
            asked = {"raised": choice.raised, "lowered": choice.lowered}
            own = {name: tuple(c for c in each if c < columns) for name, each in asked.items()}
            return choice.model_copy(update=own)

        return self.model_copy(update={"choices": tuple(map(kept, self.choices))})


@dataclass(frozen=True)
class Prior:
    """What a learner starts from."""

    keys: Sequence[str]
    weights: Floats  # (F,) before any critique
    stated: Floats  # (F,) NaN if not
    samples: Floats  # (S, F) reviewers' weights
    worth: Floats  # (P, F)
    priorities_lead: bool


class Learner:
    """A way to learn. This one, which the others extend, learns nothing."""

    title = "Off"

    def learn(self, prior: Prior, lessons: Lessons, choice: Choice) -> Lessons:
        """The lessons after one more choice."""
        return Lessons(count=lessons.count + 1)

    def weights(self, prior: Prior, lessons: Lessons, seed: int) -> Floats:
        """(F,) from 1 to 5."""
        return prior.weights


class PublishedLearner(Learner):
    """A fixed step up for what was improved, and down for what was given up."""

    title = "As published"

    def learn(self, prior: Prior, lessons: Lessons, choice: Choice) -> Lessons:
        weights = self.weights(prior, lessons, seed=0)
        weights[list(choice.raised)] += PUBLISHED_STEP
        weights[list(choice.lowered)] -= PUBLISHED_STEP
        moves = (weights.clip(LEAST_WEIGHT, MOST_WEIGHT) - prior.weights).round(6).tolist()
        nudges = {key: move for key, move in zip(prior.keys, moves, strict=True) if move}
        return Lessons(count=lessons.count + 1, nudges=nudges)

    def weights(self, prior: Prior, lessons: Lessons, seed: int) -> Floats:
        nudges = [lessons.nudges.get(key, 0) for key in prior.keys]
        return (prior.weights + nudges).clip(LEAST_WEIGHT, MOST_WEIGHT)


class BayesLearner(Learner):
    """Guesses around the prior, weighed by how well they explain the latest choices."""

    title = "Bayesian"

    def learn(self, prior: Prior, lessons: Lessons, choice: Choice) -> Lessons:
        choices = (*lessons.choices, choice)[-REMEMBERED_CHOICES:]
        return Lessons(count=lessons.count + 1, choices=choices)

    def weights(self, prior: Prior, lessons: Lessons, seed: int) -> Floats:
        if not lessons.choices:
            return prior.weights
        guesses = _guesses(prior, np.random.default_rng(abs(seed)))
        logs = np.sum([_log_likelihood(each, guesses, prior) for each in lessons.choices], axis=0)
        belief = np.exp(logs - logs.max())
        # As a shift, so that a weight of which the choices say nothing stays where it was.
        shift = (belief / belief.sum() - 1 / len(belief)) @ guesses
        learnt = (prior.weights + shift).clip(LEAST_WEIGHT, MOST_WEIGHT)
        return np.where(np.isnan(prior.stated), learnt, prior.stated)


LEARNERS = Registry(
    "learners", {"bayes": BayesLearner(), "published": PublishedLearner(), "none": Learner()}
)


def led_by_priorities(weights: Floats, stated: Floats) -> Floats:
    """(F,) once a priority is named, what others care about is scaled to stay behind it."""
    if not (stated > DEFAULT_WEIGHT).any():
        return weights
    unstated = np.isnan(stated)
    highest = weights.max(where=unstated, initial=DEFAULT_WEIGHT)
    scaled = np.interp(weights, (LEAST_WEIGHT, highest), (LEAST_WEIGHT, DEFAULT_WEIGHT))
    return np.where(unstated, scaled, stated)


def _agreement(samples: Floats, stated: Floats) -> Floats:
    """(S,) summing to 1: how likely each reviewer is to have stated these weights."""
    said = ~np.isnan(stated)
    misfit = np.square((samples[:, said] - stated[said]) / STATED_SPREAD).sum(axis=1)
    agreement = np.exp(-misfit / 2) + IMAGINED_REVIEWERS / len(samples)
    return agreement / agreement.sum()


def _guesses(prior: Prior, random: np.random.Generator) -> Floats:
    """(G, F) reviewers who agree with what was stated, blurred, as no shopper is quite like one."""
    stated, samples = prior.stated, prior.samples
    guesses = np.tile(prior.weights, (GUESSES, 1))
    if len(samples):
        drawn = samples[random.choice(len(samples), GUESSES, p=_agreement(samples, stated))]
        guesses += drawn - drawn.mean(axis=0)
    guesses += random.exponential(BLUR, (GUESSES, 1)) * random.standard_normal(guesses.shape)
    return np.where(np.isnan(stated), guesses.clip(LEAST_WEIGHT, MOST_WEIGHT), stated)


def _log_likelihood(choice: Choice, guesses: Floats, prior: Prior) -> Floats:
    """(G,) a softmax over what was shown. People also ask for more of what they weigh more."""
    shares = shares_of(guesses, priorities_lead=False)
    raised, lowered = (
        np.log(shares[:, list(each)]).sum(axis=1) for each in (choice.raised, choice.lowered)
    )
    logs = ASKING * (raised - lowered)
    if not choice.passed:
        return logs
    shown = prior.worth[[*choice.picked, *choice.passed]]
    utility = shown @ shares_of(guesses, prior.priorities_lead).T
    behind = (utility - utility.max(axis=0)).astype(np.float32)
    chance = np.zeros(len(shares))
    for noise, share in CHOICE_NOISE.items():
        odds = np.exp(behind / noise)
        chance += share * odds[: len(choice.picked)].sum(axis=0) / odds.sum(axis=0)
    return logs + np.log(chance)
