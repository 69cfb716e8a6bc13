"""Finding a vocabulary's phrases among a sentence's words."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from explain.opinions.text import split_words

T = TypeVar("T")

_RANGE = re.compile(r"(\d{1,3})\.\.(\d{1,3})")
_GAP = 3
_BREAKS = frozenset([",", ";", ":", "(", ")", "-", "but"])


class _Slot(NamedTuple):
    words: frozenset[str] | None  # None is any word
    optional: bool


class Phrases(Generic[T]):
    """Phrases, written as a domain's vocabulary describes, each with what it means."""

    def __init__(self) -> None:
        self._single: dict[str, T] = {}
        self._longer: dict[str, list[tuple[frozenset[str], list[_Slot], T]]] = {}
        self._last_words: dict[str, set[str]] = {}  # of the longer phrases, by their first
        self.first_words: set[str] = set()

    def add(self, phrases: Iterable[str], meaning: T, *, nouns: bool = False) -> None:
        """Of two phrases that match the same words, the earlier wins. Nouns may be plural."""
        for phrase in phrases:
            slots = _parse(phrase)
            if not slots:
                continue
            last = slots[-1].words or frozenset()
            if nouns:
                last |= {plural(word) for word in last}
                slots[-1] = _Slot(last, False)
            for word in slots[0].words or ():
                self.first_words.add(word)
                if len(slots) == 1:
                    self._single.setdefault(word, meaning)
                else:
                    self._longer.setdefault(word, []).append((last, slots[1:], meaning))
                    self._last_words.setdefault(word, set()).update(last)

    def add_words(self, meanings: Mapping[str, T]) -> None:
        """Add single words that are already in their standard form."""
        self._single = {**meanings, **self._single}
        self.first_words.update(meanings)

    def meaning(self, word: str, default: T) -> T:
        return self._single.get(word, default)

    def find(self, words: Sequence[str]) -> list[tuple[int, int, T]]:
        """The start, end and meaning of each match: leftmost, longest and never overlapping."""
        found: list[tuple[int, int, T]] = []
        first_words, free = self.first_words, 0
        if first_words.isdisjoint(words):
            return found
        for start in [place for place, word in enumerate(words) if word in first_words]:
            if start < free:
                continue
            word = words[start]
            best = (start, start + 1, self._single[word]) if word in self._single else None
            if word in self._longer and (ends := self._last_words[word].intersection(words)):
                for last, slots, meaning in self._longer[word]:
                    if not last.isdisjoint(ends):
                        end = _match(slots, words, start + 1)
                        if end > (best[1] if best else 0):
                            best = (start, end, meaning)
            if best:
                found.append(best)
                free = best[1]
        return found


def _match(slots: list[_Slot], words: Sequence[str], start: int) -> int:
    """Where the slots end if they fit from `start` on, and 0 if they do not."""
    places = {start}
    for allowed, optional in slots:
        reached = {
            place + 1
            for place in places
            if place < len(words)
            and (words[place] in allowed if allowed else words[place] not in _BREAKS)
        }
        places = places | reached if optional else reached
        if not places:
            return 0
    return max(places)


def _parse(phrase: str) -> list[_Slot]:
    slots: list[_Slot] = []
    for part in phrase.split():
        optional = part.endswith("?")
        if part == "*":
            slots += [_Slot(None, True)] * _GAP
        elif bounds := _RANGE.fullmatch(part.removesuffix("?")):
            numbers = range(int(bounds[1]), int(bounds[2]) + 1)
            slots.append(_Slot(frozenset(map(str, numbers)), optional))
        elif "|" in part:
            choices = (split_words(choice) for choice in part.removesuffix("?").split("|"))
            slots.append(_Slot(frozenset(map("".join, choices)), optional))
        else:
            words = split_words(part.removesuffix("?"))
            slots += [_Slot(frozenset([word]), optional) for word in words]
    return slots


def plural(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")
