"""Choosing and showing the sentences that back a product's opinion on a feature."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from critiquing.reviews import NEUTRAL
from explain.opinions.opinion import Opinion
from explain.opinions.text import Plain, split_words

_MOST_SHARED_WORDS = 0.6  # of the shorter quotation's
_LIST_MARK = re.compile(r"^(?:[\s*+>,:;)–—-]|\d{1,2}[.)](?!\d))+")


def side_of(score: float) -> int:
    """1 is for, -1 against, and 0 neither."""
    return int(score > NEUTRAL) - int(score < NEUTRAL)


def deciding(opinions: Iterable[Opinion], feature: str, side: int) -> Opinion | None:
    """The mention that best shows why a review takes a side on a feature, or takes none."""
    mentions = [opinion for opinion in opinions if opinion.feature == feature]
    backing = [opinion for opinion in mentions if side_of(opinion.score) == side]
    if not side:
        return next(iter(backing or mentions), None)
    return max(backing, key=plainness, default=None)


def plainness(opinion: Opinion) -> float:
    """From 0 to 1. Only a certain opinion has any clarity, so certainty comes first."""
    return (opinion.certainty + opinion.clarity) / 2


def quotation(text: str, opinion: Opinion) -> tuple[str, str, str]:
    """An opinion's sentence as plain text: before, within and after the words that carry it."""
    cuts = (opinion.start, opinion.mark_start, opinion.mark_end, opinion.end)
    before, marked, after = (
        re.sub(r"\s+", " ", Plain(text[start:end]).text) for start, end in pairwise(cuts)
    )
    return _LIST_MARK.sub("", before), marked, after


def places(praise: int, complaints: int, count: int) -> tuple[int, int]:
    """How many of `count` quotations each side gets: its share, and one at least."""
    smaller = min(praise, complaints)
    share = smaller and min(max(1, round(count * smaller / (praise + complaints))), count // 2)
    return (count - share, share) if praise >= complaints else (share, count - share)


def distinct(sentences: Sequence[str], count: int) -> list[int]:
    """The places of the first `count` sentences that do not nearly repeat an earlier one."""
    picked: dict[int, set[str]] = {}
    for place, sentence in enumerate(sentences):
        words = set(split_words(sentence))
        if len(picked) < count and not any(
            len(words & seen) > _MOST_SHARED_WORDS * min(len(words), len(seen))
            for seen in picked.values()
        ):
            picked[place] = words
    return list(picked)
