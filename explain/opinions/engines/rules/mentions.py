"""What a sentence speaks of: features, other topics, the product, and other products."""

import re
from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from critiquing.domain import Domain
from explain.opinions.engines.rules import english
from explain.opinions.engines.rules.phrases import Phrases


class Kind(IntEnum):
    NAME = auto()
    HINT = auto()
    PRAISE = auto()
    COMPLAINT = auto()
    TOPIC = auto()
    PRODUCT = auto()
    RIVAL = auto()


IMPLIED = {Kind.PRAISE: 1.0, Kind.COMPLAINT: -1.0}
SUBJECTS = (Kind.NAME, Kind.HINT, Kind.TOPIC)
_BEFORE_NOUNS = english.PREPOSITIONS - {"as", "to"} | {"would", "will", "one"}
_BEFORE_ADJECTIVES = english.COPULAS | english.DEGREES - {"a", "that"}
_ADJECTIVE = re.compile("(?:ble|ful|ous|ive|less|ish|ed|[^tc]y)$")
_RETURNS = english.CONTRASTS | {"this", "these", "now", "new", ";"}
_YARDSTICKS = english.COMPARISONS | {"replace", "replaced", "replacement", "replaces", "upgrade"}
_YARDSTICKS |= {"upgraded", "from", "over", "to", "as", "like", "beats", "of", "for"}


class Mention(NamedTuple):
    start: int
    end: int
    kind: Kind
    feature: str


class Mentions:
    """Finds a domain's vocabulary in sentences."""

    def __init__(self, domain: Domain) -> None:
        self._phrases: Phrases[tuple[Kind, str]] = Phrases()
        vocabularies = english.vocabularies(domain).items()
        for key, vocabulary in vocabularies:
            self._phrases.add(vocabulary.praise, (Kind.PRAISE, key))
            self._phrases.add(vocabulary.complaints, (Kind.COMPLAINT, key))
            self._phrases.add(vocabulary.words, (Kind.NAME, key), nouns=True)
        for key, vocabulary in vocabularies:
            self._phrases.add(vocabulary.hints, (Kind.HINT, key), nouns=True)
        self.feature_openers = frozenset(self._phrases.first_words)
        self._phrases.add([domain.noun, *domain.talk.words], (Kind.PRODUCT, ""), nouns=True)
        self._phrases.add(domain.talk.rivals, (Kind.RIVAL, ""), nouns=True)
        self._phrases.add(domain.talk.topics, (Kind.TOPIC, ""), nouns=True)

    def find(self, words: Sequence[str]) -> list[Mention]:
        return [Mention(start, end, *meaning) for start, end, meaning in self._phrases.find(words)]


def with_rivals(
    words: Sequence[str], mentions: list[Mention], rivals: Phrases[None]
) -> list[Mention]:
    """Add other products' names, unless the domain has a meaning for the word."""
    named = [
        Mention(start, end, Kind.RIVAL, "")
        for start, end, _ in rivals.find(words)
        if not any(other.start < end and start < other.end for other in mentions)
    ]
    return sorted(mentions + named) if named else mentions


def settle(
    text: str, words: Sequence[str], mentions: list[Mention], opinions: Phrases[float]
) -> list[Mention]:
    """Keep the praise and complaints that are said of the product, and find those among names."""
    settled = []
    for mention in mentions:
        if mention.kind is Kind.NAME and mention.end - mention.start == 1:
            # A plain word list may hold "noisy" beside "noise".
            value = opinions.meaning(words[mention.start], 0.0)
            if value and _is_adjective(words, mention.start):
                mention = mention._replace(kind=Kind.PRAISE if value > 0 else Kind.COMPLAINT)
        if mention.kind not in IMPLIED or _describes_product(
            text, words, mention, mentions, opinions
        ):
            settled.append(mention)
    return settled


def _is_adjective(words: Sequence[str], place: int) -> bool:
    before = words[place - 1] if place else ""
    return before in _BEFORE_ADJECTIVES or bool(_ADJECTIVE.search(words[place]))


