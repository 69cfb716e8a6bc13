"""From reviews to the features worth proposing."""

import math
import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from critiquing.domain import PRICE, Feature
from critiquing.domain.vocabulary import Talk, Vocabulary
from explain.opinions.discovery import english
from explain.opinions.discovery.product import find_product
from explain.opinions.discovery.tally import Tally
from explain.opinions.discovery.topics import Topic, find_topics
from explain.opinions.discovery.vocabulary import label_of, plain_words, vocabulary_of
from explain.opinions.text import split_words

MOST_REVIEWS = 20_000
FEWEST_JUDGEMENTS = 3
_MOST_CHARACTERS = 2_500_000  # more would not change which words are frequent
_LONGEST_REVIEW = 10_000
_LEAST_SHARE = 0.04  # of the reviews that judge the most judged feature
_MOST_OTHER_TOPICS = 20


class ProposedFeature(NamedTuple):
    key: str
    label: str
    words: tuple[str, ...]  # its names, and the adjectives and verbs that judge it
    reviews: int  # how many of those read judge it
    vocabulary: Vocabulary

    @property
    def feature(self) -> Feature:
        vocabulary = self.vocabulary
        if self.key == PRICE:
            return Feature(label=self.label, direction="less", scale="log", vocabulary=vocabulary)
        return Feature(label=self.label, vocabulary=vocabulary)

    def is_called(self, name: str) -> bool:
        """Whether a name from elsewhere, such as a column's "Battery capacity", is for this."""
        words = [w for w in split_words(name.partition("(")[0]) if w not in ("free", "included")]
        for term in (" ".join(words), english.without_aspect(" ".join(words))):
            if sense := english.sense_of(term):
                return sense.quality == self.key
            if term == self.label or english.singular(term) == self.words[0]:
                return True
        return False


class Discovery(NamedTuple):
    noun: str  # what reviewers call the product
    features: list[ProposedFeature]
    talk: Talk


def discover(texts: Iterable[str], *, count: int = 12) -> Discovery:
    """The `count` features that most reviews judge, each with the words that are used for it."""
    tally = Tally(_sample(texts))
    product = find_product(tally)
    topics = [t for t in find_topics(tally, product) if len(t.judged_in) >= FEWEST_JUDGEMENTS]
    chosen: dict[str, Topic] = {}
    for topic in topics:
        key = topic.quality or label_of(topic, tally).replace(" ", "_")
        is_common = len(topic.judged_in) >= _LEAST_SHARE * len(topics[0].judged_in)
        if is_common and len(chosen) < count and re.fullmatch("[a-z][a-z_]{0,39}", key):
            chosen.setdefault(key, topic)
    features = []
    for key, topic in chosen.items():
        label, vocabulary = label_of(topic, tally), vocabulary_of(key, topic, tally, chosen)
        words = plain_words(vocabulary.words, topic, tally, chosen)
        features.append(ProposedFeature(key, label, words, len(topic.judged_in), vocabulary))
    others = [t.terms[0] for t in topics if t not in chosen.values() and not t.quality]
    talk = Talk(words=product.other_names, topics=tuple(others[:_MOST_OTHER_TOPICS]))
    return Discovery(product.noun, features, talk)


def _sample(texts: Iterable[str]) -> list[str]:
    """The first distinct reviews, thinned evenly if they are long."""
    reviews = list(dict.fromkeys(text[:_LONGEST_REVIEW] for text in islice(texts, MOST_REVIEWS)))
    return reviews[:: math.ceil(sum(map(len, reviews)) / _MOST_CHARACTERS) or 1]
