"""How far a mention's side can be trusted, beyond what the models make of its words."""

from collections.abc import Sequence
from typing import NamedTuple

from critiquing.domain import Domain
from explain.opinions.engines.rules import common, english
from explain.opinions.engines.rules.cues import FAINT, Cue
from explain.opinions.engines.rules.mentions import IMPLIED, SUBJECTS, Kind, Mention
from explain.opinions.engines.rules.phrases import Phrases
from explain.opinions.engines.rules.ties import is_predicated, is_subject

# The most certain that a mention can be, if...
_LOOSE = 0.85  # no cue is tied to it
_DIVIDED = 0.7  # "small but cosy"; or "it" may be something else
_EXCUSED = 0.6  # "small, but that was no problem"
_BARE = 0.58  # it rests on a negation alone: "the bed is not listed"
_ASIDE = 0.38  # its clause is about something else: "no kettle in the room"
_UNEXPLAINED = 0.6  # a factor, where no word of the lexicon agrees with the models
_BARRIERS = english.PREPOSITIONS - {"of"} | english.STOPS | english.PAUSES
_PREDICATED = 0.72  # the least, where the cue is in what its clause says of it
_OBJECTS = english.DETERMINERS | {"it", "them", "me", "you"}


class Reading(NamedTuple):
    """What the models and the grammar make of a mention."""

    is_praise: bool
    side: float  # the chance that this is its side, if it takes one
    sided: float  # the chance that it takes one
    cue: Cue | None  # the nearest that agrees
    is_tied: bool
    is_listed: bool  # "cons: weight, price"
    is_divided: bool


class Doubts:
    def __init__(self, domain: Domain) -> None:
        self._extras = common.extras(domain)
        self._anywhere = common.found_anywhere(domain)
        self._excuses: Phrases[None] = Phrases()
        self._excuses.add(english.EXCUSES, None)

    def certainty(
        self, words: Sequence[str], mention: Mention, mentions: list[Mention], reading: Reading
    ) -> float:
        """The chance that a mention takes its side: 0 if it is no opinion of this product."""
        if _is_verb(words, mention):
            return 0.0
        cue, is_firm = reading.cue, reading.is_tied and reading.cue and not reading.cue.shaky
        limits = [reading.side if is_firm else min(_LOOSE, reading.side * reading.sided)]
        if not cue:
            limits[0] *= _UNEXPLAINED
        elif reading.is_tied or (
            abs(cue.value) > FAINT and is_predicated(words, mention, mentions, cue)
        ):
            limits[0] = max(limits[0], _PREDICATED * reading.side)
        if reading.is_divided:
            limits.append(_DIVIDED)
        is_concerned = reading.is_tied or reading.is_listed or is_subject(words, mention)
        if not (is_concerned or (cue and _is_beside(words, mention, cue))):
            limits.append(_ASIDE)
        if reading.is_praise:
            is_word = mention.kind in IMPLIED and mention.end == mention.start + 1
            return (
                0.0
                if is_word and self._is_of_an_extra(words[: mention.end], mention)
                else min(limits)
            )
        earlier = [other for other in mentions if other.end <= mention.start]
        if self._is_of_an_extra(words, mention) or _is_a_yardstick(words, mention, earlier):
            return 0.0
        if self._excuses.find(words[max(mention.end, cue.end if cue else 0) :]):
            limits.append(_EXCUSED)
        if cue and cue.shaky and not (reading.is_tied and cue.end <= mention.start):
            limits.append(_BARE)
        if mention.feature not in self._anywhere and _may_be_of_a_topic(mention, earlier):
            limits.append(_DIVIDED)
        return min(limits)

    def _is_of_an_extra(self, words: Sequence[str], mention: Mention) -> bool:
        """As in "breakfast was good but pricey" and "the high cost of parking"."""
        extras = self._extras.get(mention.feature, frozenset())
        return not extras.isdisjoint(words[: mention.end + 4])


def _is_verb(words: Sequence[str], mention: Mention) -> bool:
    """As in "to speed it up" and "does not support that"."""
    if mention.kind in IMPLIED or not 0 < mention.start < len(words) - 1:
        return False
    before, after = words[mention.start - 1], words[mention.start + 1]
    return before in english.BEFORE_VERBS and after in _OBJECTS and after not in english.VERBS


def _is_beside(words: Sequence[str], mention: Mention, cue: Cue) -> bool:
    """As in "does not have a zoom", but not "no kettle in the room"."""
    between = words[cue.end : mention.start] or words[mention.end : cue.start]
    if not english.REACTIONS.isdisjoint(words[cue.start : cue.end]):
        between = [word for word in between if word not in english.REACTION_TIES]
    if cue.value > 0 and between[:1] == ["for"]:
        between = between[1:]
    content = [word for word in between if word not in english.FUNCTION_WORDS]
    return (
        abs(cue.value) > FAINT
        and len(content) <= 1
        and len(between) <= 3
        and _BARRIERS.isdisjoint(between)
    )


def _is_a_yardstick(words: Sequence[str], mention: Mention, earlier: list[Mention]) -> bool:
    """In "the screen is poor at this price", the complaint is of the screen."""
    is_phrase = mention.kind not in IMPLIED and words[mention.start] in ("for", "at", "in")
    return is_phrase and any(other.kind in SUBJECTS for other in earlier)


def _may_be_of_a_topic(mention: Mention, earlier: list[Mention]) -> bool:
    """As in "I need a new bag, because it is too small"."""
    return mention.kind in IMPLIED and bool(earlier) and earlier[-1].kind is Kind.TOPIC
