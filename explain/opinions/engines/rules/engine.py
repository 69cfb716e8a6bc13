"""The default engine: find each feature, weigh the words around it, and keep the evidence."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from critiquing.domain import Domain
from critiquing.reviews import NEUTRAL
from explain.opinions.engines.base import Engine, Judgement
from explain.opinions.engines.rules import common, english
from explain.opinions.engines.rules.clarity import clarity, directness
from explain.opinions.engines.rules.cues import (
    FAINT,
    Cue,
    Match,
    Tone,
    opinion_phrases,
    overlay,
    read_tone,
)
from explain.opinions.engines.rules.doubts import Doubts, Reading
from explain.opinions.engines.rules.mentions import (
    IMPLIED,
    SUBJECTS,
    Kind,
    Mention,
    Mentions,
)
from explain.opinions.engines.rules.models.linear import (
    JOINED,
    Evidence,
    Weights,
    gather,
    grams,
    load_weights,
    odds,
)
from explain.opinions.engines.rules.models.network import Context, context, load_network
from explain.opinions.engines.rules.others import about_others, with_rivals
from explain.opinions.engines.rules.phrases import Phrases
from explain.opinions.engines.rules.sides import PLAIN, review_score
from explain.opinions.engines.rules.ties import cues_of_others, is_subject, tied_cues
from explain.opinions.opinion import Opinion, Passage
from explain.opinions.text import Plain, Span, sentences, split_words, word_spans

SIDED = 0.3  # a mention whose chance of taking a side is lower is neutral
_GUESS = 0.3  # so is one that is less certain than this
_NETWORK_SHARES = np.array([0.4, 0.55])  # of the odds of which side, and of any side
_PHRASE_ENDS = english.FUNCTION_WORDS | english.ASPECTS
_FILLERS = english.VERBS.union(english.BOOSTERS)
_HINT_REACH = 4  # words
_MARKED = 6  # the most words between a mention and a cue that is highlighted with it


class _Sentence(NamedTuple):
    words: list[str]
    mentions: list[Mention]
    matches: list[Match]  # opinion phrases, less those said of another product
    names: set[int]  # the places of the words that name something
    elsewhere: set[int]  # the places that speak of another product
    tones: dict[tuple[Match, ...], Tone]  # those read so far, by a feature's own opinion words


class Case(NamedTuple):
    """A mention, with all that the models are given to judge it by."""

    sentence: _Sentence
    mention: Mention
    tone: Tone
    ties: list[Cue]
    evidence: Evidence
    context: Context


class _Finding(NamedTuple):
    feature: str
    score: float
    start: int  # in words
    end: int
    clarity: float
    certainty: float = 1.0


class DefaultEngine(Engine):
    name = "default"
    batch_characters = 100_000
    sources = ("engines/rules/**/*.py", "engines/rules/data/*")

    def __init__(self, domain: Domain, weights: Weights | None = None) -> None:
        super().__init__(domain)
        self._weights = weights or load_weights()
        self._mentions = Mentions(domain)
        self._doubts = Doubts(domain)
        self._opinion_phrases = opinion_phrases(self._weights.lexicon)
        self._own_phrases: dict[str, Phrases[float]] = {key: Phrases() for key in domain.keys}
        for key, vocabulary in common.vocabularies(domain).items():
            self._own_phrases[key].add(vocabulary.good, 1.0)
            self._own_phrases[key].add(vocabulary.bad, -1.0)

    def inputs(self) -> object:
        domain = self.domain
        names = [common.common_name(domain, key) for key in domain.keys]
        return (
            domain.noun,
            domain.talk,
            common.vocabularies(domain),
            names,
            [*common.extras(domain)],
        )

    def read(self, passages: Sequence[Passage]) -> list[list[Opinion]]:
        plains = [Plain(passage.text) for passage in passages]
        found = [
            (place, span, cases)
            for place, (plain, passage) in enumerate(zip(plains, passages, strict=True))
            for span, cases in self._sentences(plain.text, self._named(passage.rivals))
        ]
        # The network is quick only if it is given many mentions at once.
        verdicts = iter(self._chances([case for *_, cases in found for case in cases]))
        opinions: list[list[Opinion]] = [[] for _ in passages]
        for place, (start, end), cases in found:
            text = plains[place].text[start:end]
            findings = [self._judge(text, case, *next(verdicts)) for case in cases]
            spans = word_spans(text) if any(findings) else []
            for feature, score, first, last, *grades in _without_repeats([*filter(None, findings)]):
                cuts = (start, end, start + spans[first][0], start + spans[last - 1][1])
                opinions[place].append(plains[place].opinion(feature, score, cuts, *grades))
        return opinions

    def judge_term(self, sentence: str, start: int, end: int) -> Judgement:
        return self.judge_terms([(sentence, start, end)])[0]

    def judge_terms(self, terms: Sequence[tuple[str, int, int]]) -> list[Judgement]:
        cases = [self.term_case(*term) for term in terms]
        return [
            Judgement(_score(favourable, sided, case.evidence), favourable >= 0.5)
            for case, (favourable, sided) in zip(cases, self._chances(cases), strict=True)
        ]

    def term_case(self, text: str, start: int, end: int) -> Case:
        """The models' inputs for the term at `start:end`, which is what they are learned from."""
        words = split_words(text)
        first, last = len(split_words(text[:start])), len(split_words(text[:end]))
        first = min(first, last - 1)
        mentions = self._mentions.find(words)
        same = [other for other in mentions if other.start < last and first < other.end]
        term = Mention(first, last, Kind.NAME, same[0].feature if same else "")
        if same and same[0].kind in IMPLIED:
            term = same[0]
        mentions = sorted([term, *(other for other in mentions if other not in same)])
        return self._case(self._read(words, mentions), term)

    def merge(self, opinions: Sequence[Opinion], stars: float | None) -> float:
        return review_score(opinions, stars)

    def _named(self, rivals: frozenset[str]) -> Phrases[None]:
        """Rivals' names, less those that are ordinary words too, as "Sharp" is."""
        names: Phrases[None] = Phrases()
        ordinary = english.FUNCTION_WORDS
        for name in rivals:
            if name not in ordinary and not self._opinion_phrases.meaning(name, 0.0):
                names.add([name], None, nouns=True)
        return names

    def _sentences(self, text: str, rivals: Phrases[None]) -> Iterator[tuple[Span, list[Case]]]:
        """Each sentence that may speak of this product's features, with those mentions."""
        for start, end in sentences(text):
            words = split_words(text[start:end])
            if self._mentions.feature_openers.isdisjoint(words):
                continue
            mentions = with_rivals(words, self._mentions.find(words), rivals)
            if not any(mention.feature for mention in mentions) or english.is_foreign(words):
                continue
            settled = self._mentions.settle(text[start:end], words, mentions, self._opinion_phrases)
            sentence = self._read(words, settled)
            ours = [m for m in settled if m.feature and m.start not in sentence.elsewhere]
            cases = [self._case(sentence, m) for m in ours if self._may_be_judged(sentence, m)]
            yield (start, end), cases

    def _may_be_judged(self, sentence: _Sentence, mention: Mention) -> bool:
        """A hint with no opinion near it is not worth the models' time."""
        if mention.kind is not Kind.HINT:
            return True
        cues = self._tone(sentence, mention).cues
        return any(abs(cue.value) > FAINT and _gap(cue, mention) <= _HINT_REACH for cue in cues)

    def _case(self, sentence: _Sentence, mention: Mention) -> Case:
        words, mentions, _, _, elsewhere, _ = sentence
        tone = self._tone(sentence, mention)
        ties = tied_cues(words, mention, mentions, tone.cues)
        evidence = self._evidence(sentence, mention, tone, ties)
        around = context(words, mention, mentions, elsewhere, tone, ties)
        return Case(sentence, mention, tone, ties, evidence, around)

    def _chances(self, cases: Sequence[Case]) -> Iterator[tuple[float, float]]:
        """For each, the chance that it is favourable if it takes a side, and that it does."""
        read = load_network().odds([case.context for case in cases])
        weighed = np.reshape([odds(self._weights, case.evidence) for case in cases], (-1, 2))
        return iter(expit(_NETWORK_SHARES * read + (1 - _NETWORK_SHARES) * weighed).tolist())

    def _read(self, words: list[str], mentions: list[Mention]) -> _Sentence:
        elsewhere = about_others(words, mentions)
        named = [(m.start, m.end, IMPLIED.get(m.kind, 0.0)) for m in mentions]
        matches = overlay(named, self._opinion_phrases.find(words))
        matches = [match for match in matches if match[0] not in elsewhere]
        names = _places(m for m in mentions if m.kind not in IMPLIED)
        return _Sentence(words, mentions, matches, names, elsewhere, {})

    def _tone(self, sentence: _Sentence, mention: Mention) -> Tone:
        """A sentence's tone, counting the words that are opinions of this feature alone."""
        words, _, matches, names, _, tones = sentence
        own: list[Match] = []
        if mention.feature and (own := self._own_phrases[mention.feature].find(words)):
            own = [
                m
                for m in own
                if not names.issuperset(range(*m[:2])) and _is_said_of(words, m, mention)
            ]
        if (key := tuple(own)) not in tones:
            tones[key] = read_tone(words, overlay(own, matches) if own else matches)
        return tones[key]

    def _evidence(
        self, sentence: _Sentence, mention: Mention, tone: Tone, ties: list[Cue]
    ) -> Evidence:
        words, mentions, matches, names, elsewhere, _ = sentence
        taken = cues_of_others(words, mention, mentions, tone.cues)
        idioms = [(start, end) for start, end, value in matches if not value and end - start > 1]
        silent = names | elsewhere | tone.supposed | _places([*taken, *idioms])
        weights = self._weights.grams
        leanings = [
            0.0 if place in silent else weights.get(word, 0.0) + weights.get(pair, 0.0)
            for place, (word, pair) in enumerate(grams(words, tone.negated))
        ]
        others = {
            other.start
            for other in mentions
            if other.kind in SUBJECTS or other.feature not in ("", mention.feature)
        }
        tone = tone._replace(cues=[cue for cue in tone.cues if cue not in taken])
        tied = sum(cue.value for cue in ties if cue not in taken)
        span = mention.start, mention.end
        return gather(words, span, tone, tied, leanings, others, is_subject(words, mention))

    def _judge(self, text: str, case: Case, favourable: float, sided: float) -> _Finding | None:
        (words, mentions, _, _, elsewhere, _), mention, tone, ties, evidence, _ = case
        score, sureness = _score(favourable, sided, evidence), abs(2 * favourable - 1)
        agreeing = [cue for cue in evidence.cues if cue.value * (score - NEUTRAL) > 0]
        agreeing.sort(key=lambda cue: (cue not in ties, _gap(cue, mention)))
        strong = [cue for cue in agreeing if abs(cue.value) > FAINT]
        tied = next((cue for cue in strong if cue in ties), None)
        if not tied and mention.kind in IMPLIED:
            return None
        cue = tied or next(iter(agreeing), None)
        start, end = mention.start, mention.end
        is_supposed = cue is not None and cue.start in tone.supposed
        is_tied = cue in ties and not is_supposed
        verdict = favourable, sided, cue, is_tied, bool(elsewhere)
        reading = Reading(words, mentions, mention, tone.cues, evidence.is_listed, *verdict)
        certainty = self._doubts.certainty(reading)
        is_supposed = not strong and (is_supposed or start in tone.supposed)
        if score == NEUTRAL or is_supposed or certainty < _GUESS:
            is_named = mention.kind is Kind.NAME
            return _Finding(mention.feature, NEUTRAL, start, end, 0.0) if is_named else None
        if cue and evidence.zone <= JOINED and _gap(cue, mention) <= _MARKED:
            start, end = min(start, cue.start), max(end, cue.end)
            while start in tone.negated:
                start -= 1
        clear = 0.0
        is_mixed = any(
            c.value * (score - NEUTRAL) < 0 for c in evidence.cues + evidence.afterthoughts
        )
        if certainty >= PLAIN and tied and not (is_mixed or tone.supposed or elsewhere):
            clear = sureness * directness(words, mention, tied)
            clear *= clarity(text, words, mention, mentions, tone.cues)
        return _Finding(mention.feature, score, start, end, clear, certainty)


