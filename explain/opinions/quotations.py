"""Choosing and showing the sentences that back a product's opinion on a feature."""

import re
from collections.abc import Sequence
from itertools import pairwise

from critiquing.reviews import NEUTRAL
from explain.opinions.opinion import Opinion
from explain.opinions.text import Plain, split_words

QUOTABLE = 0.5
_MOST_SHARED_WORDS = 0.6  # of the shorter quotation's
_LIST_MARK = re.compile(r"^(?:[\s*+>,:;)–—-]|\d{1,2}[.)](?!\d))+")


def brevity(words: int) -> float:
    """How well a sentence's length suits a quotation: 1 at 5 to 12 words, and 0 from 36."""
    return min(0.75 + 0.05 * words, 1.0, max(0.0, (36 - words) / 24))


def quotation(text: str, opinion: Opinion) -> tuple[str, str, str]:
    """An opinion's sentence as plain text: before, within and after the words that carry it."""
    cuts = (opinion.start, opinion.mark_start, opinion.mark_end, opinion.end)
    before, marked, after = (
        re.sub(r"\s+", " ", Plain(text[start:end]).text) for start, end in pairwise(cuts)
    )
    return _LIST_MARK.sub("", before), marked, after


def pick_quotes(
    candidates: Sequence[tuple[str, Opinion]], count: int, *, share_for: float | None = None
) -> list[int]:
    """The places of up to `count` clear and distinct quotations, the larger side first.

    Each side gets its share of the places, and never the other's: praise that cannot be quoted
    is not replaced by complaints. `share_for` is the share of praise, if not the candidates' own.
    """
    praise = [place for place, (_, found) in enumerate(candidates) if found.score > NEUTRAL]
    blame = [place for place, (_, found) in enumerate(candidates) if found.score < NEUTRAL]
    if share_for is None:
        share_for = len(praise) / max(1, len(praise) + len(blame))
    larger, smaller = (praise, blame) if share_for >= 0.5 else (blame, praise)
    for_smaller = min(round(count * min(share_for, 1 - share_for)), count // 2)
    second = _clearest(candidates, smaller, for_smaller)
    return _clearest(candidates, larger, count - for_smaller) + second


def _clearest(candidates: Sequence[tuple[str, Opinion]], side: list[int], count: int) -> list[int]:
    picked: dict[int, set[str]] = {}
    for place in sorted(side, key=lambda place: -candidates[place][1].clarity):
        text, opinion = candidates[place]
        if len(picked) >= count or opinion.clarity < QUOTABLE:
            break
        words = set(split_words("".join(quotation(text, opinion))))
        if not any(
            text == candidates[other][0]
            or len(words & seen) > _MOST_SHARED_WORDS * min(len(words), len(seen))
            for other, seen in picked.items()
        ):
            picked[place] = words
    return list(picked)
