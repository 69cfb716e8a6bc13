"""What discovery knows before it reads a review: kinds of words, and common qualities."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from snowballstemmer.english_stemmer import EnglishStemmer

from critiquing.domain import Domain, Feature
from critiquing.domain.vocabulary import Vocabulary
from explain.opinions.engines.rules import common
from explain.opinions.engines.rules import english as grammar
from explain.opinions.engines.rules.phrases import Phrases, plural

Slot = Literal["words", "hints", "praise", "complaints"]
NAME_SLOTS: tuple[Slot, ...] = ("words", "hints")
OPINION_SLOTS: tuple[Slot, ...] = ("praise", "complaints")

_DATA = Path(__file__).parent / "data"
_FILE = tomllib.loads((_DATA / "english.toml").read_text(encoding="utf-8"))


def singular(noun: str) -> str:
    """A guess, for a noun that is known to be plural."""
    return re.sub(r"(?<=ch|sh|ss|.x)es$|(?<=\w[^s])s$", "", re.sub(r"ies$", "y", noun))


def _nouns(text: str) -> frozenset[str]:
    return frozenset(form for word in text.split() for form in (word, plural(word)))


GENERALITIES = _nouns(_FILE["generalities"])
SOMETIMES_PARTS = _nouns(_FILE["sometimes_parts"])
AMBIGUOUS: dict[str, list[str]] = _FILE["ambiguous"]
WHOLES = _nouns(_FILE["wholes"])
ASPECTS = _nouns(_FILE["aspects"])
SYNONYMS = {word: line.split()[0] for line in _FILE["synonyms"] for word in _nouns(line)}
# Each adjective's scale, and which end of it: 1 or -1.
SCALES = {
    word: (scale, end)
    for scale, ends in enumerate(_FILE["scales"])
    for end, words in zip((1, -1), ends, strict=True)
    for word in words.split()
}
NOT_NOUNS = grammar.FUNCTION_WORDS | grammar.PREPOSITIONS | {*_FILE["fillers"].split(), *SCALES}


class Quality(NamedTuple):
    """Something that people judge in many kinds of product; see data/qualities.toml."""

    labels: Sequence[str]
    vocabulary: Vocabulary
    throughout: bool = False
    yields_to: Mapping[str, float] = {}


class Sense(NamedTuple):
    """The phrase of a quality that some words match."""

    quality: str
    slot: Slot
    phrase: str


def _quality(table: dict[str, Any]) -> Quality:
    lists = {slot: table.pop(slot) for slot in Vocabulary.model_fields if slot in table}
    return Quality(vocabulary=Vocabulary(**lists), **table)


QUALITIES = {
    key: _quality(table)
    for key, table in tomllib.loads((_DATA / "qualities.toml").read_text(encoding="utf-8")).items()
}


def without_aspect(term: str) -> str:
    """The "zoom" of "zoom range"."""
    rest, _, last = term.rpartition(" ")
    return rest if rest and last in ASPECTS else term


@lru_cache(maxsize=2**12)
def stem(word: str) -> str:
    return str(EnglishStemmer().stemWord(word))


def common_vocabulary(key: str, label: str) -> Vocabulary:
    """What the engine knows of a feature from its key and label alone."""
    domain = Domain(name=label, noun=label, features={key: Feature(label=label)})
    return common.vocabularies(domain)[key]


@cache
def quality_phrases() -> Phrases[Sense]:
    phrases: Phrases[Sense] = Phrases()
    vocabularies = [(key, quality.vocabulary) for key, quality in QUALITIES.items()]
    vocabularies += [(k, Vocabulary(**grammar.COMMON_FEATURES.get(k, {}))) for k in QUALITIES]
    for slot in (*OPINION_SLOTS, *NAME_SLOTS):
        for key, vocabulary in vocabularies:
            for phrase in getattr(vocabulary, slot):
                phrases.add([phrase], Sense(key, slot, phrase), nouns=slot in NAME_SLOTS)
    return phrases


def sense_of(term: str) -> Sense | None:
    """The quality that a whole term names or judges, if any."""
    words = term.split()
    matches = [] if term in AMBIGUOUS else quality_phrases().find(words)
    return next((sense for start, end, sense in matches if end - start == len(words)), None)


def is_vague(term: str) -> bool:
    """Whether a term is too vague to show that its quality matters, as "area" is for location."""
    sense = sense_of(term)
    if not sense or sense.slot != "hints":
        return False
    return term not in _nouns(" ".join(QUALITIES[sense.quality].labels))