def _describes_product(
    text: str,
    words: Sequence[str],
    mention: Mention,
    mentions: list[Mention],
    opinions: Phrases[float],
) -> bool:
    """Whether a word such as "heavy" is said of the product, and not of its strap or its use."""

    def is_ours(other: Mention | None) -> bool:
        return bool(other and (other.feature == mention.feature or other.kind not in SUBJECTS))

    ends = {other.end - 1: other for other in mentions}
    if mention.end - mention.start == 1:
        before = words[mention.start - 1] if mention.start else ","
        after = words[mention.end] if mention.end < len(words) else ","
        noun = next((m for m in mentions if m.start == mention.end + (after == "little")), None)
        is_led = before in english.FUNCTION_WORDS or opinions.meaning(before, 0.0) > 0
        if (
            before in _BEFORE_NOUNS
            or not (is_led or mention.start - 1 in ends)
            or (after == "to" and mention.kind is Kind.PRAISE)
            or not (is_ours(noun) if noun else after in english.FUNCTION_WORDS)
        ):
            return False
    subject = _subject(words, mention.start, ends)
    if isinstance(subject, Mention):
        return is_ours(subject)
    is_name = text.find(subject.capitalize(), 1) > 0
    return is_name or subject in english.FUNCTION_WORDS or not subject.isalpha()


def _subject(words: Sequence[str], start: int, ends: dict[int, Mention]) -> Mention | str:
    """What "X is very nice and ..." is said of, looking back from the word at `start`."""
    for place in range(start - 1, max(0, start - 7), -1):
        word = words[place]
        if word in english.COPULAS or word in ("isnt", "arent", "wasnt"):
            if word in english.SELVES:
                break
            while place > 1 and words[place - 1] in english.DEGREES | {"can", "will", "to"}:
                place -= 1
            if words[place - 1] in ("and", "but"):  # "X is big but is dim" has one subject
                return _subject(words, place - 1, ends)
            return ends.get(place - 1, words[place - 1])
        if word in english.CONTRASTS or (place in ends and ends[place].kind not in IMPLIED):
            break
    before = start - 1
    while before > 0 and words[before] in english.DEGREES:
        before -= 1
    return ends.get(before, "")


def about_others(words: Sequence[str], mentions: list[Mention]) -> set[int]:
    """The places of words that speak of another product: "my old one was blurry"."""
    places: set[int] = set()
    for place, word in enumerate(words):
        if word in english.COMPARISONS and words[place - 1 : place] != ["other"]:
            places.update(range(place + 1, _until(words, place, english.STOPS | {"and", "this"})))
    for start in _other_products(words, mentions):
        while start and words[start - 1] in english.DETERMINERS | {"most", "many", "all"}:
            start -= 1
        before = words[start - 1] if start else ""
        if before in english.LINKS:
            owned = [m for m in mentions if m.end == start - 1 and m.kind in SUBJECTS]
            if owned and before != "for":
                places.update(range(owned[0].start, _until(words, start, _RETURNS)))
                continue
        if before in _YARDSTICKS:
            clause = next((p for p in range(start, len(words)) if words[p] in ("which", "that")), 0)
            ends = _RETURNS if 0 < clause - start < 7 else english.PAUSES | _RETURNS
            places.update(range(start, _until(words, start, ends)))
        elif before in english.PAUSES | english.CONTRASTS | {"", "had", "that", "owned"}:
            places.update(range(start, _until(words, start, _RETURNS)))
    return places


def _other_products(words: Sequence[str], mentions: list[Mention]) -> list[int]:
    starts = [
        mention.start
        for mention in mentions
        if mention.kind is Kind.RIVAL and words[mention.start - 1] not in ("this", "a")
    ]
    if english.EARLIER.isdisjoint(words):
        return starts
    products = {mention.start for mention in mentions if mention.kind is Kind.PRODUCT}
    subjects = {mention.start for mention in mentions if mention.kind in SUBJECTS}
    for place, word in enumerate(words):
        if word in english.EARLIER and place + 1 not in subjects:
            is_owned = place > 0 and words[place - 1] in ("my", "our") and word != "last"
            is_named = any(
                ahead in products and english.FUNCTION_WORDS.isdisjoint(words[place + 1 : ahead])
                for ahead in range(place + 1, place + 4)
            )
            is_earlier = place == 1 and words[0] == "the" and word in ("old", "older", "previous")
            if is_owned or is_named or is_earlier:
                starts.append(place)
    return starts


def _until(words: Sequence[str], start: int, ends: frozenset[str]) -> int:
    return next((p for p in range(start + 1, len(words)) if words[p] in ends), len(words))
