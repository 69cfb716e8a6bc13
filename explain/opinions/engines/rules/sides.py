"""Which side a review takes on a feature: its words decide, and its stars settle the doubts."""

import math
from collections.abc import Sequence
from statistics import fmean

from critiquing.reviews import NEUTRAL
from explain.opinions.opinion import Opinion

PLAIN = 0.9  # a mention this certain counts whatever the stars
# Any other counts if it is this certain once the stars are heard. Complaints are the rarer side,
# so a doubtful one is more often wrong.
_PRAISE_COUNTS, _COMPLAINT_COUNTS = 0.46, 0.61
_MIDDLING_STARS = 3.5
# In log odds. Stars say which side is likely, but not that a sentence takes it.
_SUPPORT_PER_STAR, _DENIAL_PER_STAR = 0.2, 1.2
_SCORE_PER_STAR = 0.6


def review_score(opinions: Sequence[Opinion], stars: float | None) -> float:
    """The mean of the plain mentions, or else of the likely. If they disagree, stars tip it."""
    lean = 0.0 if stars is None else stars - _MIDDLING_STARS
    sided = [opinion for opinion in opinions if opinion.score != NEUTRAL]
    scores = [opinion.score for opinion in sided if opinion.certainty >= PLAIN]
    scores = scores or [opinion.score for opinion in sided if _counts(opinion, lean)]
    if not scores:
        return NEUTRAL
    lowest, highest = min(scores), max(scores)
    if lowest < NEUTRAL < highest:
        return min(highest, max(lowest, fmean(scores) + _SCORE_PER_STAR * lean))
    return fmean(scores)


def _counts(opinion: Opinion, lean: float) -> bool:
    is_praise = opinion.score > NEUTRAL
    agreement = lean if is_praise else -lean
    support = agreement * (_SUPPORT_PER_STAR if agreement > 0 else _DENIAL_PER_STAR)
    odds = opinion.certainty / (1 - opinion.certainty) * math.exp(support)
    return odds / (1 + odds) >= (_PRAISE_COUNTS if is_praise else _COMPLAINT_COUNTS)
