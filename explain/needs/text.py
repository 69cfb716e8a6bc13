"""A typed text as words, each of which one reader takes or leaves."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from critiquing.types import InputError
from explain.needs import english
from explain.opinions.engines.rules.phrases import Phrases

LONGEST_TEXT = 500
T = TypeVar("T")
Span = tuple[int, int]

_WORD = re.compile(
    r"""\d+(?:[.,]\d+|\ 000\b)* | (?:rs|inr|usd|eur|gbp|under|below|max)(?=\d)
      | [^\W\d_][^\W_]* | (?:(?<![^\W\d])|(?<=\d[kl])|(?<=\dgb))-(?=\ ?\S) | [^\w\s-]""",
    re.VERBOSE,
)
_UNWRITTEN = re.compile("['`\u2019\u0300-\u036f]|(?<=\\brs)\\.|/-")
_SIGNS = {"<": "under", "≤": "under", ">": "over", "≥": "over", "~": "about", "&": "and", "–": "-"}


def checked(text: str) -> str:
    """The text on one line, with nothing in it that cannot be printed or stored."""
    if len(text) > LONGEST_TEXT:
        raise InputError(f"That is over {LONGEST_TEXT} characters. Say it more briefly.")
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def words_of(text: str) -> list[str]:
    """Words, numbers and signs, in lower case and without accents or apostrophes."""
    plain = unicodedata.normalize("NFKD", text.replace("''", '"').replace("´", "").casefold())
    plain = unicodedata.normalize("NFC", _UNWRITTEN.sub("", plain))
    return [_SIGNS.get(word, word) for word in _WORD.findall(plain) if word != "="]


class Text:
    """Words, and which of them are still to be understood."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.taken: set[int] = set()

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, place: int) -> str:
        """The word at a place, or "" if it is taken or lies outside the text."""
        return self.words[place] if 0 <= place < len(self) and place not in self.taken else ""

    def take(self, start: int, end: int) -> None:
        self.taken.update(range(start, end))

    def join(self, start: int, end: int) -> None:
        """Make one word of several, such as "4k"."""
        self.words[start] = "".join(self.words[start:end])
        self.take(start + 1, end)

    def find(self, phrases: Phrases[T]) -> list[tuple[int, int, T]]:
        """The start, end and meaning of each of the phrases among the free words."""
        return phrases.find([self[place] or "," for place in range(len(self))])

    def runs(self, longest: int) -> Iterator[tuple[int, int, list[str]]]:
        """Each run of words that is free when its turn comes: leftmost, and then longest, first."""
        for start in range(len(self)):
            for end in range(min(start + longest, len(self)), start, -1):
                if all(words := [self[place] for place in range(start, end)]):
                    yield start, end, words

    def left(self, places: Iterable[int] | None = None) -> list[int]:
        """The places of the free words that mean something."""
        return [
            place
            for place in places or range(len(self))
            if self[place][-1:].isalnum() and self[place] not in english.FILLERS
        ]
