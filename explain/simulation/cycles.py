"""How many cycles each learner and each preset needs with the same simulated shoppers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

import numpy as np

from critiquing.ranking.learning import LEARNERS
from critiquing.ranking.order import fit_to_lead
from critiquing.reviewers.score_tables import is_table
from critiquing.reviews import Reviews
from critiquing.types import Bools, InputError, Ints
from explain.conversation import advance
from explain.settings import PRESETS, Settings
from explain.simulation.shoppers import STATED, Manner, Shopper, TargetShopper, WeighingShopper
from explain.snapshot import Snapshot

MANNERS: tuple[Manner, ...] = get_args(Manner)
HELD_OUT = 0.4
FEWEST_SHOPPERS = 2
MOST_CYCLES = 10
NINETY_FIVE_PERCENT = 1.96

Progress = Callable[[], object]


@dataclass(frozen=True)
class CycleCount:
    """One learner or preset with one manner of shopper. An error is half a 95% interval."""

    preset: str
    learner: str
    shopper: str
    shoppers: int
    cycles: float
    cycles_error: float
    saved: float  # cycles fewer than the published form, shopper by shopper
    saved_error: float
    at_once: float  # the share who were content with the first page
    capped: float  # the share who used up every cycle


def simulate(
    snapshot: Snapshot,
    reviews: Reviews,
    shoppers: int = 500,
    seed: int = 0,
    progress: Progress = lambda: None,
    **methods: str,
) -> list[CycleCount]:
    """A row for each learner and manner of weighing, then for each preset with target shoppers.

    `methods`, such as `rule="published"`, replace the default preset's.
    """
    if shoppers < FEWEST_SHOPPERS or seed < 0:
        raise InputError(f"Ask for {FEWEST_SHOPPERS} or more shoppers, and a seed of 0 or more.")
    products, unseen = snapshot.products, held_out(reviews, seed)
    candidates = np.flatnonzero(unseen & ((reviews.mentions > 0).sum(axis=1) >= STATED))
    if len(candidates) < FEWEST_SHOPPERS:
        raise InputError(
            f"Shoppers are made from reviews that mention {STATED} or more features, "
            "and this catalog has too few."
        )
    refitted = Snapshot.of(products, reviews[~unseen], seed)
    blind = replace(
        snapshot,
        recommender=lambda name: (snapshot if is_table(name) else refitted).recommender(name),
    )
    drawn = np.random.default_rng([seed, 1]).permutation(candidates)[:shoppers]
    everyone = blind.recommender(Settings().recommender).importances(reviews[drawn])
    learners = {
        name: Settings().model_copy(update=methods | {"learner": name}) for name in LEARNERS
    }
    rows = []
    for manner in MANNERS:
        people = [
            partial(WeighingShopper, products, weights, manner, [seed, 2, number])
            for number, weights in enumerate(everyone)
        ]
        rows += _compare(blind, manner, people, learners, progress)
    return rows + simulate_targets(snapshot, shoppers, seed, progress, **methods)


def simulate_targets(
    snapshot: Snapshot, shoppers: int, seed: int, progress: Progress = lambda: None, **methods: str
) -> list[CycleCount]:
    """Each shopper is after a product drawn from those that could be a top candidate."""
    products = snapshot.products
    eligible = np.flatnonzero(fit_to_lead(products, np.ones(len(products), bool), True))
    targets = np.random.default_rng([seed, 3]).choice(eligible, shoppers).tolist()
    people = [partial(TargetShopper, products, row, [seed, 4, n]) for n, row in enumerate(targets)]
    presets = PRESETS | {"default": PRESETS["default"].model_copy(update=methods)}
    return _compare(snapshot, "target", people, presets, progress)


def held_out(reviews: Reviews, seed: int) -> Bools:
    """(N,) the reviews of the reviewers who take no part in the fit."""
    reviewers, author = np.unique(reviews.reviewer, return_inverse=True)
    return (np.random.default_rng(seed).random(len(reviewers)) < HELD_OUT)[author]


def cycles(snapshot: Snapshot, settings: Settings, shopper: Shopper) -> int:
    """The actions that a shopper takes after the start, until content."""
    turn = advance(snapshot, settings, None, shopper.start())
    for cycle in range(MOST_CYCLES):
        if shopper.is_content(turn):
            return cycle
        turn = advance(snapshot, settings, turn, shopper.respond(turn))
    return MOST_CYCLES


def _compare(
    snapshot: Snapshot,
    manner: str,
    people: Sequence[Callable[[], Shopper]],
    variants: Mapping[str, Settings],
    progress: Progress,
) -> list[CycleCount]:
    """Each person meets each variant afresh. One of the variants is named `published`."""
    taken = []
    for person in people:
        taken.append([cycles(snapshot, settings, person()) for settings in variants.values()])
        progress()
    counts = dict(zip(variants, np.transpose(taken), strict=True))
    return [
        CycleCount(
            name if manner == "target" else "default",
            variants[name].learner,
            manner,
            len(own),
            *_mean_and_error(own),
            *_mean_and_error(counts["published"] - own),
            at_once=float(np.mean(own == 0)),
            capped=float(np.mean(own == MOST_CYCLES)),
        )
        for name, own in counts.items()
    ]


def _mean_and_error(numbers: Ints) -> tuple[float, float]:
    error = NINETY_FIVE_PERCENT * numbers.std(ddof=1) / np.sqrt(len(numbers))
    return float(numbers.mean()), float(error)