def _places(spans: Iterable[Sequence[Any]]) -> set[int]:
    return {place for span in spans for place in range(span[0], span[1])}


def _gap(cue: Cue, mention: Mention) -> int:
    return max(cue.start - mention.end, mention.start - cue.end)


def _is_said_of(words: Sequence[str], match: Match, mention: Mention) -> bool:
    """Whether a word such as "long" describes this mention, and not some noun that follows it."""
    start, end, _ = match
    if end <= mention.start:
        return mention.start - end <= 3 and english.CONTRASTS.isdisjoint(words[end : mention.start])
    is_last = end == len(words) or words[end] in _PHRASE_ENDS
    is_last |= _FILLERS.issuperset(words[mention.end : start])
    return end - start > 1 or (start - mention.end <= 6 and (is_last or start == mention.end))


def _score(favourable: float, sided: float, evidence: Evidence) -> float:
    """The models choose the side; their confidence and the words' strength grade it."""
    if sided < SIDED:
        return NEUTRAL
    sign = 1 if favourable >= 0.5 else -1
    strength = max((cue.value * sign for cue in evidence.cues), default=0.0)
    distance = math.sqrt(abs(2 * favourable - 1) * sided) * (0.1 + 1.15 * max(0.4, strength))
    return NEUTRAL + math.copysign(min(2.0, max(0.2, distance)), sign)


def _without_repeats(found: list[_Finding]) -> list[_Finding]:
    best: dict[tuple[str, bool], _Finding] = {}
    sided = {finding.feature for finding in found if finding.score != NEUTRAL}
    for finding in sorted(found, key=lambda finding: -finding.clarity - finding.certainty):
        if finding.score != NEUTRAL or finding.feature not in sided:
            best.setdefault((finding.feature, finding.score > NEUTRAL), finding)
    kept = sorted(best.values(), key=lambda finding: (finding.start, finding.end))
    torn = {feature for feature, side in best if (feature, not side) in best}
    return [
        finding._replace(clarity=0.0) if finding.feature in torn else finding for finding in kept
    ]
