"""Proposing a new kind of product's features: the things that its reviewers often judge."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from critiquing.domain import PRICE, Feature
from critiquing.domain.vocabulary import Vocabulary
from critiquing.types import InputError
from explain.opinions.engines.rules import english
from explain.opinions.engines.rules.cues import opinion_phrases
from explain.opinions.engines.rules.model import load_weights
from explain.opinions.engines.rules.phrases import plural
from explain.opinions.text import Plain, sentences, split_words

MOST_REVIEWS = 20_000  # more would not change which words are frequent
_FEWEST_JUDGEMENTS = 3
_CANDIDATES_PER_FEATURE = 8
_ALIKE = 0.5  # the cosine between two names' surroundings from which they are one feature
_FEWEST_NEIGHBOURS = 100  # with fewer, any two names can look alike
_MOST_WORDS = 10


class ProposedFeature(NamedTuple):
    key: str
    label: str
    words: tuple[str, ...]
    reviews: int  # how many judge it, under its commonest name

    @property
    def feature(self) -> Feature:
        vocabulary = Vocabulary(words=self.words)
        if self.key == PRICE:
            return Feature(label=self.label, direction="less", scale="log", vocabulary=vocabulary)
        return Feature(label=self.label, vocabulary=vocabulary)


class Discovery(NamedTuple):
    noun: str  # what reviewers call the product
    features: list[ProposedFeature]


class _Tally:
    """What the reviews say around each word and pair of words."""

    def __init__(self) -> None:
        self.phrases = opinion_phrases(load_weights().lexicon)
        self.judged: Counter[str] = Counter()
        self.uses: Counter[str] = Counter()
        self.after_the: Counter[str] = Counter()
        self.after_this: Counter[str] = Counter()
        self.names: Counter[str] = Counter()
        self.surroundings: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, review: str) -> None:
        text, judged = Plain(review).text, set()
        self.names.update(name.lower() for name in re.findall(r"(?<=[a-z] )[A-Z][a-z]+", text))
        for start, end in sentences(text):
            words = split_words(text[start:end])
            if english.is_foreign(words):
                continue
            cues = {p for s, e, value in self.phrases.find(words) if value for p in range(s, e)}
            self.uses.update(words)
            padded = ["^", "^", *words, ".", "."]
            for first, last in _noun_phrases(words, cues):
                term = " ".join(words[first:last])
                earlier, before, after = padded[first], padded[first + 1], padded[last + 2]
                self.after_the[term] += before == "the"
                self.after_this[term] += before == "this"
                self.surroundings[term].update(
                    [f"{earlier} {before} _", f"{before} _", f"_ {after}"]
                )
                if _is_judged(words, first, last, cues):
                    judged.add(term)
        self.judged.update(judged)

    def merge_plurals(self) -> None:
        for term in sorted(self.surroundings):
            many = plural(term)
            # A rare singular is more likely a slip, as "len" is for "lens".
            if many in self.surroundings and self._seen(term) > 0.05 * self._seen(many):
                for counts in (self.judged, self.after_the, self.uses):
                    counts[term] += counts.pop(many, 0)
                self.surroundings[term] += self.surroundings.pop(many)

    def _seen(self, term: str) -> float:
        return self.surroundings[term].total() / 3

    def is_product(self, term: str) -> bool:
        return self.after_this[term] > 0.25 * self.after_the[term]

    def is_feature(self, term: str) -> bool:
        words = term.split()
        return (
            self.judged[term] >= _FEWEST_JUDGEMENTS
            and self.after_the[term] >= 0.05 * self._seen(term)
            and term not in english.GENERALITIES
            and (words[-1] not in english.GENERALITIES or words[-1] in english.ASPECTS)
            and not any(self.names[word] > 0.4 * self.uses[word] for word in words)
            and not any(
                self.is_product(word) for word in words if word not in (PRICE, *english.ASPECTS)
            )
        )


def discover(texts: Iterable[str], *, count: int = 12) -> Discovery:
    """The `count` features that most reviews judge, each with the words that are used for it."""
    tally = _Tally()
    for text in dict.fromkeys(islice(texts, MOST_REVIEWS)):
        tally.add(text)
    tally.merge_plurals()
    ranked = sorted(tally.judged, key=lambda term: (-tally.judged[term], term))
    terms = list(islice(filter(tally.is_feature, ranked), count * _CANDIDATES_PER_FEATURE))
    groups = sorted(_group(terms, tally), key=lambda group: -sum(tally.judged[t] for t in group))
    features = []
    for group in groups:
        label = next((term for term in group if term in english.COMMON_FEATURES), group[0])
        if re.fullmatch("[a-z_]{1,40}", key := label.replace(" ", "_")):
            words = tuple(group[:_MOST_WORDS])
            features.append(ProposedFeature(key, label, words, tally.judged[group[0]]))
    nouns = (term for term, uses in tally.after_this.most_common() if uses >= _FEWEST_JUDGEMENTS)
    noun = next((t for t in nouns if t not in english.GENERALITIES | {PRICE}), "product")
    return Discovery(noun, features[:count])


def draft_domain(discovery: Discovery, name: str | None = None) -> str:
    """A domain file for someone to edit."""
    import tomli_w

    if not discovery.features:
        raise InputError(
            f"No feature is judged in {_FEWEST_JUDGEMENTS} or more of these reviews. "
            "Discovery needs some dozens of reviews in English."
        )
    parts = [
        "# Delete what is no feature, and move words that belong together into one list.\n"
        '# A feature that also has a value needs a direction, such as "more" or "less".\n'
        + tomli_w.dumps({"name": name or plural(discovery.noun), "noun": discovery.noun})
    ]
    for proposed in discovery.features:
        table = {"features": {proposed.key: proposed.feature.model_dump(exclude_defaults=True)}}
        parts.append(f"# Judged in {proposed.reviews} reviews\n{tomli_w.dumps(table)}")
    return "\n".join(parts)


def _noun_phrases(words: Sequence[str], cues: set[int]) -> Iterator[tuple[int, int]]:
    """Runs of one or two words between function words and opinion words."""
    start = 0
    for place, word in enumerate([*words, ","]):
        is_content = word.isalpha() and len(word) > 2 and word not in english.FUNCTION_WORDS
        if not is_content or place in cues:
            if 0 < place - start <= 2:
                yield start, place
            start = place + 1


def _is_judged(words: Sequence[str], start: int, end: int, cues: set[int]) -> bool:
    """Whether these words fit "great X" or "X is very poor"."""
    if end == len(words) or words[end] not in english.COPULAS:
        return start - 1 in cues and (start < 2 or words[start - 2] not in ("i", "to", "it"))
    after = next((p for p in range(end + 1, len(words)) if words[p] not in english.DEGREES), 0)
    return after in cues


def _group(terms: list[str], tally: _Tally) -> list[list[str]]:
    """Join the terms that share a word, and then the groups that are spoken of alike."""
    singles = {term for term in terms if " " not in term}
    by_stem: dict[str, list[str]] = {}
    for term in terms:
        first, last = term.split()[0], term.split()[-1]
        stem = first if first in singles or last in english.ASPECTS else last
        stem = stem if stem in singles or stem == first else term
        by_stem.setdefault(english.SYNONYMS.get(stem, stem), []).append(term)
    vectors = _vectors(by_stem, tally)
    groups: dict[str, list[str]] = {}
    for stem, members in by_stem.items():
        likeness = {other: _cosine(vectors[stem], vectors[other]) for other in groups}
        nearest = max(likeness, key=likeness.__getitem__, default="")
        groups.setdefault(nearest if likeness.get(nearest, 0) >= _ALIKE else stem, []).extend(
            members
        )
    return [sorted(group, key=terms.index) for group in groups.values()]


def _vectors(groups: dict[str, list[str]], tally: _Tally) -> dict[str, dict[str, float]]:
    """How much likelier each neighbour is beside a group than beside any, at unit length."""
    around = {
        stem: sum((tally.surroundings[term] for term in terms), Counter[str]())
        for stem, terms in groups.items()
    }
    everywhere = sum(around.values(), Counter[str]())
    vectors = {}
    for stem, seen in around.items():
        share = seen.total() / everywhere.total()
        lifts = {
            neighbour: math.sqrt(times) * math.log(times / (share * everywhere[neighbour]))
            for neighbour, times in seen.items()
            if share * everywhere[neighbour] < times < everywhere[neighbour]
        }
        if len(lifts) < _FEWEST_NEIGHBOURS:
            lifts = {}
        length = math.hypot(*lifts.values())
        vectors[stem] = {neighbour: lift / length for neighbour, lift in lifts.items()}
    return vectors


def _cosine(one: dict[str, float], other: dict[str, float]) -> float:
    return sum(value * other.get(neighbour, 0.0) for neighbour, value in one.items())
