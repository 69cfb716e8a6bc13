"""The nouns of a sentence, and what is said of each, found without a parser."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from explain.opinions.discovery import english
from explain.opinions.discovery.english import NAME_SLOTS, NOT_NOUNS, SCALES, Sense
from explain.opinions.engines.rules.cues import opinion_phrases
from explain.opinions.engines.rules.english import COPULAS, DEGREES, SELVES
from explain.opinions.engines.rules.models.linear import load_weights
from explain.opinions.engines.rules.phrases import Phrases

_LONGEST_NAME = 3
_SIGNS = {"praise": 1, "complaints": -1}
_IS = (COPULAS - SELVES) | {"isnt", "arent", "wasnt", "werent"}
_BEFORE_ADJECTIVES = COPULAS | DEGREES | _IS | {"", ",", "and", "but", "-", ":"}
_NEW_SUBJECTS = SELVES - {"which", "that"} | {"i", "we", "you", "there"}
_BEFORE_JUDGED = {"free", "no", *SCALES} - {"old"}
_SKIPPED = DEGREES | {"always", "all", "an"}


class Noun(NamedTuple):
    term: str
    before: str  # the word that leads it, such as "the"
    is_subject: bool
    is_judged: bool


class Remark(NamedTuple):
    """An adjective or a verb, and what it is said of: a term, or "" for "it" or nothing."""

    words: str
    target: str
    sense: Sense | None
    sign: float  # its own, or for an adjective such as "long", that of the words around it


@cache
def _opinion_phrases() -> Phrases[float]:
    return opinion_phrases(load_weights().lexicon)


class Sentence:
    def __init__(self, words: Sequence[str]) -> None:
        # The padding lets every rule look three words ahead, or behind.
        self._words = [*words, "", "", ""]
        self._senses = english.quality_phrases().find(words)
        self._signs = {
            place: value
            for start, end, value in _opinion_phrases().find(words)
            if value
            for place in range(start, end)
        }
        self._named: set[int] = set()
        for start, end, sense in self._senses:
            for place in range(start, end):
                if sense.slot not in NAME_SLOTS:
                    self._signs[place] = _SIGNS[sense.slot]
                elif words[start] not in NOT_NOUNS and words[place] not in _IS:
                    self._named.add(place)
                    self._signs.pop(place, None)
        for place in list(self._signs):
            # An opinion word can also be a noun: "the support is", "this cooler is".
            if self._words[place + 1] in _IS and self._words[place - 1] in ("the", "this", "these"):
                del self._signs[place]
        self._spans = dict(self._noun_spans())

    def nouns(self) -> Iterator[Noun]:
        words = self._words
        for start, end in self._spans.items():
            is_subject = words[end] in _IS
            is_judged = self._is_judged(start, end)
            is_counted = words[start - 1] == "of" and words[start - 2] in ("pair", "set")
            before = "these" if is_counted else words[start - 1]
            yield Noun(" ".join(words[start:end]), before, is_subject, is_judged)

    def remarks(self) -> Iterator[Remark]:
        words, signs = self._words, self._signs
        taken: set[int] = set()
        for start, end, sense in self._senses:
            taken.update(range(start, end))
            if sense.slot in NAME_SLOTS:
                # "The rooms are a good size" judges the rooms.
                if start - 1 in signs and (target := self._target(start, end)):
                    yield Remark(" ".join(words[start:end]), target, sense, 0)
            elif end - start > 1 or self._is_predicate(start):
                said = " ".join(words[start:end])
                yield Remark(said, self._target(start, end), sense, _SIGNS[sense.slot])
        for place, word in enumerate(words):
            if word in SCALES and words[place + 1] != "to":
                yield Remark(word, self._target(place, place + 1), None, self._sign_around(place))
            elif place in signs and place not in taken and words[place - 1] in DEGREES:
                yield Remark(word, self._target(place, place + 1), None, signs[place])

    def _noun_spans(self) -> Iterator[tuple[int, int]]:
        """Short runs of words that are neither function words nor opinions."""
        words, signs, named = self._words, self._signs, self._named
        start = 0
        for place, word in enumerate(words):
            if place in named:
                continue
            if word in NOT_NOUNS or len(word) < 2 or not word.isalpha() or place in signs:
                if 0 < place - start <= _LONGEST_NAME:
                    yield start, place
                start = place + 1

    def _is_judged(self, start: int, end: int) -> bool:
        """Whether these words fit "great X", "love the X", "X is very poor" or "the X leaks"."""
        words, signs = self._words, self._signs
        if start - 1 in signs or words[start - 1] in _BEFORE_JUDGED:
            return words[start - 2] not in ("i", "to", "it")
        is_definite = words[start - 1] == "the"
        if words[end] not in _IS:
            return is_definite and (end in signs or start - 2 in signs)
        after = end + 1
        while words[after] in _SKIPPED:
            after += 1
        return after in signs or words[after] in SCALES

    def _is_predicate(self, place: int) -> bool:
        """Whether a word judges here, unlike "light" in "the light" or "clean" in "to clean"."""
        before = self._words[place - 1]
        is_verb = self._words[place].endswith(("s", "ed", "ing", "ly"))
        return is_verb or before in _BEFORE_ADJECTIVES or place - 1 in self._signs

    def _target(self, start: int, end: int) -> str:
        """The noun that follows these words, or else the subject before them."""
        words = self._words
        if end in self._spans and words[end - 1] not in ("to", "of"):
            return " ".join(words[end : self._spans[end]])
        for first, last in reversed(self._spans.items()):
            is_adjacent = last == start and words[first - 1] not in _NEW_SUBJECTS
            if is_adjacent or (last < start and words[last] in _IS):
                is_ours = _NEW_SUBJECTS.isdisjoint(words[last:start])
                return " ".join(words[first:last]) if is_ours else ""
        return ""

    def _sign_around(self, place: int) -> float:
        """What "too small", "small but clean" or "nice and small" says of "small"."""
        words, signs = self._words, self._signs
        before, after = words[place - 1], words[place + 1]
        if before in ("too", "bit", "little", "rather"):
            return 0 if words[place - 2] in ("not", "isnt", "wasnt") else -1
        if after == "enough":
            return 1
        if after in ("and", ",", "but"):
            beyond = place + 2 + (words[place + 2] in DEGREES)
            turn = -1 if after == "but" else 1
        else:
            beyond, turn = place - 1 - (before in ("and", ",")), 1
        return 0 if words[beyond] in SCALES else turn * signs.get(beyond, 0)
