"""How many cycles each learner needs to bring the same simulated shoppers to their product."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import get_args

import numpy as np

from critiquing.products import Products
from critiquing.reviewers import fit
from critiquing.reviews import Reviews
from critiquing.types import Bools, Floats, InputError, Ints
from explain.conversation import advance
from explain.settings import Settings
from explain.shoppers import STATED, Manner, Shopper
from explain.snapshot import Snapshot

LEARNERS = ("bayes", "published", "none")
MANNERS: tuple[Manner, ...] = get_args(Manner)
HELD_OUT = 0.4
FEWEST_SHOPPERS = 2
MOST_CYCLES = 10
NINETY_FIVE_PERCENT = 1.96


@dataclass(frozen=True)
class CycleCount:
    """One learner with one manner of shopper. An error is half a 95% interval."""

    learner: str
    shopper: Manner
    shoppers: int
    cycles: float
    cycles_error: float
    saved: float  # cycles fewer than the published learner, shopper by shopper
    saved_error: float
    at_once: float  # the share who were content with the first page
    capped: float  # the share who used up every cycle


def simulate(
    products: Products,
    reviews: Reviews,
    shoppers: int = 500,
    seed: int = 0,
    progress: Callable[[], object] = lambda: None,
) -> list[CycleCount]:
    """A row for each manner and learner. `progress` is called after each shopper of each manner."""
    if shoppers < FEWEST_SHOPPERS or seed < 0:
        raise InputError(f"Ask for {FEWEST_SHOPPERS} or more shoppers, and a seed of 0 or more.")
    unseen = held_out(reviews, seed)
    candidates = np.flatnonzero(unseen & ((reviews.mentions > 0).sum(axis=1) >= STATED))
    if len(candidates) < FEWEST_SHOPPERS:
        raise InputError(
            f"Shoppers are made from reviews that mention {STATED} or more features, "
            "and this catalog has too few."
        )
    model = fit(Settings().recommender, products, reviews[~unseen], seed=seed)
    snapshot = Snapshot(products, lambda _: model)
    drawn = np.random.default_rng([seed, 1]).permutation(candidates)[:shoppers]
    everyone = model.importances(reviews[drawn])
    rows = []
    for manner in MANNERS:
        counts = []
        for number, weights in enumerate(everyone):
            counts.append(
                [
                    cycles(snapshot, learner, Shopper(products, weights, manner, [seed, 2, number]))
                    for learner in LEARNERS
                ]
            )
            progress()
        rows += _summaries(manner, dict(zip(LEARNERS, np.transpose(counts), strict=True)))
    return rows


def held_out(reviews: Reviews, seed: int) -> Bools:
    """(N,) the reviews of the reviewers who take no part in the fit."""
    reviewers, author = np.unique(reviews.reviewer, return_inverse=True)
    return (np.random.default_rng(seed).random(len(reviewers)) < HELD_OUT)[author]


def cycles(snapshot: Snapshot, learner: str, shopper: Shopper) -> int:
    """The actions that a shopper takes after the start, until content."""
    settings = Settings.model_validate({"learner": learner})
    turn = advance(snapshot, settings, None, shopper.start())
    for cycle in range(MOST_CYCLES):
        if shopper.is_content(turn):
            return cycle
        turn = advance(snapshot, settings, turn, shopper.respond(turn))
    return MOST_CYCLES


def _summaries(manner: Manner, counts: dict[str, Ints]) -> list[CycleCount]:
    return [
        CycleCount(
            learner,
            manner,
            len(own),
            *_mean_and_error(own),
            *_mean_and_error(counts["published"] - own),
            at_once=float(np.mean(own == 0)),
            capped=float(np.mean(own == MOST_CYCLES)),
        )
        for learner, own in counts.items()
    ]


def _mean_and_error(numbers: Floats | Ints) -> tuple[float, float]:
    error = NINETY_FIVE_PERCENT * numbers.std(ddof=1) / np.sqrt(len(numbers))
    return float(numbers.mean()), float(error)
