"""Hit ratios and MRR, with their intervals and paired tests."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from critiquing.types import Floats, Ints

METRICS = {
    "hit10": "H@10",
    "hit20": "H@20",
    "mrr": "MRR",
    "macro_hit10": "Macro H@10",
    "hit_page": "On page",
    "macro_hit_page": "Macro on page",
}
PAGE_SIZE = 25
SIGNIFICANCE = 0.05
_HARMONIC = np.cumsum([0, *(1 / np.arange(1, 21))])


def outcomes(scores: Floats, targets: Ints) -> Floats:
    """(Q, C) -> (Q, 4) hit at 10 and at 20, reciprocal rank cut at 20, and hit on the page.

    The first three are Eqs. 26 and 27. A target that ties gets the mean over the places of the
    tie, as if they were drawn by lot. One that scores minus infinity is not offered at all.
    """
    if np.isnan(scores).any():
        raise ValueError("A method gave a score that is not a number.")
    own = scores[np.arange(len(scores)), targets][:, None]
    ahead, tied = (scores > own).sum(axis=1), (scores == own).sum(axis=1)
    reciprocal = _HARMONIC[np.minimum(ahead + tied, 20)] - _HARMONIC[np.minimum(ahead, 20)]
    ten, twenty, page = (np.clip(size - ahead, 0, tied) for size in (10, 20, PAGE_SIZE))
    return np.column_stack([ten, twenty, reciprocal, page]) / tied[:, None] * (own > -np.inf)


@dataclass(frozen=True)
class Accuracy:
    """One method at one size. An error is half of a 95% interval."""

    method: str
    size: int | None  # None for the mean over sizes
    buyers: int
    hit10: float
    hit20: float
    mrr: float
    macro_hit10: float
    hit_page: float
    macro_hit_page: float
    hit10_error: float
    hit20_error: float
    mrr_error: float
    macro_hit10_error: float
    hit_page_error: float
    macro_hit_page_error: float
    p_values: dict[str, dict[str, float]]  # metric -> other method -> two-sided paired t-test


@dataclass(frozen=True)
class Results:
    """What became of each of B buyers."""

    targets: Ints  # (B,)
    outcomes: dict[str, dict[int, Floats]]  # method -> size -> (B, 4)

    def rows(self) -> list[Accuracy]:
        """A row for each size and method."""
        sizes = next(iter(self.outcomes.values()))
        return [row for size in sizes for row in self._rows(size)]

    def means(self) -> list[Accuracy]:
        """A row for each method, averaged over sizes."""
        return self._rows(None)

    def _samples(self, method: str, size: int | None) -> dict[str, Floats]:
        """The independent observations of each metric: buyers, or products for a macro ratio."""
        by_size = self.outcomes[method]
        found = by_size[size] if size else np.mean(list(by_size.values()), axis=0)
        _, product = np.unique(self.targets, return_inverse=True)
        samples = dict(zip(("hit10", "hit20", "mrr", "hit_page"), found.T, strict=True))
        for name in ("hit10", "hit_page"):
            samples[f"macro_{name}"] = np.bincount(product, samples[name]) / np.bincount(product)
        return samples

    def _rows(self, size: int | None) -> list[Accuracy]:
        samples = {method: self._samples(method, size) for method in self.outcomes}
        rows = []
        for method, own in samples.items():
            figures: dict[str, Any] = {metric: float(own[metric].mean()) for metric in METRICS}
            figures |= {f"{metric}_error": _half_interval(own[metric]) for metric in METRICS}
            others = [other for other in samples if other != method]
            p_values = {
                metric: {other: _p_value(own[metric] - samples[other][metric]) for other in others}
                for metric in METRICS
            }
            rows.append(Accuracy(method, size, len(self.targets), p_values=p_values, **figures))
        return rows


def _standard_error(sample: Floats) -> float:
    return float(sample.std(ddof=1) / np.sqrt(len(sample)))


def _half_interval(sample: Floats) -> float:
    """Student's interval. It is never wider than the whole range of a metric."""
    from scipy.special import stdtrit

    if len(sample) < 2:
        return 1.0
    return min(1.0, float(stdtrit(len(sample) - 1, 1 - SIGNIFICANCE / 2)) * _standard_error(sample))


def _p_value(differences: Floats) -> float:
    from scipy.special import stdtr

    if len(differences) < 2 or np.allclose(differences, 0):
        return 1.0
    t = abs(differences.mean()) / max(_standard_error(differences), 1e-100)
    return float(2 * stdtr(len(differences) - 1, -t))
