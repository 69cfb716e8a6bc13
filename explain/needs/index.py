"""Where each stem stands in a catalog's reviews, and the tone of the words around it."""

import html
import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import count, islice
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from critiquing.cache import cached
from critiquing.types import Floats, Ints
from explain.needs import english

LONGEST_WORD, SHORTEST_HALF = 24, 4
REVIEWS_AT_ONCE = 5000
# All reviews lie end to end on one line of places. A word takes one place and a pause several,
# and a stop takes so many that nothing reaches across it.
PAUSE, STOP = 3, 9
NEAR = 3  # places between the words of one topic
NEGATION_REACH = 3
TONE_BY_DISTANCE = 1 - np.abs(np.arange(1 - STOP, STOP)) / STOP
DENIAL = -0.7  # the tone of a word that is itself negated, as in "no viewfinder"
TONE_STEPS = 32  # to an ordinary opinion word

_END = b"|"  # of a review
_KEPT = f"{string.ascii_lowercase}{string.digits}.,|".encode()
_ALIKE = bytes.maketrans(b"\0|!?;\n():", b"|.....,,,").lower()
_STANDARD = bytes(byte if byte in _KEPT else ord(" ") for byte in _ALIKE)

Stem = Callable[[str], str]


class Mentions(NamedTuple):
    """The reviews that speak of something, in the index's order."""

    reviews: Ints
    tones: Floats  # summed over each review's mentions; 1 is an ordinary word of praise


