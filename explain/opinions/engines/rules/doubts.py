"""How far a mention's side can be trusted, beyond what the models make of its words."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from critiquing.domain import Domain
from explain.opinions.engines.rules import common, english
from explain.opinions.engines.rules.cues import FAINT, Cue
from explain.opinions.engines.rules.mentions import IMPLIED, SUBJECTS, Kind, Mention
from explain.opinions.engines.rules.phrases import Phrases
from explain.opinions.engines.rules.sides import PLAIN
from explain.opinions.engines.rules.ties import is_predicated, is_subject

# In log odds, what grammar adds to the models' chance that a mention takes a side, if...
_BOUND = 0.8  # a cue is tied to it, stands beside it, or is said of it
_HINTED = -0.7  # it is only a hint, which may mean something else
_LOOSE_HINT = -0.8  # and nothing is tied to that
_BESIDE_OTHERS = -0.7  # its sentence speaks of other products too
_BARE = -0.7  # it rests on a negation alone: "the bed is not listed"
_ASIDE = -0.5  # its clause may be about something else: "no kettle in the room"

# The most certain that a mention can be, if...
_LOOSE = 0.85  # no cue, or only a faint one, is tied to it
_DIVIDED = 0.7  # "small but cosy"; or it may be said of something else
_EXCUSED = 0.64  # "small, but that was no problem"

_CONVINCED = 0.75  # models this sure of a tied cue make the mention plain
_EMPHATIC = 1.2  # a cue this strong, such as "awful", is not taken back
_BARRIERS = english.PREPOSITIONS - {"of"} | english.STOPS | english.PAUSES
_SAME = english.VERBS - english.SELVES | {"they"}
_YARDSTICKS = ("for", "at", "in")  # the price
_OBJECTS = english.DETERMINERS | {"it", "them", "me", "you"}


class Reading(NamedTuple):
    """What the models and the grammar make of a mention."""

    words: Sequence[str]
    mentions: list[Mention]  # all of its sentence's
    mention: Mention
    cues: list[Cue]
    is_listed: bool  # "cons: weight, price"
    favourable: float
    sided: float
    cue: Cue | None  # the nearest that agrees with the models
    is_tied: bool
    has_others: bool  # its sentence speaks of other products too


class Doubts:
    def __init__(self, domain: Domain) -> None:
        self._extras = common.extras(domain)
        self._anywhere = common.found_anywhere(domain)
        self._excuses: Phrases[None] = Phrases()
        self._excuses.add(english.EXCUSES, None)

    def certainty(self, reading: Reading) -> float:
        """The chance that a mention takes its side: 0 if it is no opinion of this product."""
        limits = [_grounds(reading), *self._of_any_mention(reading)]
        if reading.favourable < 0.5:
            limits += self._of_a_complaint(reading)
        return min(limits)

    def _of_any_mention(self, reading: Reading) -> Iterator[float]:
        (words, mentions, mention, cues), cue = reading[:4], reading.cue
        if _is_verb(words, mention):
            yield 0.0
        is_lone_word = mention.kind in IMPLIED and mention.end == mention.start + 1
        if is_lone_word and self._follows_an_extra(words, mention, mentions):
            yield 0.0
        if cue and any(_takes_back(words, cue, later) for later in cues if later.start > cue.end):
            yield _DIVIDED

    def _of_a_complaint(self, reading: Reading) -> Iterator[float]:
        (words, mentions, mention), cue = reading[:3], reading.cue
        earlier = [other for other in mentions if other.end <= mention.start]
        if self._is_for_an_extra(words, mention) or _is_a_yardstick(words, mention, earlier):
            yield 0.0
        if self._follows_an_extra(words, mention, mentions):
            is_the_price = mention.kind is Kind.NAME and words[mention.start - 1] == "the"
            yield _DIVIDED if is_the_price else 0.0
        if mention.feature not in self._anywhere and _may_be_of_a_topic(words, mention, earlier):
            yield _DIVIDED
        if cue and -cue.value < _EMPHATIC and self._excuses.find(words[cue.end :]):
            yield _EXCUSED

    def _follows_an_extra(
        self, words: Sequence[str], mention: Mention, mentions: list[Mention]
    ) -> bool:
        """As in "breakfast was good but pricey"."""
        extras = self._extras.get(mention.feature, frozenset())
        products = (
            other.end
            for other in mentions
            if other.kind is Kind.PRODUCT
            and other.end <= mention.start
            and is_subject(words, other)
        )
        return not extras.isdisjoint(words[max(products, default=0) : mention.start])

    def _is_for_an_extra(self, words: Sequence[str], mention: Mention) -> bool:
        """As in "the high cost of parking"."""
        after = takewhile(lambda word: word not in english.STOPS, words[mention.end :][:4])
        return not self._extras.get(mention.feature, frozenset()).isdisjoint(after)


def _grounds(reading: Reading) -> float:
    """How certain a mention is before any doubt."""
    odds = reading.sided / (1 - reading.sided) * math.exp(sum(_grammar(reading)))
    chance = max(reading.favourable, 1 - reading.favourable) * odds / (1 + odds)
    cue = reading.cue
    is_firm = cue and reading.is_tied and not cue.shaky and abs(cue.value) > FAINT
    return max(chance, PLAIN) if is_firm and chance >= _CONVINCED else min(chance, _LOOSE)


def _grammar(reading: Reading) -> Iterator[float]:
    words, mentions, mention, _, is_listed, _, _, cue, is_tied, has_others = reading
    if cue and (
        is_tied
        or _is_singled_out(words, mention, cue)
        or (abs(cue.value) > FAINT and is_predicated(words, mention, mentions, cue))
    ):
        yield _BOUND
    elif not (is_listed or is_subject(words, mention)):
        yield _ASIDE
    if mention.kind is Kind.HINT:
        yield _HINTED if is_tied else _HINTED + _LOOSE_HINT
    if has_others:
        yield _BESIDE_OTHERS
    if cue and cue.shaky and not (is_tied and cue.end <= mention.start):
        yield _BARE


def _takes_back(words: Sequence[str], cue: Cue, later: Cue) -> bool:
    """As in "small but very cosy", and not "small, but the rest is good"."""
    if cue.value * later.value >= 0 or later.shaky or abs(cue.value) >= _EMPHATIC:
        return False
    start = later.start
    while start > cue.end and (english.is_adverb(words[start - 1]) or words[start - 1] in _SAME):
        start -= 1
    stands_alone = english.FUNCTION_WORDS.issuperset(words[later.end : later.end + 1])
    is_next = english.STOPS.isdisjoint(words[cue.end + 1 : start - 1])
    return words[start - 1] in english.CONTRASTS and stands_alone and is_next


def _is_verb(words: Sequence[str], mention: Mention) -> bool:
    """As in "to speed it up" and "does not support that"."""
    if mention.kind in IMPLIED or not 0 < mention.start < len(words) - 1:
        return False
    before, after = words[mention.start - 1], words[mention.start + 1]
    return before in english.BEFORE_VERBS and after in _OBJECTS and after not in english.VERBS


def _is_singled_out(words: Sequence[str], mention: Mention, cue: Cue) -> bool:
    """As in "I love it, especially the zoom" and "a fine camera for the price"."""
    before = words[max(0, mention.start - 4) : mention.start]
    is_stressed = "especially" in before or "particularly" in before
    is_bargain = cue.value > 0 and words[mention.start] in _YARDSTICKS
    return is_stressed or is_bargain or _is_beside(words, mention, cue)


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
    is_phrase = mention.kind not in IMPLIED and words[mention.start] in _YARDSTICKS
    return is_phrase and any(other.kind in SUBJECTS for other in earlier)


def _may_be_of_a_topic(words: Sequence[str], mention: Mention, earlier: list[Mention]) -> bool:
    """As in "I need a new bag, because it is too small"."""
    if mention.kind not in IMPLIED or not earlier or earlier[-1].kind is not Kind.TOPIC:
        return False
    return not {"it", "its", "they"}.isdisjoint(words[earlier[-1].end : mention.start])
