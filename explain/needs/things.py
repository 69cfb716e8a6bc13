"""The things that a text names: products, choices, features and topics."""

from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from critiquing.domain import PRICE
from critiquing.domain.patterns import compiled
from critiquing.preferences import Bound
from explain.needs import english
from explain.needs.lexicon import Lexicon, Meaning, Sense
from explain.needs.text import Text
from explain.needs.topics import is_topic, topic_key

COMMON_HINT = 0.15  # of reviews; "photos" is in so many that it names no need
FEWEST_PAIRED, PAIRED_SHARE = 8, 0.1  # of the reviews that have a pair's rarer word
GENERIC = 0.02  # of reviews; a rarer name for the product, such as "netbook", asks for something
RAVING = 1.2


class Thing(NamedTuple):
    """What some of a text's words name."""

    start: int
    end: int
    kind: Literal["product", "range", "choice", "feature", "topic", "limit", "unknown"]
    key: str = ""  # of a feature, a choice too; or of the feature that a topic hints at
    name: str = ""  # a choice's value, or a topic's words
    sense: Sense | None = None
    rows: tuple[int, ...] = ()  # of products, the most reviewed first


def find_tiers(text: Text, lexicon: Lexicon) -> Iterator[Bound]:
    """Names that stand for a number, as "i5" does, each as the least that will do."""
    for key in lexicon.spreads:
        feature = lexicon.domain.features[key]
        tiers, matcher = feature.reading.tiers, partial(compiled, owner=feature.label)
        any_tier = matcher(*(tier.pattern for tier in tiers))
        for start, end, words in text.runs(2) if tiers else ():
            if any_tier.fullmatch(written := " ".join(words)):
                value = next(t.value for t in tiers if matcher(t.pattern).search(written))
                is_refused = text[start - 1] in english.NEGATIONS
                text.take(start - (is_refused or text[start - 1] == "core"), end)
                yield Bound(feature=key, low=value + is_refused * feature.step)


def find_products(text: Text, lexicon: Lexicon) -> Iterator[Thing]:
    """A model by its code, with the other words of its name that stand beside it."""
    makers = lexicon.makers
    for start, end, words in text.runs(3):
        rows = lexicon.codes.get("".join(words))
        if not rows or words[0] in english.FILLERS or words[-1] in english.FILLERS:
            continue
        for step in (-1, 1):
            while (word := text[start - 1 if step < 0 else end]) and word not in english.FILLERS:
                if not (named := [row for row in rows if lexicon.is_in_name(word, row)]):
                    break
                rows, start, end = named, start - (step < 0), end + (step > 0)
        if len(set(makers[rows])) == 1:
            text.take(start, end)
            yield Thing(start, end, "product", rows=_by_reviews(lexicon, rows))


def find_things(text: Text, lexicon: Lexicon, cues: set[int]) -> list[Thing]:
    """All else, in order. `cues` are the places of the words that only set a mood."""
    phrases = {start: (end, meaning) for start, end, meaning in text.find(lexicon.phrases)}
    found = list(_choices(text, lexicon, phrases))
    phrases = {start: (end, meaning) for start, end, meaning in text.find(lexicon.phrases)}
    inside = {place for start, (end, _) in phrases.items() for place in range(start + 1, end)}
    # The words that can be part of a topic of two.
    plain = {
        place for place in text.left() if place not in cues | inside and not text[place].isdigit()
    }
    plain -= {
        s
        for s, (e, m) in phrases.items()
        if e > s + 1 or m.sense in (Sense.NAME, Sense.PRODUCT, Sense.BETTER)
    }
    uses = {start: end for start, end, words in text.runs(3) if words[1:] and lexicon.use(words)}
    for start in range(len(text)):
        end, meaning = phrases.get(start, (start + 1, None))
        if not text[start]:
            continue
        if (use_end := uses.get(start, 0)) > end:
            found.append(Thing(start, use_end, "topic", name=" ".join(text.words[start:use_end])))
            text.take(start, use_end)
            continue
        if not meaning and start not in plain:
            continue
        if {start, start + 1} <= plain and _is_pair(lexicon, text[start], text[start + 1]):
            hinted = phrases.get(start + 1, (0, Meaning(Sense.OTHER)))[1]
            end, meaning = start + 2, hinted if hinted.sense is Sense.HINT else None
        if thing := _thing(text, lexicon, start, end, meaning):
            found.append(thing)
        text.take(start, end)
    starts = {thing.start for thing in found}
    found = [
        t
        for t in found
        if not (t.end in starts and t.kind == "topic" and _is_modifier(t.name, lexicon))
    ]
    return sorted(found, key=lambda thing: thing.start)


