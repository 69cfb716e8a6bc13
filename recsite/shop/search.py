"""Finding products by name, whatever the case, accents, punctuation and slips of spelling."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from critiquing.types import Ints

MOST_WORDS = 12
SHORTEST_RESPELT, ALIKE = 4, 0.8
MODEL, MAKER = 3, 1  # what a model's code counts for, and what a name's first word adds


def _spaced(text: str) -> str:
    """Runs of letters and of digits, each between spaces: 'SX-50' and 'sx50' are ' sx 50 '."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(["", *re.findall(r"\d+|[^\W\d_]+", plain), ""])


def _words(text: str) -> list[str]:
    return [word for word in text.split()[:MOST_WORDS] if _spaced(word).strip()]


class NameIndex:
    def __init__(self, names: Iterable[str], popularity: Ints) -> None:
        self._spaced = list(map(_spaced, names))
        self._joined = [name.replace(" ", "") for name in self._spaced]
        self._by_popularity: list[int] = np.argsort(-popularity, kind="stable").tolist()

    def find(self, text: str, limit: int) -> list[int]:
        """The rows whose names hold every word: whole words first, and then the most popular.

        Where none does, those that hold the most telling of the words.
        """
        words = [self._respelt(word) for word in _words(text)]
        rows: Sequence[int] = self._by_popularity if words else []
        for word in sorted((word.replace(" ", "") for word in words), key=len, reverse=True):
            rows = [row for row in rows if word in self._joined[row]]
        if words and not rows:
            return self._nearest(words)[:limit]
        whole = rows
        for word in words:
            whole = [row for row in whole if word in self._spaced[row]]
        return list(dict.fromkeys([*whole[:limit], *rows[:limit]]))[:limit]

    def not_found(self, text: str) -> str:
        """The words that are in no name, as they were typed."""
        return " ".join(word for word in _words(text) if not self._occurs(self._respelt(word)))

    @cached_property
    def _all_joined(self) -> str:
        return " ".join(self._joined)

    @cached_property
    def _vocabulary(self) -> list[str]:
        return sorted({word for name in self._spaced for word in name.split() if word.isalpha()})

    def _occurs(self, word: str) -> bool:
        return word.replace(" ", "") in self._all_joined

    def _respelt(self, typed: str) -> str:
        """As names spell it. Model codes are left alone: a digit makes another product."""
        word = _spaced(typed)
        letters = word.strip()
        if len(letters) < SHORTEST_RESPELT or not letters.isalpha() or self._occurs(word):
            return word
        alike = [each for each in self._vocabulary if each[0] == letters[0]]
        return _spaced([*difflib.get_close_matches(letters, alike, 1, ALIKE), letters][0])

    def _nearest(self, words: list[str]) -> list[int]:
        names = np.array(self._spaced, np.dtypes.StringDType())[self._by_popularity]
        points = np.zeros(len(names))
        for word in words:
            place = np.strings.find(names, word)
            is_code = any(map(str.isdigit, word)) and any(map(str.isalpha, word))
            points += (place >= 0) * (MODEL if is_code else 1) + (place == 0) * MAKER
        return [self._by_popularity[at] for at in np.flatnonzero(points >= max(points.max(), 1))]
