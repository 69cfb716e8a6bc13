"""The closed classes of English words that the default engine's rules speak of."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

DATA = Path(__file__).parent / "data"
_FILE = tomllib.loads((DATA / "english.toml").read_text(encoding="utf-8"))
COMMON_FEATURES = tomllib.loads((DATA / "features.toml").read_text(encoding="utf-8"))
_STRENGTHS = {
    "silent": 0.0,
    "raving": 1.5,
    "admiring": 1.2,
    "praising": 1.0,
    "approving": 0.5,
    "grumbling": -0.5,
    "complaining": -1.0,
    "damning": -1.5,
}


def _words(name: str) -> frozenset[str]:
    return frozenset(_FILE["grammar"][name].split())


OPINION_PHRASES = [(_FILE["opinions"][name], value) for name, value in _STRENGTHS.items()]
NEGATIONS = _words("negations")
FAILURES = _words("failures")
INABILITIES = _words("inabilities")
BOOSTERS = _words("boosters")
SOFTENERS = _words("softeners")
PAUSES = _words("pauses")
CONTRASTS = _words("contrasts")
COMPARISONS = _words("comparisons")
WISHES = _words("wishes")
SUPPOSITIONS = _words("suppositions")
COPULAS = _words("copulas")
SELVES = _words("selves")
DETERMINERS = _words("determiners")
EARLIER = _words("earlier")
QUESTIONS = _words("questions")
LINKS = _words("links")
ASPECTS = _words("aspects")
PREPOSITIONS = _words("prepositions")
TIES = _words("ties")
SIZES = _words("sizes")
REACTIONS = _words("reactions")
REACTION_TIES = _words("reaction_ties")
DOUBTS = _words("doubts")
BEFORE_VERBS = _words("before_verbs")
PEOPLE = _words("people")
NOTICING = _words("noticing")
OPENERS = _words("openers")
GENERIC = _words("generic")
EXCUSES = _FILE["excuses"]["phrases"]
VERBS = COPULAS | {"isnt", "arent", "wasnt", "werent"}
DEGREES = BOOSTERS | SOFTENERS | {"too", "a", "also", "just", "still", "not", "that", "as"}
STOPS = CONTRASTS | {",", ";", ":", "(", ")", "-"}
FUNCTION_WORDS = _words("functions").union(
    NEGATIONS, DEGREES, PAUSES, CONTRASTS, COPULAS, SELVES, DETERMINERS, LINKS, ["if", "unless"]
)
_NO_ADVERBS = _words("no_adverbs")
_FOREIGN = _words("foreign")
_ENGLISH = FUNCTION_WORDS - STOPS - {"a", "no", "me", "do", "as", "in", "so", "to", "super", "?"}


def is_adverb(word: str) -> bool:
    return word in DEGREES or (word.endswith("ly") and len(word) > 5 and word not in _NO_ADVERBS)


def is_foreign(words: Sequence[str]) -> bool:
    """Whether other languages' function words, or other alphabets, outnumber English's."""
    if _FOREIGN.isdisjoint(words) and "".join(words).isascii():
        return False
    foreign = sum(word in _FOREIGN or (word.isalpha() and not word.isascii()) for word in words)
    return foreign > sum(word in _ENGLISH for word in words)
