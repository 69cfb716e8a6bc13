"""Gathering the terms and remarks that are about one thing."""

from dataclasses import dataclass, field

from explain.opinions.discovery import english
from explain.opinions.discovery.english import NAME_SLOTS, QUALITIES
from explain.opinions.discovery.product import Product
from explain.opinions.discovery.reading import Remark
from explain.opinions.discovery.synonyms import group_terms
from explain.opinions.discovery.tally import Tally
from explain.opinions.discovery.terms import feature_terms

_ABSTRACT_ENDINGS = ("ness", "ity", "ency", "ancy")


@dataclass
class Topic:
    """One thing that reviewers judge."""

    quality: str  # its key, if it is a common quality
    terms: list[str] = field(default_factory=list)  # the most judged first
    remarks: list[Remark] = field(default_factory=list)  # that judge it without naming it
    descriptions: list[Remark] = field(default_factory=list)  # that are said of its terms
    judged_in: set[int] = field(default_factory=set)
    said_of_parts_in: set[int] = field(default_factory=set)


def find_topics(tally: Tally, product: Product) -> list[Topic]:
    """What the reviews judge, the most judged first."""
    topics = {key: Topic(key) for key in QUALITIES}
    named: dict[str, Topic] = {}
    for term, group in group_terms(feature_terms(tally, product), tally).items():
        named[term] = topic = topics.setdefault(group, Topic(""))
        topic.terms.append(term)
        if not english.is_vague(term):
            topic.judged_in |= tally.terms[term].judged_in
    # "Absorbent" judges "absorbency".
    abstract = {english.stem(t): named[t] for t in named if t.endswith(_ABSTRACT_ENDINGS)}
    for remark, reviews in tally.remarks.items():
        is_of_whole = not remark.target or product.is_named(remark.target)
        if part := named.get(remark.target):
            part.descriptions.append(remark)
        if remark.sense:
            _add_remark(topics[remark.sense.quality], remark, reviews, part, is_of_whole)
        elif is_of_whole and remark.sign and (own := abstract.get(english.stem(remark.words))):
            own.remarks.append(remark)
            own.judged_in |= reviews
    kept = (topic for topic in topics.values() if _stands_alone(topic, topics))
    return sorted(kept, key=lambda topic: -len(topic.judged_in))


def _add_remark(
    topic: Topic, remark: Remark, reviews: set[int], part: Topic | None, is_of_whole: bool
) -> None:
    """Said of the product, "comfortable" judges comfort; said of its strap, the strap."""
    if part:
        part.judged_in |= reviews
    if is_of_whole or part is topic or QUALITIES[topic.quality].throughout:
        if remark.sense and remark.sense.slot not in NAME_SLOTS:
            topic.remarks.append(remark)
            topic.judged_in |= reviews
    elif part:
        topic.said_of_parts_in |= reviews


def _stands_alone(topic: Topic, topics: dict[str, Topic]) -> bool:
    """Whether it is neither mostly a trait of parts, nor another word for a stronger quality."""
    rivals = QUALITIES[topic.quality].yields_to if topic.quality else {}
    is_outdone = any(
        len(topics[key].judged_in) > times * len(topic.judged_in) for key, times in rivals.items()
    )
    of_parts = topic.said_of_parts_in
    return not is_outdone and len(topic.judged_in - of_parts) > len(of_parts)
