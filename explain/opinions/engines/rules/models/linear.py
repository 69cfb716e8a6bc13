"""The default engine's linear models: which side a mention takes, and whether it takes one."""

import json
import math
from collections.abc import Iterator, Sequence
from functools import cache
from operator import mul
from typing import NamedTuple

from explain.opinions.engines.rules import english
from explain.opinions.engines.rules.cues import Cue, Tone
from explain.opinions.engines.rules.english import DATA

WEIGHTS = DATA / "weights.json"

# How a stretch of the sentence stands to a mention.
OWN, JOINED, TAKEN, CONTRASTED, FAR = range(5)
_LISTING = frozenset([",", "and", "or", ":", ")"])
_DIVIDERS = english.PAUSES - {"and"}
_FADE = 0.9  # per word between a cue and the mention


class Weights(NamedTuple):
    lexicon: dict[str, float]
    grams: dict[str, float]
    side: list[float]
    sided: list[float]


class Evidence(NamedTuple):
    """What a sentence holds for one mention: each model's inputs, and the cues that lead."""

    side: list[float]
    sided: list[float]
    cues: list[Cue]
    zone: int
    afterthoughts: list[Cue]  # later in the sentence, and said of nothing else
    is_listed: bool


@cache
def load_weights() -> Weights:
    stored = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    return Weights(*(stored[name] for name in Weights._fields))


def grams(words: Sequence[str], negated: set[int]) -> Iterator[tuple[str, str]]:
    """Each word, marked if it is negated, and its pair with the word before."""
    before = "^"
    for place, word in enumerate(words):
        yield f"!{word}" if place in negated else word, f"{before} {word}"
        before = word


def gather(
    words: Sequence[str],
    span: tuple[int, int],
    tone: Tone,
    tied: float,
    leanings: Sequence[float],
    others: set[int],
    is_subject: bool,
) -> Evidence:
    """Weigh each cue, and each word's learned leaning, by where it stands from the mention.

    `tied` is the sum of the cues that grammar ties to it.
    `others` holds the places of the other things that the sentence speaks of.
    """
    start, end = span
    zones = _zones(words, start, end, others)
    cued, learned = [0.0] * 5, [0.0] * 5
    by_zone: list[list[Cue]] = [[], [], [], [], []]
    strongest = shared = 0.0
    for cue in tone.cues:
        zone = zones[cue.end - 1]
        value = cue.value * _FADE ** max(0, start - cue.end, cue.start - end)
        cued[zone] += value
        by_zone[zone].append(cue)
        if zone == OWN:
            strongest = max(strongest, abs(value))
        elif zone <= TAKEN:
            shared += cue.value + value
    for place, leaning in enumerate(leanings):
        if leaning:
            learned[zones[place]] += leaning * _FADE ** (max(0, start - place, place - end) / 2)
    cued = [math.tanh(value) for value in cued]
    learned = [math.tanh(value / 3) for value in learned]
    open_to_context = 1 - min(1.0, strongest)
    side = [1.0, math.tanh(tied), cued[OWN], learned[OWN]]
    side += [value * open_to_context for value in cued[1:] + learned[1:]]
    side += [cued[JOINED] + cued[TAKEN], learned[JOINED] + learned[TAKEN]]
    # A name that stands alone is an item in a list, and shares the list's verdict.
    listed = math.tanh(shared) if _stands_alone(words, start, end) else 0.0
    overall = math.tanh(sum(leanings) / 4)
    side += [listed, overall, overall * open_to_context]
    sided = [
        1.0,
        min(abs(tied), 1.0),
        min(strongest, 1.5),
        float(_is_object(words, start)),
        abs(learned[OWN]),
        abs(cued[JOINED]) * open_to_context,
        abs(cued[TAKEN]) * open_to_context,
        abs(listed) * open_to_context,
        abs(overall) * open_to_context,
        float(start in tone.supposed),
        float(start in tone.negated),
        math.log(len(words)),
        float(words[end] in english.COPULAS) if end < len(words) else 0.0,
        float(not english.LINKS.isdisjoint(words[max(0, start - 2) : start])),
    ]
    zone = next((zone for zone in range(5) if by_zone[zone]), FAR)
    after = words[end] if end < len(words) else ","
    is_cued = any(cue.start <= end < cue.end for cue in tone.cues)
    untied = 1 - min(abs(tied), 1.0)
    sided += [
        is_subject * untied,
        is_subject * untied * min(strongest, 1.0),
        untied * (start > 0 and words[start - 1] in english.BEFORE_VERBS),
        untied * (after not in english.FUNCTION_WORDS and not is_cued),  # "the battery door"
        float(bool(by_zone[zone]) and all(cue.shaky for cue in by_zone[zone])),
        untied * (len({cue.value > 0 for cue in by_zone[zone]}) > 1),
    ]
    later = [cue for cue in by_zone[JOINED] + by_zone[CONTRASTED] if cue.start >= end]
    return Evidence(side, sided, by_zone[zone], zone, later, bool(listed))


def _zones(words: Sequence[str], start: int, end: int, others: set[int]) -> list[int]:
    zones = [OWN] * len(words)
    for places in (range(start - 1, -1, -1), range(end, len(words))):
        zone, crossed = OWN, False
        stretch: list[int] = []
        for place in places:
            word = words[place]
            if word in english.CONTRASTS and (word != "however" or place not in (end, end + 1)):
                zone, crossed, stretch = CONTRASTED, True, []
            elif word in english.PAUSES and not _continues(words, place, start, end):
                zone, stretch = (zone if crossed else JOINED), []
            elif zone in (JOINED, CONTRASTED) and place in others:
                zone = FAR if crossed else TAKEN
                for earlier in stretch:
                    zones[earlier] = zone
            zones[place] = zone
            stretch.append(place)
    return zones


def _is_object(words: Sequence[str], start: int) -> bool:
    """Whether someone does something to it, as in "I took out the card"."""
    return not {"i", "we", "you", "to"}.isdisjoint(words[max(0, start - 4) : start])


def _stands_alone(words: Sequence[str], start: int, end: int) -> bool:
    while start and words[start - 1] in english.DETERMINERS:
        start -= 1
    is_opened = start == 0 or words[start - 1] in _LISTING
    return is_opened and (end == len(words) or words[end] in _LISTING)


def _continues(words: Sequence[str], place: int, start: int, end: int) -> bool:
    """Whether a word that can divide clauses does not do so here: "is so good", "happy with"."""
    word = words[place]
    if word in (":", "-", "which"):
        return place == end or (word == ":" and place == start - 1)
    if word in ("so", "as", "also"):
        return place > 0 and words[place - 1] not in _DIVIDERS
    return word == "with" and words[place + 1 : place + 2] not in (["a"], ["an"])


def odds(weights: Weights, evidence: Evidence) -> tuple[float, float]:
    """The log odds that a mention is favourable if it takes a side, and that it does."""
    lean = sum(map(mul, weights.side, evidence.side))
    return lean, sum(map(mul, weights.sided, [*evidence.sided, abs(lean)]))
