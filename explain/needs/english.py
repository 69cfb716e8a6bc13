"""What reading a need takes of English: word classes, stems and tone."""

import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

from snowballstemmer.english_stemmer import EnglishStemmer

from explain.opinions.engines.rules import english
from explain.opinions.engines.rules.cues import opinion_phrases
from explain.opinions.engines.rules.models.linear import load_weights
from explain.opinions.engines.rules.phrases import Phrases

_FILE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _phrases(meanings: Mapping[str, list[str]]) -> Phrases[str]:
    phrases: Phrases[str] = Phrases()
    for meaning, written in meanings.items():
        phrases.add(written, meaning)
    return phrases


NEGATIONS = english.NEGATIONS
is_adverb = english.is_adverb
FUNCTION_WORDS = english.FUNCTION_WORDS | english.PREPOSITIONS
FILLERS = FUNCTION_WORDS.union(_FILE["fillers"].split())
NO_USES = frozenset(_FILE["no_uses"].split())
POSSESSIVES = frozenset(_FILE["possessives"].split())
CONTRASTS = frozenset(_FILE["contrasts"].split())
SIZES = frozenset(_FILE["sizes"].split())
ADJECTIVES = SIZES.union(_FILE["adjectives"].split())
LIMITS, BUDGETS, BEFORE_LIMITS, PLACES, PLACE_OPENERS, SEASONS = (
    frozenset(_FILE[name].split())
    for name in ("limits", "budgets", "before_limits", "places", "place_openers", "seasons")
)
FRESH_STARTS, BEFORE_PLACES = (
    _phrases({name: _FILE[name]}) for name in ("fresh_starts", "before_places")
)
CURRENCIES: dict[str, str] = _FILE["currencies"]
RESOLUTIONS = frozenset(_FILE["resolutions"])
NUMBERS: dict[str, int] = _FILE["numbers"]
MULTIPLIERS = {
    word: int(by) for by, words in _FILE["multipliers"].items() for word in words.split()
}
MONEY = {
    word: codes.split() for words, codes in _FILE["money"].items() for word in words.split()
} | {code.lower(): [code] for codes in _FILE["money"].values() for code in codes.split()[:2]}
BEFORE, AFTER, MOODS, AFTERTHOUGHTS = (
    _phrases(_FILE[name]) for name in ("before", "after", "moods", "afterthoughts")
)
CUE_WORDS = frozenset(NUMBERS).union(
    MULTIPLIERS,
    MONEY,
    LIMITS,
    *(each.first_words for each in (BEFORE, AFTER, MOODS, AFTERTHOUGHTS, FRESH_STARTS)),
)


@lru_cache(maxsize=2**14)
def stem(word: str) -> str:
    """Snowball's, but that "productivity" is no product, nor "accessibility" any access."""
    return word if word.endswith("ity") else str(EnglishStemmer().stemWord(word))


def tone(word: str) -> float:
    """Above zero for praise, by the opinion engine's lexicon. 1 is an ordinary opinion word."""
    return _opinion_words().meaning(word, 0.0)


def is_adjective(word: str) -> bool:
    return word in ADJECTIVES or bool(tone(word))


def plain_form(word: str) -> str | None:
    """The adjective of which a word such as "quieter" or "sturdier" is the comparative."""
    forms = (word[:-2], word[:-1], word[:-3], f"{word[:-3]}y") if word.endswith("er") else ()
    return next((form for form in forms if form in ADJECTIVES), None)


@cache
def _opinion_words() -> Phrases[float]:
    return opinion_phrases(load_weights().lexicon)
