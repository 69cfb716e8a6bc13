"""The words that a catalog's reviews use for a topic, each in its list."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import NamedTuple

from critiquing.domain.vocabulary import Vocabulary
from explain.opinions.discovery import english
from explain.opinions.discovery.english import NAME_SLOTS, QUALITIES, SCALES
from explain.opinions.discovery.tally import Tally
from explain.opinions.discovery.topics import Topic
from explain.opinions.engines.rules.phrases import Phrases, plural

_MOST_NAMES = 12
_MOST_OPINION_WORDS = 12
_FEWEST_VOTES = 3


class _Entry(NamedTuple):
    slot: str
    phrase: str
    example: str  # words that the phrase matched


def label_of(topic: Topic, tally: Tally) -> str:
    def judgements(term: str) -> int:
        return len(tally.terms[term].judged_in) if term in topic.terms else 0

    if topic.quality:
        return max(QUALITIES[topic.quality].labels, key=judgements)
    term = topic.terms[0]
    if 2 * judgements(plainest := english.SYNONYMS.get(term, term)) >= judgements(term):
        term = plainest
    usage = tally.terms[term]
    return plural(term) if usage.as_plural > usage.seen / 2 else term


def vocabulary_of(key: str, topic: Topic, tally: Tally, proposed: Collection[str]) -> Vocabulary:
    """`proposed` holds the qualities that are features of their own, and so keep their words."""
    label = label_of(topic, tally)
    names = [label] if topic.quality else []
    found: list[_Entry] = []
    for term in _names(topic, tally):
        if (sense := english.sense_of(term)) and sense.slot == "hints":
            found.append(_Entry("hints", term, term))
        else:
            names.append(term)
    for remark in sorted(topic.remarks, key=lambda remark: -len(tally.remarks[remark])):
        phrase = remark.sense.phrase if remark.sense else remark.words
        found.append(_Entry("praise" if remark.sign > 0 else "complaints", phrase, remark.words))
    if topic.quality:
        known = QUALITIES[topic.quality].vocabulary
        found += [_Entry(s, word, word) for s in ("good", "bad") for word in getattr(known, s)]
    for word, sign in _descriptions(topic, tally, proposed):
        found.append(_Entry("good" if sign > 0 else "bad", word, word))
    words = tuple(dict.fromkeys(names + _misspellings(names, tally)))
    return Vocabulary(words=words, **_beside(english.common_vocabulary(key, label), found))


def plain_words(
    names: Iterable[str], topic: Topic, tally: Tally, proposed: Collection[str]
) -> tuple[str, ...]:
    """A vocabulary as reviewers wrote it: names, then the commonest opinions, and no patterns."""
    counts: Counter[str] = Counter()
    for remark in topic.remarks:
        counts[remark.words] += len(tally.remarks[remark])
    commonest = counts.most_common(_MOST_OPINION_WORDS)
    opinions = [words for words, reviews in commonest if reviews > 1 or " " not in words]
    adjectives = (word for word, _ in _descriptions(topic, tally, proposed))
    return tuple(dict.fromkeys([*names, *_names(topic, tally), *opinions, *adjectives]))


def _names(topic: Topic, tally: Tally) -> list[str]:
    """A longer name adds little to a word of it, so only the common ones are listed."""

    def is_worth_listing(term: str) -> bool:
        judgements = len(tally.terms[term].judged_in)
        if english.sense_of(term) or term == topic.terms[0]:
            return True
        adds_little = any(word in topic.terms for word in term.split() if word != term)
        return judgements >= (max(3, 0.02 * len(topic.judged_in)) if adds_little else 1)

    return list(filter(is_worth_listing, topic.terms))[:_MOST_NAMES]


def _misspellings(names: list[str], tally: Tally) -> list[str]:
    found = []
    for name in names:
        if len(name) >= 7 and " " not in name:
            rare = [
                word
                for word, uses in tally.words.items()
                if 2 <= uses < 0.05 * tally.words[name]
                and word[0] == name[0]
                and word[-1] == name[-1]
                and word not in (*names, plural(name))
            ]
            found += get_close_matches(name, rare, cutoff=0.87)
    return found


def _descriptions(
    topic: Topic, tally: Tally, proposed: Collection[str]
) -> Iterable[tuple[str, float]]:
    """Adjectives that are often said of this topic, with the sign that they have here."""
    uses: Counter[str] = Counter()
    signs: dict[str, float] = {}
    votes: defaultdict[int, Counter[bool]] = defaultdict(Counter)
    for remark in topic.descriptions:
        reviews = len(tally.remarks[remark])
        if remark.sense:
            if remark.sense.slot not in NAME_SLOTS and remark.sense.quality not in proposed:
                uses[remark.words] += reviews
                signs[remark.words] = remark.sign
        elif remark.words in SCALES:
            uses[remark.words] += reviews
            scale, end = SCALES[remark.words]
            if remark.sign:
                votes[scale][remark.sign * end > 0] += reviews
    for word, times in uses.most_common():
        if word in SCALES and times > 1:
            scale, end = SCALES[word]
            for is_first_better, count in votes[scale].items():
                if count >= max(_FEWEST_VOTES, 0.75 * votes[scale].total()):
                    yield word, end if is_first_better else -end
        elif times >= max(_FEWEST_VOTES, 0.02 * len(topic.judged_in)):
            yield word, signs[word]


def _beside(common: Vocabulary, found: list[_Entry]) -> dict[str, tuple[str, ...]]:
    """A list that is filled replaces the engine's common one, so it must repeat that."""
    lists = {}
    for slot, phrases in common:
        known: Phrases[None] = Phrases()
        known.add(phrases, None)
        added = [e.phrase for e in found if e.slot == slot and not known.find(e.example.split())]
        if added:
            lists[slot] = tuple(dict.fromkeys([*phrases, *added]))
    return lists
