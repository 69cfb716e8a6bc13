"""The words of a sentence that praise or complain, after negation, degree and mood."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from explain.opinions.engines.rules import english
from explain.opinions.engines.rules.phrases import Phrases

Match = tuple[int, int, float]

FAINT = 0.55  # a cue no stronger than this, such as "okay", cannot carry a hint
_NEGATION_REACH = 5
_NOTICED_REACH = 8
_NEGATION_ENDS = english.STOPS | {"and", "because", "since", "which", "while", "when", "than"}
_BEFORE_QUESTIONS = english.PAUSES | english.CONTRASTS
_SUPPOSITION_ENDS = english.CONTRASTS | {",", ";"}
_MOODS = english.NEGATIONS | english.WISHES | english.SUPPOSITIONS | {"too"}


class Cue(NamedTuple):
    start: int
    end: int
    value: float  # above zero for praise; 1 is an ordinary opinion word
    shaky: bool = False  # it rests on a negation alone, or on a distant one


class Tone(NamedTuple):
    """A sentence's cues, and the places of the words that a negation or a supposition covers."""

    cues: list[Cue]
    negated: set[int]
    supposed: set[int]
    shaky: set[int]


def opinion_phrases(lexicon: Mapping[str, float]) -> Phrases[float]:
    phrases: Phrases[float] = Phrases()
    for written, value in english.OPINION_PHRASES:
        phrases.add(written, value)
    phrases.add_words(lexicon)
    return phrases


def overlay(preferred: list[Match], others: Iterable[Match]) -> list[Match]:
    """Both lists of matches in order; where two overlap the longer stays, or else the preferred."""
    kept = list(preferred)
    for other in others:
        rivals = [match for match in preferred if match[0] < other[1] and other[0] < match[1]]
        if all(end - start < other[1] - other[0] for start, end, _ in rivals):
            kept = [match for match in kept if match not in rivals]
            kept.append(other)
    return sorted(kept)


def read_tone(words: Sequence[str], matches: list[Match]) -> Tone:
    """Apply a sentence's grammar to the opinion phrases that were matched in it."""
    tone = Tone([], set(), set(), set())
    values = {start: (end, value) for start, end, value in matches if value}
    if not _MOODS.isdisjoint(words):
        _apply_moods(words, matches, values, tone)
    if words[-1:] == ["?"] and words[words[0] in _BEFORE_QUESTIONS] in english.QUESTIONS:
        tone.supposed.update(range(len(words)))
    for start, (end, value) in sorted(values.items()):
        before = words[start - 1] if start else ""
        if start in tone.negated:
            # "Not bad" is faint praise, but "not good" is a full complaint.
            value = -min(value, 1.0) if value > 0 else 0.8
        elif before == "less":
            value *= -0.7
        elif before in english.BOOSTERS:
            value *= 1.3
        elif before in english.SOFTENERS:
            value *= 0.75
        if start in tone.supposed:
            value *= 0.25
        tone.cues.append(Cue(start - (before in english.BOOSTERS), end, value, start in tone.shaky))
    if "except" in words[:-1]:
        _add_exception(words.index("except"), tone.cues)
    return tone


def _add_exception(place: int, cues: list[Cue]) -> None:
    """In "all good except the fan", the fan gets the opposite of what came before."""
    if cues and all(cue.end <= place for cue in cues):
        cues.append(Cue(place, place + 2, -math.copysign(0.7, cues[-1].value)))


def _apply_moods(
    words: Sequence[str], matches: list[Match], values: dict[int, tuple[int, float]], tone: Tone
) -> None:
    idioms = {place for start, end, _ in matches if end - start > 1 for place in range(start, end)}
    for place, word in enumerate(words):
        if word not in _MOODS or place in idioms:
            continue
        if word == "too":
            after = words[place + 1] if place + 1 < len(words) else ","
            if after not in english.FUNCTION_WORDS or after == "much":
                end, value = values.pop(place + 1, (place + 2, 0))
                is_litotes = (
                    value > 0 and place in tone.negated and after.endswith(("ed", "y", "t"))
                )
                values[place] = (end, value if is_litotes else -1.0)
        elif word in english.WISHES:
            for covered in _reach(words, place, len(words), english.STOPS):
                values.pop(covered, None)
                tone.supposed.add(covered)
            values[place] = (place + 1, -1.0)
        elif word in english.SUPPOSITIONS:
            if _is_fact(words, place):
                continue
            tone.supposed.update(_reach(words, place, len(words), _SUPPOSITION_ENDS))
        else:
            is_noticed = not english.NOTICING.isdisjoint(words[place + 1 : place + 3])
            reach = _NOTICED_REACH if is_noticed else _NEGATION_REACH
            covered_places = _reach(words, place, reach, _NEGATION_ENDS)
            cued = [covered for covered in covered_places if covered in values]
            if cued:
                values.pop(place, None)
                last = (
                    cued[0]
                    if words[cued[0] + 1 : cued[0] + 2] not in (["or"], ["nor"])
                    else cued[-1]
                )
                covered_places = range(place + 1, values[last][0])
                if sum(each not in english.FUNCTION_WORDS for each in words[place:last]) > 1:
                    tone.shaky.add(last)
            elif _is_failure(words, place):
                values[place] = (place + 1, -0.6)
                tone.shaky.add(place)
            tone.negated.symmetric_difference_update(covered_places)


def _is_failure(words: Sequence[str], place: int) -> bool:
    """Whether a negation complains by itself: "it won't focus", but not "we didn't eat there"."""
    before = words[max(0, place - 2) : place]
    is_chosen = not english.PEOPLE.isdisjoint(before) and english.INABILITIES.isdisjoint(
        words[max(0, place - 1) : place + 1]
    )
    is_excess = "too" in words[place + 1 : place + 3]
    return words[place] in english.FAILURES and not (is_chosen or is_excess)


def _is_fact(words: Sequence[str], place: int) -> bool:
    """Unlike "it would be slow" and "those who need", "it would not start" supposes nothing."""
    if words[place] == "who":
        return place == 0 or words[place - 1] not in ("those", "people", "someone", "anyone")
    is_remark = not english.REACTIONS.isdisjoint(words[place - 1 : place])  # "my gripe would be"
    is_refusal = words[place + 1 : place + 2] in (["not"], ["never"])
    return words[place] == "would" and (is_remark or is_refusal)


def _reach(words: Sequence[str], place: int, most: int, ends: frozenset[str]) -> range:
    """The places after `place`, up to the first word that ends its influence."""
    limit = min(len(words), place + 1 + most)
    end = next((after for after in range(place + 1, limit) if words[after] in ends), limit)
    return range(place + 1, end)
