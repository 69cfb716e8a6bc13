"""Where to draw a contrast. Horizontal places are percentages, so a plot fits any width."""

import math
from typing import NamedTuple

import numpy as np

from recsite.studies.analysis.results import Contrast
from recsite.studies.analysis.statistics import Estimate

MARGIN = 5  # percent, on each side
ROW = 84  # pixels
TALLEST_BAR = 34
BINS = 24


class Bar(NamedTuple):
    x: float
    width: float
    y: float
    height: float


class Strip(NamedTuple):
    """One condition: a histogram and, under it, the mean with its interval."""

    label: str
    top: int
    bars: list[Bar]
    mean: Estimate | None


class Plot(NamedTuple):
    height: int
    ticks: list[tuple[float, str]]
    strips: list[Strip]


def plot(contrast: Contrast, points: int) -> Plot:
    ticks = _ticks(contrast, points)
    low, high = ticks[0], ticks[-1]

    def place(value: float) -> float:
        share = (min(max(value, low), high) - low) / (high - low)
        return round(MARGIN + share * (100 - 2 * MARGIN), 2)

    width = (100 - 2 * MARGIN) / BINS
    counts = [
        np.bincount(np.rint((arm.values - low) / (high - low) * BINS).astype(int), minlength=1)
        for arm in contrast.arms
    ]
    tallest = max(1, *(each.max() for each in counts))
    strips = []
    for row, (arm, histogram) in enumerate(zip(contrast.arms, counts, strict=True)):
        heights = (histogram / tallest * TALLEST_BAR).round(1).tolist()
        bars = [
            Bar(round(MARGIN + (step - 0.45) * width, 2), round(0.9 * width, 2), -height, height)
            for step, height in enumerate(heights)
            if height and contrast.shape != "yes_no"
        ]
        mean = Estimate(*map(place, arm.summary.mean)) if arm.summary.n > 1 else None
        strips.append(Strip(arm.condition, row * ROW, bars, mean))
    style = ".0%" if contrast.shape == "yes_no" else ",.10g"
    return Plot(2 * ROW + 20, [(place(tick), format(tick, style)) for tick in ticks], strips)


def _ticks(contrast: Contrast, points: int) -> list[float]:
    if contrast.shape == "score":
        return list(range(1, points + 1))
    if contrast.shape == "yes_no":
        return [0, 0.25, 0.5, 0.75, 1]
    most = max(arm.values.max(initial=4) for arm in contrast.arms)
    unit = 10 ** math.floor(math.log10(most / 4))
    step = next(unit * times for times in (1, 2, 5, 10) if 5 * unit * times >= most)
    return [step * tick for tick in range(math.ceil(most / step) + 1)]