def _is_modifier(word: str, lexicon: Lexicon) -> bool:
    """Before another thing, "fast" and "long" only say how that is wanted."""
    return english.is_adjective(word) and not lexicon.use([word])


def _choices(
    text: Text, lexicon: Lexicon, phrases: dict[int, tuple[int, Meaning]]
) -> Iterator[Thing]:
    senses = {p: m.sense for start, (end, m) in phrases.items() for p in range(start, end)}
    for start, end, words in text.runs(3):
        if all(word in english.FILLERS for word in words) or not (choice := lexicon.choice(words)):
            continue
        is_listed = choice[1] in lexicon.domain.features[choice[0]].reading.choices
        if senses.get(start) is Sense.PRODUCT and not is_listed:
            continue  # a table's type "Notebook" is not what "a notebook" asks for
        # A kind's name can be an ordinary word too: "a gaming laptop", but "for gaming".
        is_ordinary = senses.get(start, Sense.PRODUCT) not in (Sense.PRODUCT, Sense.OTHER)
        is_ordinary |= bool(lexicon.use(words))
        is_named = senses.get(end) is Sense.PRODUCT or text[start - 1] in english.NEGATIONS
        if is_named or not is_ordinary:
            if not is_ordinary:
                text.take(start, end)
            yield Thing(start, end, "choice", *choice)
    for place in text.left():
        is_free = senses.get(place, Sense.PRODUCT) is Sense.PRODUCT
        if is_free and (rows := lexicon.range_named(text[place], place in senses)):
            text.take(place, place + 1)
            yield Thing(place, place + 1, "range", rows=_by_reviews(lexicon, rows))


def _thing(
    text: Text, lexicon: Lexicon, start: int, end: int, meaning: Meaning | None
) -> Thing | None:
    sense, key = meaning or (None, "")
    words = [text[place] for place in text.left(range(start, end))]
    name = " ".join(words)
    if not key and not words:
        return None
    if sense in (Sense.HINT, Sense.PRODUCT):
        share = len(lexicon.index.mentions([name]).reviews) / max(len(lexicon.index.product), 1)
        if sense is Sense.PRODUCT:
            is_generic = share >= GENERIC or name in (lexicon.domain.noun, lexicon.domain.name)
            return None if is_generic else Thing(start, end, "unknown")
        is_telling = share < COMMON_HINT or len(words) > 1
        if key != PRICE and is_telling and is_topic(topic_key(name)):
            return Thing(start, end, "topic", key, name, sense)
    if key:
        return Thing(start, end, "feature", key, name, sense)
    if len(words) == 1 and english.tone(name) >= RAVING:
        return None
    return Thing(start, end, "topic", name=name)


def _is_pair(lexicon: Lexicon, first: str, second: str) -> bool:
    """Whether two words make one topic, as reviewers put them together."""
    both, *each = (
        len(lexicon.index.mentions([words]).reviews)
        for words in (f"{first} {second}", first, second)
    )
    return both >= max(FEWEST_PAIRED, PAIRED_SHARE * min(each))


def _by_reviews(lexicon: Lexicon, rows: list[int]) -> tuple[int, ...]:
    order = np.argsort(-lexicon.products.opinions.reviews[rows], kind="stable")
    return tuple(np.array(rows)[order].tolist())
