"""How plainly a sentence ties an opinion to a feature, which decides how early it is shown."""

import re
from collections.abc import Sequence

from explain.opinions.engines.rules import english
from explain.opinions.engines.rules.cues import Cue
from explain.opinions.engines.rules.mentions import Kind, Mention
from explain.opinions.text import brevity

_PROPER_NAME = re.compile(
    r"(?<=[\w,] )[A-Z][a-z]+\b|\b[A-Za-z]+-?\d+\w*|\d[A-Z]\b|[a-z][A-Z][a-z]+"
)
_CUT_SHORT = re.compile(r"\w(?:\.\.\.|…)$")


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
    # A name may be that of a product that the catalog does not have.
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
