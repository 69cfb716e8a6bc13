"""Reviews as they were typed, cut into sentences and words."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache

from explain.opinions.opinion import Opinion

Span = tuple[int, int]

_MARKUP = re.compile(
    r"&(?:amp;)?(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w{2,10});|</?(?:br|p) ?/?>|READ MORE$"
)
_SENTENCE_END = re.compile(
    r"""(?=[.!?…\n\r•A-Z])(?:
        [.!?…]{1,9}["”')]{0,3}(?=\s|$|[-*]\ )
      | (?<=[a-z)%])\.(?=[A-Za-z]{2}|I\b|A\b|\d[.)]|[-*+])
      | (?<=[A-Z\d])\.(?=[A-Z][a-z]|I\b)
      | \.{2,} | [!?]+ | [\n\r•]+
      | (?<=[a-z]{3})(?=(?:The|This|It|I|Pros|Cons|PROS|CONS|Very|Good|Great|No|Not)\b))""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(r"\b(?:vs|e\.g|i\.e|mrs?|dr|approx|rs|esp|www)\.$", re.IGNORECASE)
_WORD = re.compile(
    r"""[^\W\d_]+(?:['’`´][^\W\d_]+|\d+)?
      | (?<!/)\d\d?(?:\.\d)?\ ?(?:/|out\ of\ )\ ?(?:5|10)\b(?!/|\ ?th\b|\ (?:times|of)\b)
      | \d+(?:[.,]\d+)*(?:[kp]\b)?
      | [:;]-?[()](?!\w)
      | [,;:()?&] | (?<!\w)[-–]+ | [-–]+(?!\w) | —
      | [☀-➿⭐\U0001f300-\U0001faff]""",
    re.VERBOSE,
)
_RATING = re.compile(r"([\d.]+) ?(?:/|out of ) ?(\d+)")
_STRETCHED = re.compile(r"([a-z])\1{2,}")
_SYMBOLS = {
    **dict.fromkeys(
        [*"👍👌❤♥😍🥰😊😀😃😄😁🙂☺🤩😎💯🔥💖💕💙💗⭐🌟✨👏🥳😘✅", ":)", ":-)", ";)"], "good"
    ),
    **dict.fromkeys([*"👎😞😔😟😕🙁☹😣😖😫😩😢😭😠😡🤬🤮😒😤💔😑❌", ":(", ":-("], "bad"),
    "&": "and",
}
_LONGEST_SENTENCE = 600  # characters; text with no full stops is cut, which keeps the work linear


class Plain:
    """A text with its HTML entities resolved, and the way back to the original's offsets."""

    def __init__(self, source: str) -> None:
        self._places, self._shifts = [0], [0]
        self.text = _MARKUP.sub(self._resolve, source)

    def _resolve(self, match: re.Match[str]) -> str:
        resolved = html.unescape(html.unescape(match[0])) if match[0][0] == "&" else "\n"
        shift = self._shifts[-1] + len(match[0]) - len(resolved)
        self._places.append(match.end() - shift)
        self._shifts.append(shift)
        return resolved

    def source_offset(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._places, offset) - 1]

    def opinion(
        self, key: str, score: float, cuts: Sequence[int], clarity: float, certainty: float = 1.0
    ) -> Opinion:
        """An opinion found in this text, with its four offsets moved to the original."""
        start, end, mark_start, mark_end = map(self.source_offset, cuts)
        grades = round(clarity, 3), round(certainty, 3)
        return Opinion(key, round(score, 2), start, end, mark_start, mark_end, *grades)


def brevity(words: int) -> float:
    """How well a sentence's length suits a quotation: 1 at 5 to 12 words, and 0 from 36."""
    return min(0.75 + 0.05 * words, 1.0, max(0.0, (36 - words) / 24))


def sentences(text: str) -> Iterator[Span]:
    """Where each sentence starts and ends, even with no space after its full stop."""
    start = 0
    for match in _SENTENCE_END.finditer(text):
        end = match.end()
        if not _ABBREVIATION.search(text, max(start, end - 7), end):
            yield from _trimmed(text, start, end)
            start = end
    yield from _trimmed(text, start, len(text))


def _trimmed(text: str, start: int, end: int) -> Iterator[Span]:
    while start < end:
        stop = min(end, start + _LONGEST_SENTENCE)
        if stop < end:
            stop = text.rfind(" ", start, stop) + 1 or stop
        piece = text[start:stop]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(stripped)
        start = stop


def split_words(sentence: str) -> list[str]:
    """A sentence's words and the punctuation that divides it, each in its standard form."""
    return list(map(_standard, _WORD.findall(sentence)))


def word_spans(sentence: str) -> list[Span]:
    """Where each of `split_words` stands."""
    return [match.span() for match in _WORD.finditer(sentence)]


@lru_cache(maxsize=2**15)
def _standard(word: str) -> str:
    if word in _SYMBOLS:
        return _SYMBOLS[word]
    if word[0] in "-–—":
        return "-"
    if rating := _RATING.fullmatch(word):
        share = float(rating[1]) / int(rating[2])
        return "good" if share >= 0.75 else "bad" if share <= 0.5 else "average"
    if word[0].isdigit():
        return word.replace(",", "").partition(".")[0].lower()
    word = re.sub("['’`´]", "", word.lower())
    return _STRETCHED.sub(lambda run: run[1] * (2 if run[1] == "o" else 1), word)
