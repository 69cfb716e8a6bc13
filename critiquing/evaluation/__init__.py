"""Offline evaluation: how often does a method find the product that a buyer chose?"""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from pydantic import ValidationError

from critiquing.evaluation.metrics import METRICS, Accuracy, Results
from critiquing.evaluation.protocols import Experiment, Fitter, Setup, TooFewBuyers
from critiquing.products import Products
from critiquing.reviewers import METHODS, fit
from critiquing.reviewers.selection import sample
from critiquing.reviews import Reviews
from critiquing.types import InputError

__all__ = [
    "METRICS",
    "Accuracy",
    "Experiment",
    "Results",
    "evaluate",
    "fitters",
    "prepare",
    "quick_table",
]

QUICK_METHODS = ("lcrm-plus", "lcrm", "popular", "random")
QUICK_REVIEWS = 5000
QUICK_CLASSES = 6  # searching for K would take most of the time, and hardly moves a figure


def prepare(products: Products, reviews: Reviews, **setup: Any) -> Experiment:
    """An experiment with the fields of `Setup`."""
    try:
        return Experiment.of(products, reviews, Setup(**setup))
    except ValidationError as error:
        raise InputError.from_validation("The evaluation", error) from error


def fitters(methods: Iterable[str], seed: int = 0, **options: Any) -> dict[str, Fitter]:
    """The named methods, each with those of the options that it takes."""
    found: dict[str, Fitter] = {}
    for name in methods:
        taken = METHODS[name].options.model_fields
        own = {option: value for option, value in options.items() if option in taken}
        found[name] = partial(fit, name, seed=seed, **own)
    return found


def evaluate(
    products: Products,
    reviews: Reviews,
    *,
    methods: Iterable[str] | Mapping[str, Fitter] = tuple(METHODS),
    **setup: Any,
) -> list[Accuracy]:
    """A row for each size and method. Methods are names, or your own functions by name."""
    experiment = prepare(products, reviews, **setup)
    if methods is METHODS or not isinstance(methods, Mapping):
        methods = fitters(methods, experiment.setup.seed)
    if not methods:
        raise InputError("Name at least one method to evaluate.")
    return experiment.run(methods).rows()


def quick_table(
    products: Products, reviews: Reviews, methods: Iterable[str] = QUICK_METHODS
) -> list[Accuracy]:
    """Blind, on a bounded sample, averaged over sizes. Empty with too few buyers."""
    try:
        experiment = prepare(products, sample(reviews, QUICK_REVIEWS, np.random.default_rng(0)))
    except TooFewBuyers:
        return []
    return experiment.run(fitters(methods, classes=QUICK_CLASSES)).means()
