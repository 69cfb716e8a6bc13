"""What the network learns from: labelled terms, the teacher's verdicts, and sentences joined."""

import random
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from critiquing.domain import Domain, Feature, load_domain
from explain.opinions.engines.rules.engine import DefaultEngine
from explain.opinions.engines.rules.english import COMMON_FEATURES
from explain.opinions.engines.rules.mentions import Kind, Mentions
from explain.opinions.engines.rules.models.linear import Weights
from explain.opinions.engines.rules.models.network import Context
from explain.opinions.text import split_words, word_spans
from scripts.opinion_models.examples import Example

Verdicts = list[tuple[Example, list[list[float]]]]  # for each term: against, neither, for

WRITTEN_COPIES = 4
JOINED_SENTENCES = 9000
LISTED_SENTENCES = 9000
_ALIKE = (", ", " and ", ", and ", " ", " - ", "; ", ", plus ")
_UNLIKE = (" but ", ", but ", ", although ", ", however ", ", ", " though ", " and ", " ")


class Lesson(NamedTuple):
    context: Context
    chances: list[float]  # against, neither, for
    is_noun: bool  # and so could be any other


def domains(general: Domain) -> list[Domain]:
    """Vocabularies to read the examples with, so that the network meets every kind of mention."""
    common = {key: Feature(label=key.replace("_", " ")) for key in COMMON_FEATURES}
    return [general.model_copy(update={"features": common}), load_domain("cameras")]


def questions(examples: list[Example], general: Domain) -> list[Example]:
    """Sentences for the teacher, in which all that a vocabulary finds is a term."""
    finders = [Mentions(domain) for domain in domains(general)]
    listed = [e for e in examples if e.source == "pros_cons" and _is_prose(e.text)]
    reviews = [e for e in examples if e.source not in ("pros_cons", "written")]
    asked = []
    for example in reviews + random.Random(0).sample(listed, LISTED_SENTENCES):
        words, spans = split_words(example.text), word_spans(example.text)
        terms = {
            spans[mention.end - 1][1]: (spans[mention.start][0], 0)
            for finder in finders
            for mention in finder.find(words)
            if mention.kind < Kind.PRODUCT
        }
        terms |= {end: (start, sign) for start, end, sign in example.terms}
        if terms and len(words) <= 50:
            found = [(start, end, sign) for end, (start, sign) in terms.items()]
            asked.append(example._replace(terms=found))
    return asked


def lessons(
    examples: list[Example], verdicts: Verdicts, general: Domain, weights: Weights
) -> list[Lesson]:
    rng = random.Random(0)
    engines = [DefaultEngine(domain, weights) for domain in (general, *domains(general))]
    written = [
        (example, [[float(sign == side) for side in (-1, 0, 1)] for *_, sign in example.terms])
        for example in examples
        if example.source == "written"
    ]
    taught = [(example, list(_corrected(example, each))) for example, each in verdicts]
    short = [pair for pair in written * 6 + taught if len(pair[0].text) < 70]
    joined = [_join(rng.sample(short, 2), rng) for _ in range(JOINED_SENTENCES)]
    return [
        Lesson(
            rng.choice(engines).term_case(example.text, start, end).context,
            chances,
            example.text[start:end].lower() not in weights.lexicon and end - start < 13,
        )
        for example, each in written * WRITTEN_COPIES + taught + joined
        for (start, end, _), chances in zip(example.terms, each, strict=True)
    ]


def _is_prose(text: str) -> bool:
    return len(re.findall(r"\w+", text)) >= 3 * (1 + text.count(","))


def _corrected(example: Example, verdicts: Iterable[list[float]]) -> Iterator[list[float]]:
    """People's labels make their side likelier, but do not overrule a teacher that is sure."""
    for (*_, sign), chances in zip(example.terms, verdicts, strict=True):
        if sign:
            chances = [
                chance * (4 if side == sign else 1) for side, chance in enumerate(chances, -1)
            ]
        elif example.source == "pros_cons":
            factors = {example.sign: 2, 0: 1}
            chances = [chance * factors.get(side, 0.1) for side, chance in enumerate(chances, -1)]
        yield [chance / sum(chances) for chance in chances]


def _join(pair: Verdicts, rng: random.Random) -> tuple[Example, list[list[float]]]:
    """Two sentences as one, which teaches what is said of which term."""
    (first, ours), (second, theirs) = pair
    lead = first.text.rstrip(" .!") + rng.choice(_ALIKE if first.sign == second.sign else _UNLIKE)
    moved = [(start + len(lead), end + len(lead), sign) for start, end, sign in second.terms]
    return Example(lead + second.text, first.terms + moved, None, "joined"), ours + theirs
