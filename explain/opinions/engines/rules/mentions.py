"""What a sentence speaks of: features, other topics, the product, and other products."""

import re
from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from critiquing.domain import Domain
from explain.opinions.engines.rules import common, english
from explain.opinions.engines.rules.phrases import Phrases


class Kind(IntEnum):
    NAME = auto()
    HINT = auto()
    PRAISE = auto()
    COMPLAINT = auto()
    TOPIC = auto()
    PRODUCT = auto()
    RIVAL = auto()
    NAMED_RIVAL = auto()


IMPLIED = {Kind.PRAISE: 1.0, Kind.COMPLAINT: -1.0}
SUBJECTS = (Kind.NAME, Kind.HINT, Kind.TOPIC)
_BEFORE_NOUNS = english.PREPOSITIONS - {"as", "to"} | {"would", "will", "one"}
_BEFORE_ADJECTIVES = english.COPULAS | english.DEGREES - {"a", "that"}
_ADJECTIVE = re.compile("(?:ble|ful|ous|ive|less|ish|ed|[^tc]y)$")
_COMPARED = frozenset(["more", "most", "less", "my", "other", "those", "their"])
_BEFORE_DEEDS = english.BEFORE_VERBS - {"not"}
_NOUN_LEADS = english.DEGREES | _COMPARED | {"an", "the"}
_BEFORE_PREDICATES = english.VERBS | english.STOPS | {"this", "such"}
_VERB_LEADS = english.DEGREES | {"can", "will", "to"}


class Mention(NamedTuple):
    start: int
    end: int
    kind: Kind
    feature: str


class Mentions:
    """Finds a domain's vocabulary in sentences."""

    def __init__(self, domain: Domain) -> None:
        self._phrases: Phrases[tuple[Kind, str]] = Phrases()
        self._anywhere = common.found_anywhere(domain)
        self._owners: Phrases[str] = Phrases()
        for key in domain.keys:
            self._owners.add(domain.features[key].vocabulary.words, key, nouns=True)
        vocabularies = common.vocabularies(domain).items()
        for key, vocabulary in vocabularies:
            self._phrases.add(vocabulary.praise, (Kind.PRAISE, key))
            self._phrases.add(vocabulary.complaints, (Kind.COMPLAINT, key))
            self._phrases.add(vocabulary.words, (Kind.NAME, key), nouns=True)
        for key, vocabulary in vocabularies:
            self._phrases.add(vocabulary.hints, (Kind.HINT, key), nouns=True)
            # An owner's "buttons" is also found in "a stiff button".
            plurals = [word for word in vocabulary.words if re.fullmatch(r"\w{3,}[^su]s", word)]
            self._phrases.add([word[:-1] for word in plurals], (Kind.HINT, key))
        self.feature_openers = frozenset(self._phrases.first_words)
        self._phrases.add(common.product_names(domain), (Kind.PRODUCT, ""), nouns=True)
        self._phrases.add(domain.talk.rivals, (Kind.RIVAL, ""), nouns=True)
        self._phrases.add(common.topics(domain), (Kind.TOPIC, ""), nouns=True)

    def find(self, words: Sequence[str]) -> list[Mention]:
        found = []
        for start, end, (kind, key) in self._phrases.find(words):
            # A word that the domain gives to one feature is not another's by common use.
            owner = self._owners.meaning(words[start], key) if key and end == start + 1 else key
            found.append(Mention(start, end, kind if owner == key else Kind.NAME, owner))
        return found

    def settle(
        self, text: str, words: Sequence[str], mentions: list[Mention], opinions: Phrases[float]
    ) -> list[Mention]:
        """Keep the praise and complaints that are said of the product, and find those in names."""
        settled = []
        for mention in mentions:
            if mention.kind is Kind.NAME and mention.end - mention.start == 1:
                # A plain word list may hold "noisy" beside "noise".
                value = opinions.meaning(words[mention.start], 0.0)
                if value and _is_adjective(words, mention.start):
                    mention = mention._replace(kind=Kind.PRAISE if value > 0 else Kind.COMPLAINT)
            if mention.kind not in IMPLIED:
                is_kept = True
            elif mention.feature in self._anywhere:
                is_kept = not _is_wanted(words, mention)
            else:
                is_kept = _describes_product(text, words, mention, mentions, opinions)
            if is_kept:
                settled.append(mention)
        return settled


def _is_wanted(words: Sequence[str], mention: Mention) -> bool:
    """Whether it is a deed or a request: "to clean the room", "ask for a quiet one"."""
    before = words[max(0, mention.start - 4) : mention.start]
    is_verb = bool(before) and before[-1] in _BEFORE_DEEDS
    is_request = any(word.startswith(("ask", "request")) for word in before)
    return (
        mention.kind is Kind.PRAISE and mention.end == mention.start + 1 and (is_verb or is_request)
    )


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
    if mention.kind is Kind.COMPLAINT and _describes_another(words, mention, mentions):
        return False
    if mention.end - mention.start == 1:
        before = words[mention.start - 1] if mention.start else ","
        after = words[mention.end] if mention.end < len(words) else ","
        noun = next((m for m in mentions if m.start == mention.end + (after == "little")), None)
        is_led = before in english.FUNCTION_WORDS or english.is_adverb(before)
        is_led |= opinions.meaning(before, 0.0) > 0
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
    if mention.kind is Kind.PRAISE and mention.end - mention.start > 2:
        return True
    is_name = text.find(subject.capitalize(), 1) > 0
    return is_name or subject in english.FUNCTION_WORDS or not subject.isalpha()


def _describes_another(words: Sequence[str], mention: Mention, mentions: list[Mention]) -> bool:
    """Whether it is said of "a more expensive model" or of "bulky cameras" in general."""
    noun = next((m for m in mentions if m.start == mention.end and m.kind >= Kind.PRODUCT), None)
    start = mention.start
    while start and words[start - 1] in _NOUN_LEADS:
        start -= 1
    lead = words[start : mention.start]
    is_said = start == 0 or words[start - 1] in _BEFORE_PREDICATES
    is_compared = not _COMPARED.isdisjoint(lead) or words[mention.start].endswith("ier")
    if noun:
        is_plural = words[noun.end - 1].endswith("s")
        return noun.kind is not Kind.PRODUCT or is_plural or is_compared or not is_said
    is_by_hand = mention.start > 0 and words[mention.start - 1] in english.PEOPLE  # "I broke it"
    return (is_compared and not is_said) or (is_by_hand and words[mention.start] == "broke")


def _subject(words: Sequence[str], start: int, ends: dict[int, Mention]) -> Mention | str:
    """What "X is very nice and ..." is said of, looking back from the word at `start`."""
    for place in range(start - 1, max(0, start - 7), -1):
        word = words[place]
        if word in english.VERBS or (word == ":" and place - 1 in ends):
            if word in english.SELVES:
                break
            while place > 1 and words[place - 1] in _VERB_LEADS:
                place -= 1
            if words[place - 1] in ("and", "but"):  # "X is big but is dim" has one subject
                return _subject(words, place - 1, ends)
            if place - 1 not in ends and "this" in words[max(0, place - 3) : place]:
                return ""  # "this computer is", whatever the domain calls it
            return ends.get(place - 1, words[place - 1])
        if word in english.CONTRASTS or (place in ends and ends[place].kind not in IMPLIED):
            break
    before = start - 1
    while before > 0 and english.is_adverb(words[before]):
        before -= 1
    return ends.get(before, "")
