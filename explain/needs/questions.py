"""Asking the reviews: what a question is about, and what each review's sentences say of it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from critiquing.cache import cached
from critiquing.products import Products
from critiquing.reviews import NEUTRAL
from explain.needs import english
from explain.needs.index import ReviewIndex
from explain.needs.lexicon import Sense, lexicon_of
from explain.needs.others import OtherProducts
from explain.needs.text import Text, checked, words_of
from explain.needs.things import Thing, find_products, find_things
from explain.needs.topics import is_topic, phrases_of, topic_key, topic_label
from explain.opinions import Engine, Opinion, load_engine
from explain.opinions.engines.rules import common
from explain.opinions.text import Plain, brevity, sentences, split_words
from explain.snapshot import Snapshot

FAINT = 0.35  # of a point
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")


class Subject(NamedTuple):
    """What a question asks about."""

    key: str  # a feature's or a topic's
    label: str
    is_use: bool = False  # an owner who speaks of it at all, and is content, speaks for it


def subject_of(snapshot: Snapshot, question: str) -> Subject | None:
    """The most particular thing that it names: "autofocus" in "is the autofocus fast?"."""
    snapshot = snapshot.plain
    lexicon, domain = lexicon_of(snapshot), snapshot.products.domain
    text = Text([lexicon.spelled(word) for word in words_of(checked(question))])
    list(find_products(text, lexicon))
    things = [
        thing
        for thing in find_things(text, lexicon, _descriptions(text))
        if thing.kind == "feature" or (thing.kind == "topic" and is_topic(topic_key(thing.name)))
    ]

    def vagueness(thing: Thing) -> tuple[int, float]:
        if thing.kind == "feature":
            is_quality = thing.key in common.found_anywhere(domain)
            if thing.sense in (Sense.PRAISE, Sense.COMPLAINT, Sense.HINT):
                return 1 if is_quality else 3, 0
            return 2, 0
        reviews = len(snapshot.index.mentions([thing.name]).reviews)
        if english.is_adjective(thing.name):
            return 4, reviews
        return 0, reviews

    if not (thing := min(things, key=vagueness, default=None)):
        return None
    if thing.kind == "feature":
        return Subject(thing.key, domain.features[thing.key].label)
    follows_for = "for" in text.words[max(0, thing.start - 2) : thing.start]
    key = topic_key(thing.name)
    return Subject(key, topic_label(key), follows_for or bool(lexicon.use(thing.name.split())))


def _descriptions(text: Text) -> set[int]:
    """The places of words that only say how a thing is: "slow focus", "is the focus slow?"."""
    describing = {
        p for p in text.left() if english.is_adjective(text[p]) or english.is_adverb(text[p])
    }
    named = set(text.left()) - describing
    # Before a thing, an adjective that takes no side can be part of its name: "wide angle".
    return {p for p in describing if p - 1 in named or (p + 1 in named and english.tone(text[p]))}


def find_sentences(
    snapshot: Snapshot, key: str, row: int, texts: Sequence[str]
) -> list[list[Opinion]]:
    """In each of a product's reviews, its sentences on a topic, as the opinion engine judges them.

    Those about other products are given only where there are no others, with no certainty.
    """
    index, phrases = snapshot.plain.index, phrases_of(snapshot.products.domain, key)
    plains = [Plain(text) for text in texts]
    spans = [(at, *span) for at, plain in enumerate(plains) for span in sentences(plain.text)]
    written = [plains[at].text[start:end] for at, start, end in spans]
    within = ReviewIndex.of_sentences(written, index.stem)
    # The index ends sentences by a simpler rule, so a review may have a pair in two of them.
    words = [word for phrase in phrases for each in index.spellings(phrase) for word in each]
    stems = {index.stem(word) for word in words if word not in english.FUNCTION_WORDS}
    speaking: list[int] = []  # places among the sentences
    for wanted in (phrases, words):
        waiting = set(range(len(texts))) - {spans[place][0] for place in speaking}
        places = within.mentions(wanted).reviews.tolist() if waiting else []
        speaking += [place for place in places if spans[place][0] in waiting]
    terms = [(written[place], *_marked(written[place], stems, index)) for place in speaking]
    judged = _engine(snapshot.plain.products).judge_terms(terms)
    found: dict[int, list[Opinion]] = defaultdict(list)
    astray: dict[int, list[Opinion]] = defaultdict(list)
    for place, (sentence, first, last), judgement in zip(speaking, terms, judged, strict=True):
        at, start, end = spans[place]
        # The engine leans one way on any term that it is given, so a faint leaning is none.
        score = judgement.score if abs(judgement.score - NEUTRAL) >= FAINT else NEUTRAL
        cuts = start, end, start + first, start + last
        clarity = brevity(len(sentence.split())) * abs(score - NEUTRAL) / 2
        of_others = _other_products(snapshot.plain).places(row, sentence)
        is_own = len(split_words(sentence[:first])) not in of_others
        (found if is_own else astray)[at].append(
            plains[at].opinion(key, score, cuts, clarity, float(is_own))
        )
    return [
        found[at] or astray[at] or [Opinion(key, NEUTRAL, 0, len(text), 0, 0, 0)]
        for at, text in enumerate(texts)
    ]


def is_astray(found: Sequence[Opinion]) -> bool:
    """Whether all that a review says on a topic is about other products."""
    return not any(opinion.certainty for opinion in found)


@cached()
def _other_products(snapshot: Snapshot) -> OtherProducts:
    return OtherProducts(snapshot.products, snapshot.wording.names)


def side_taken(snapshot: Snapshot, found: Sequence[Opinion], stars: float) -> int:
    """1 is for, -1 against, and 0 neither. Where its sentences disagree, the stars decide."""
    score = _engine(snapshot.plain.products).merge(found, None if np.isnan(stars) else stars)
    return int(np.sign(score - NEUTRAL))


def _marked(sentence: str, stems: set[str], index: ReviewIndex) -> tuple[int, int]:
    """The longest run of the topic's words."""
    runs: list[list[re.Match[str]]] = [[]]
    for word in _WORD.finditer(sentence):
        if index.stem("".join(words_of(word[0]))) in stems:
            runs[-1].append(word)
        elif runs[-1]:
            runs.append([])
    run = max(runs, key=len)
    return (run[0].start(), run[-1].end()) if run else (0, len(sentence))


@cached()
def _engine(products: Products) -> Engine:
    return load_engine("default", products.domain)
