"""How plainly a sentence ties an opinion to a feature, which decides whether it is quoted.

Scores may rest on a guess, because many are averaged. A quotation stands alone, so it has to
fit one of a few patterns that leave little room for another reading.
"""

import re
from collections.abc import Sequence

from explain.opinions.engines.rules import english
from explain.opinions.engines.rules.cues import Cue
from explain.opinions.engines.rules.mentions import SUBJECTS, Kind, Mention
from explain.opinions.text import brevity

_PROPER_NAME = re.compile(
    r"(?<=[\w,] )[A-Z][a-z]+\b|\b[A-Za-z]+-?\d+\w*|\d[A-Z]\b|[a-z][A-Z][a-z]+"
)
_CUT_SHORT = re.compile(r"\w(?:\.\.\.|…)$")
_TIES = english.COPULAS | english.DEGREES | english.NEGATIONS | english.TIES


def tied_cues(
    words: Sequence[str], mention: Mention, mentions: list[Mention], cues: list[Cue]
) -> list[Cue]:
    """The cues that are plainly said of a mention: "great zoom", "the zoom on it is great"."""
    products = {p for m in mentions if m.kind is Kind.PRODUCT for p in range(m.start, m.end)}
    return [cue for cue in cues if _is_tied(words, mention, cue, products)]


def _is_tied(words: Sequence[str], mention: Mention, cue: Cue, products: set[int]) -> bool:
    if cue.start < mention.end and mention.start < cue.end:
        return True
    if cue.end <= mention.start:
        between = [words[p] for p in range(cue.end, mention.start) if p not in products]
        if not english.REACTIONS.isdisjoint(words[cue.start : cue.end]):
            between = [word for word in between if word not in english.REACTION_TIES]
        is_adjacent = all(word[0].isdigit() or word in english.SIZES for word in between)
        return is_adjacent and _ends_phrase(words, mention.end, products)
    start = mention.start
    while start and (words[start - 1] in english.DETERMINERS or words[start - 1][0].isdigit()):
        start -= 1
    return (
        all(words[p] in _TIES or p in products for p in range(mention.end, cue.start))
        and (start == 0 or words[start - 1] not in english.PREPOSITIONS)
        and (mention.end < cue.start or _ends_phrase(words, cue.end, products))
    )


def cues_of_others(
    words: Sequence[str], mention: Mention, mentions: list[Mention], cues: list[Cue]
) -> list[Cue]:
    """The cues that other things have taken, if this one has its own: "zoom good screen bad"."""
    subjects = [other for other in mentions if other.kind in SUBJECTS]
    if len(cues) < 2 or len(subjects) < 2:
        return []
    owners: dict[Cue, Mention] = {}
    for cue in cues:
        before = [m for m in subjects if m.end <= cue.start][-1:]
        after = [m for m in subjects if m.start == cue.end]
        free = [m for m in before if _TIES.issuperset(words[m.end : cue.start])]
        if after and set(free) <= set(owners.values()):
            owners[cue] = after[0]
        elif free:
            owners[cue] = free[0]
    if mention not in owners.values():
        return []
    return [cue for cue, owner in owners.items() if owner != mention]


def _ends_phrase(words: Sequence[str], end: int, products: set[int]) -> bool:
    return end == len(words) or words[end] in english.FUNCTION_WORDS or end in products


def clarity(
    text: str, words: Sequence[str], mention: Mention, mentions: list[Mention], cues: list[Cue]
) -> float:
    """From 0 to 1: how surely a sentence is the reviewer's own word on this product's feature."""
    spans = [(m.start, m.end) for m in mentions] + [(cue.start, cue.end) for cue in cues]
    known = {word for start, end in spans for word in words[start:end]}
    is_general = any(
        m.kind is Kind.PRODUCT and words[m.end - 1].endswith("s") and words[m.start - 1] != "these"
        for m in mentions
    )
    if is_general or not english.DOUBTS.isdisjoint(set(words) - known):
        return 0.0
    known |= english.FUNCTION_WORDS.intersection(words)
    value = brevity(len(words))
    if len(words) > 8 and _CUT_SHORT.search(text):
        value *= 0.4
    # A name may be another product's, and the engine is not told which this one is.
    if not known.issuperset(name.lower() for name in _PROPER_NAME.findall(text)):
        value *= 0.45
    # "The webcam picture" and "the tutorial video" are other things than the feature.
    if any(m.end == mention.start and m.kind is Kind.TOPIC for m in mentions):
        value *= 0.45
    elif (
        mention.start
        and words[mention.start - 1].isalpha()
        and words[mention.start - 1] not in known
    ):
        value *= 0.7
    return value


def directness(words: Sequence[str], mention: Mention, cue: Cue) -> float:
    """From 0 to 1: how little room a mention and the cue tied to it leave for another reading."""
    before = words[mention.start - 1] if mention.start else ""
    after = words[mention.end] if mention.end < len(words) else ""
    is_named = mention.kind is Kind.NAME
    runs_on = (
        (after in ("a", "an", "the") and not is_named)  # "hard to use the strap"
        or (after in english.COPULAS and cue.end <= mention.start)  # "the best shots are taken"
        or (before in ("a", "an") and cue.start >= mention.end)  # "to take a photo - slow"
    )
    is_lone_hint = not is_named and mention.end - mention.start == 1
    return min(1.0, abs(cue.value)) ** 1.5 * (0.45 if runs_on else 0.85 if is_lone_hint else 1)
