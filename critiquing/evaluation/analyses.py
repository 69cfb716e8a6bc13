"""Accuracy against the number of reviews, of classes and of neighbours."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from critiquing.evaluation import fitters
from critiquing.evaluation.metrics import Accuracy
from critiquing.evaluation.protocols import FOLDS, Experiment
from critiquing.reviewers import METHODS
from critiquing.types import InputError

STEPS: dict[str, tuple[float, ...]] = {
    "reviews": (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1),
    "classes": (1, 2, 4, 6, 8, 12, 16),
    "neighbours": (5, 15, 40, 100, 300, 1000),
}


def sweep(
    experiment: Experiment,
    against: str,
    methods: Iterable[str],
    progress: Callable[[], object] = lambda: None,
    **options: Any,
) -> Iterator[tuple[int, Accuracy]]:
    """Each step's value with each method's row, averaged over sizes. The buyers stay the same."""
    seed, methods = experiment.setup.seed, affected(against, methods)
    if against == "reviews" and experiment.setup.protocol != "blind":
        raise InputError("Accuracy against reviews needs the blind protocol.")
    for step in STEPS[against]:
        if against == "reviews":
            value = sum(len(experiment.training(fold, step)[1]) for fold in range(FOLDS)) // FOLDS
            results = experiment.run(fitters(methods, seed, **options), step, progress)
        else:
            value = int(step)
            varied = fitters(methods, seed, **options | {against: value})
            results = experiment.run(varied, progress=progress)
        yield from ((value, row) for row in results.means())


def affected(against: str, methods: Iterable[str]) -> list[str]:
    """The methods whose results can depend on what is varied."""
    found = [
        name
        for name in methods
        if against in ("size", "reviews") or against in METHODS[name].options.model_fields
    ]
    if not found:
        raise InputError(f"None of these methods has a number of {against}.")
    return found
