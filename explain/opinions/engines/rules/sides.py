"""Which side a review takes on a feature: its words decide, and its stars settle the doubts."""

import math
from collections.abc import Sequence
from statistics import fmean

from critiquing.reviews import NEUTRAL
from explain.opinions.opinion import Opinion

PLAIN = 0.9  # a mention this certain counts whatever the stars
COUNTED = 0.5  # any other counts if it is this certain, once the stars are heard
_MIDDLING_STARS = 3.5
_ODDS_PER_STAR = 0.8  # in logarithms
_SCORE_PER_STAR = 0.6


def review_score(opinions: Sequence[Opinion], stars: float | None) -> float:
    """The mean of the mentions that count. Where they disagree, the stars tip the balance."""
    lean = 0.0 if stars is None else stars - _MIDDLING_STARS
    scores = [opinion.score for opinion in opinions if _counts(opinion, lean)]
    if not scores:
        return NEUTRAL
    lowest, highest = min(scores), max(scores)
    if lowest < NEUTRAL < highest:
        return min(highest, max(lowest, fmean(scores) + _SCORE_PER_STAR * lean))
    return fmean(scores)


def _counts(opinion: Opinion, lean: float) -> bool:
    if opinion.score == NEUTRAL:
        return False
    if opinion.certainty >= PLAIN:
        return True
    agreement = lean if opinion.score > NEUTRAL else -lean
    odds = opinion.certainty / (1 - opinion.certainty) * math.exp(_ODDS_PER_STAR * agreement)
    return odds / (1 + odds) >= COUNTED