@dataclass(frozen=True, eq=False)
class ReviewIndex:
    """R reviews, by product. One that several products have is here once for each."""

    product: Ints  # (R,)
    stars: Floats  # (R,) NaN if not given
    numbers: Ints  # (R,) by which their texts are kept
    starts: Ints  # (R + 1,) the first place of each
    words: NDArray[np.bytes_]  # (W,) as reviewers write them, sorted
    counts: Ints  # (W,)
    purposes: Ints  # (W,) how often each is all that follows "for"
    whereabouts: Ints  # (W,) how often each follows "in" or "from"
    stem_of: Ints  # (W,) a place in `stems`
    stems: NDArray[np.bytes_]  # (S,) sorted
    firsts: Ints  # (S + 1,) where each stem's part of `places` and `tones` begins
    places: Ints
    tones: Ints

    @classmethod
    def of(
        cls,
        texts: Iterable[str],
        product: Ints,
        stars: Floats,
        numbers: Ints,
        stem: Stem = english.stem,
    ) -> Self:
        """Index reviews that are in the order of their products."""
        reader = _Reader()
        starts, found, places, tones, *tallied = map(
            np.concatenate, zip(*reader.read(texts), strict=True)
        )
        words = np.array(list(reader.numbers), f"S{LONGEST_WORD}")
        counts, purposes, whereabouts = (
            np.bincount(each, minlength=len(words)) for each in (found, *tallied)
        )
        kept = np.flatnonzero(counts)
        kept = kept[np.argsort(words[kept])]
        stemmed = [stem(word) for word in words[kept].astype(str).tolist()]
        stems, stem_of = np.unique(np.array(stemmed, words.dtype), return_inverse=True)
        stem_by_word = np.zeros(len(words), np.min_scalar_type(len(stems)))
        stem_by_word[kept] = stem_of
        order = np.argsort(stem_by_word[found], kind="stable")
        firsts = np.cumsum([0, *np.bincount(stem_of, counts[kept]).astype(int)])
        return cls(
            *(product, stars, numbers, starts, words[kept], counts[kept], purposes[kept]),
            *(whereabouts[kept], stem_of, stems, firsts, places[order], tones[order]),
        )

    @classmethod
    def of_sentences(cls, sentences: Sequence[str], stem: Stem = english.stem) -> Self:
        """Each sentence as a review of its own."""
        numbers = np.arange(len(sentences))
        return cls.of(
            sentences, np.zeros_like(numbers), np.full(len(numbers), np.nan), numbers, stem
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def frequencies(self) -> dict[str, int]:
        """How often reviewers write each word."""
        return dict(zip(self.words.astype(str).tolist(), self.counts.tolist(), strict=True))

    @cached(most=20_000)
    def stem(self, word: str) -> str:
        """From the index if it can be, so that a later stemmer still finds what it holds."""
        place = _place(self.words, word)
        return english.stem(word) if place is None else self.stems[self.stem_of[place]].decode()

    def share_after_in(self, word: str) -> float:
        """Of the times that a word is written, those in which it follows "in" or "from"."""
        place = _place(self.words, word)
        return 0 if place is None else float(self.whereabouts[place] / self.counts[place])

    def spellings(self, phrase: str) -> list[list[str]]:
        """A phrase's words, and the same written apart or as one: "autofocus", "auto focus"."""
        words, joined = phrase.split(), phrase.replace(" ", "")
        if len(words) > 1:
            return [words, [joined]] if joined in self.frequencies else [words]
        cuts = range(SHORTEST_HALF, len(joined) - SHORTEST_HALF + 1)
        halves = ([joined[:cut], joined[cut:]] for cut in cuts)
        return [words, *(pair for pair in halves if all(map(self.frequencies.get, pair)))]

    def mentions(self, phrases: Iterable[str]) -> Mentions:
        """The reviews that hold any of the phrases: its words' stems, near each other."""
        spellings = [words for phrase in phrases for words in self.spellings(phrase)]
        found = np.concatenate([self._occurrences(words) for words in spellings])
        holders = np.searchsorted(self.starts, self.places[found], "right") - 1
        reviews, review_of = np.unique(holders, return_inverse=True)
        return Mentions(reviews, np.bincount(review_of, self.tones[found]) / TONE_STEPS)

    def _occurrences(self, words: Sequence[str]) -> Ints:
        """Of the last word, where the others are near it. They index `places` and `tones`."""
        words = [word for word in words if word not in english.FUNCTION_WORDS]
        stems = [_place(self.stems, self.stem(word)) for word in words]
        spans = [slice(*self.firsts[each : each + 2]) for each in stems if each is not None]
        if not spans or None in stems:
            return np.empty(0, int)
        found = np.arange(spans[-1].start, spans[-1].stop)
        for span in spans[:-1]:
            theirs, ours = self.places[span], self.places[found]
            before, through = (
                theirs.searchsorted(ours - NEAR),
                theirs.searchsorted(ours + NEAR, "right"),
            )
            found = found[before < through]
        return found


def _place(among: NDArray[np.bytes_], word: str) -> int | None:
    key = word.encode()
    place = int(among.searchsorted(key[:LONGEST_WORD]))
    return place if place < len(among) and among[place] == key else None


def _split(texts: Sequence[str]) -> list[bytes]:
    """Words in lower case and without accents, "." for a stop, "," for a pause, and `_END`."""
    joined = html.unescape("".join([text.replace("\0", " ") + "\0" for text in texts]))
    plain = unicodedata.normalize("NFKD", joined).encode("ascii", "ignore")
    plain = plain.translate(_STANDARD, b"'`")
    return plain.replace(b".", b" . ").replace(b",", b" , ").replace(_END, b" | ").split()


_TRAITS = np.dtype(
    [("width", "u1"), ("tone", "f4"), ("negates", "?"), ("indexed", "?"), ("possessive", "?")]
)


def _traits(word: str) -> tuple[int, float, bool, bool, bool]:
    width = STOP if word in (".", "|") or word in english.CONTRASTS else PAUSE if word == "," else 1
    is_indexed = width == 1 and 1 < len(word) <= LONGEST_WORD and not word.isdigit()
    is_indexed &= word not in english.FUNCTION_WORDS
    negates = word in english.NEGATIONS
    return (
        width,
        0.0 if negates else english.tone(word),
        negates,
        is_indexed,
        word in english.POSSESSIVES,
    )


class _Reader:
    """Numbers words as it meets them, and reads many reviews at a time as one array."""

    def __init__(self) -> None:
        self.numbers: dict[bytes, int] = defaultdict(count().__next__)
        self._end, self._for, self._too = (self.numbers[word] for word in (_END, b"for", b"too"))
        self._in = [self.numbers[word] for word in (b"in", b"from")]
        self._openers = [self.numbers[word.encode()] for word in sorted(english.PLACE_OPENERS)]
        self._traits = np.empty(0, _TRAITS)
        self._length = STOP

    def read(self, texts: Iterable[str]) -> Iterator[tuple[Ints, ...]]:
        """Batches of reviews' starts; indexed words, their places and tones; uses; locations."""
        yield (
            np.full(1, STOP, "u4"),
            *(np.empty(0, kind) for kind in ("i4", "u4", "i1", "i4", "i4")),
        )
        remaining = iter(texts)
        while batch := list(islice(remaining, REVIEWS_AT_ONCE)):
            yield self._read(np.fromiter(map(self.numbers.__getitem__, _split(batch)), np.int32))

    def _read(self, words: Ints) -> tuple[Ints, ...]:
        new = [_traits(word.decode()) for word in islice(self.numbers, len(self._traits), None)]
        self._traits = np.append(self._traits, np.array(new, _TRAITS))
        width, tone, negates, indexed, possessive = (
            self._traits[name][words] for name in _TRAITS.names or ()
        )
        places = np.cumsum(width, dtype=int)
        tone[1:][words[:-1] == self._too] = -1  # whatever there is too much of
        tones = _tones(places, tone, negates)[indexed]
        after_for = np.roll(words == self._for, 1)
        after_for |= np.roll(after_for & possessive, 1)
        after_for &= ~np.roll(indexed, -1)  # "for daily use" names no use called "daily"
        places = (places + self._length).astype("u4")
        self._length = int(places[-1]) + STOP
        ends = places[words == self._end]
        after_in = np.roll(np.isin(words, self._in), 1)
        after_in |= np.roll(after_in & np.isin(words, self._openers), 1)
        tallied = (words[indexed & after] for after in (after_for, after_in))
        return ends, words[indexed], places[indexed], tones, *tallied


def _tones(places: Ints, tone: Floats, negates: NDArray[np.bool_]) -> Ints:
    """For each word, the opinions around it, the nearer the more, in `TONE_STEPS`."""
    last_negation = np.maximum.accumulate(np.where(negates, places, -STOP))
    negated = places - last_negation <= NEGATION_REACH
    line = np.zeros(places[-1] + len(TONE_BY_DISTANCE), np.float32)
    line[places] = np.where(negated, -tone, tone)
    around = np.convolve(line, TONE_BY_DISTANCE.astype(np.float32), "same")[places]
    around = np.where(negated & (around == 0), DENIAL, around)
    return np.rint(TONE_STEPS * around.clip(-2, 2)).astype(np.int8)
