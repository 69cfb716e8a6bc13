"""Words that speak of the search itself: a limit without a number, or a place that it lacks."""

from collections.abc import Iterator

import numpy as np

from critiquing.domain import PRICE
from explain.needs import english
from explain.needs.lexicon import Lexicon, Sense
from explain.needs.text import Text
from explain.needs.things import Thing

RARE = 0.01  # of reviews; what more of them speak of is no place elsewhere
AFTER_IN = 0.4  # of the times that reviewers write a place's name, at least
LOCAL, FEWEST_LOCAL = 0.9, 8  # of a name's reviews, in one city: it is a part of that city


def find_limits(text: Text, lexicon: Lexicon, cues: set[int]) -> Iterator[Thing]:
    """As in "no weight limit", "remove the budget" and "any brand". A bare limit is on price."""
    phrases = text.find(lexicon.phrases)
    inside = {place for start, end, _ in phrases if end > start + 1 for place in range(start, end)}
    names = [(s, e, m.feature) for s, e, m in phrases if m.feature and m.sense is not Sense.PRAISE]
    labels = {lexicon.domain.features[k].label.split()[-1]: k for k in lexicon.domain.choice_keys}
    alone = {place for place in range(len(text)) if place not in cues | inside}
    names += [(place, place + 1, labels[text[place]]) for place in alone if text[place] in labels]
    for place in sorted(alone):
        word, start, end, key = text[place], place, place + 1, PRICE
        if word in english.LIMITS:
            for first, last, named in names:
                link = set(text.words[place + 1 : first]) - english.POSSESSIVES
                if last == place or (first > place and link in ({"on"}, {"for"}, {"to"})):
                    start, end, key = min(start, first), max(end, last), named
            if end == start + 1 and text.left([start - 1]) and start - 1 not in cues:
                continue  # a "lens cap"
        elif word in labels or word in english.BUDGETS:
            is_cued = text[place - 1] == "any" or not cues.isdisjoint((place - 2, place - 1, end))
            is_cued |= word in english.BUDGETS - english.FILLERS
            if not is_cued or text[end] in english.LIMITS or (text.left([end]) and end not in cues):
                continue
            key = labels.get(word, PRICE)
        else:
            continue
        text.take(start, end)
        yield Thing(start, end, "limit", key)


def find_places(text: Text, lexicon: Lexicon, cues: set[int]) -> Iterator[Thing]:
    """Where products are chosen by place, a rare name that is none of the choices. It follows
    "in", be it in this text or, as with "Paris hotel", in reviews."""
    features = lexicon.domain.features
    key = next((k for k in lexicon.domain.choice_keys if features[k].label in english.PLACES), "")
    if not key or any((lexicon.choice(words) or [""])[0] == key for *_, words in text.runs(3)):
        return
    known = cues.union(*(range(start, end) for start, end, _ in text.find(lexicon.phrases)))

    def is_name(place: int) -> bool:
        word = text[place]
        if place in known or not text.left([place]) or not word.isalpha():
            return False
        is_ordinary = word in english.SEASONS or english.is_adjective(word) or lexicon.use([word])
        reviews = len(lexicon.index.mentions([word]).reviews)
        return not is_ordinary and reviews <= RARE * len(lexicon.index.product)

    cued = {start for cue, start, _ in text.find(english.BEFORE_PLACES) if cue not in known}
    for start in range(len(text)):
        first = end = start + (text[start] in english.PLACE_OPENERS)
        if start not in cued and lexicon.index.share_after_in(text[first]) < AFTER_IN:
            continue
        while is_name(end):
            end += 1
        if end > first and not _is_local(lexicon, key, " ".join(text.words[start:end])):
            text.take(start, end)
            yield Thing(start, end, "choice", key, " ".join(text.words[start:end]))


def _is_local(lexicon: Lexicon, key: str, name: str) -> bool:
    rows = lexicon.index.product[lexicon.index.mentions([name]).reviews]
    _, counts = np.unique(np.array(lexicon.products.choices[key])[rows], return_counts=True)
    return len(rows) >= FEWEST_LOCAL and counts.max() >= LOCAL * len(rows)
