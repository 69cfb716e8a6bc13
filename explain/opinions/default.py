"""The default engine: find each feature, weigh the words around it, and keep the evidence."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from critiquing.domain import Domain
from explain.opinions import english
from explain.opinions.clarity import clarity, cues_of_others, is_tied
from explain.opinions.cues import Match, Tone, opinion_phrases, overlay, read_tone
from explain.opinions.engine import NEUTRAL, Engine, Verdict
from explain.opinions.mentions import (
    IMPLIED,
    SUBJECTS,
    Kind,
    Mention,
    Mentions,
    about_others,
    settle,
)
from explain.opinions.model import (
    JOINED,
    Evidence,
    Weights,
    chances,
    gather,
    grams,
    load_weights,
)
from explain.opinions.opinion import Opinion
from explain.opinions.phrases import Phrases
from explain.opinions.text import Plain, sentences, split_words, word_spans

SIDED = 0.33  # a mention whose chance of taking a side is lower is neutral
_SURE = 0.55
_FAINT = 0.55  # a cue no stronger than this, such as "okay", cannot carry a hint or a quotation
_MARKED = 6  # the most words between a mention and a cue that is highlighted with it


class _Sentence(NamedTuple):
    words: list[str]
    mentions: list[Mention]
    matches: list[Match]  # opinion phrases, less those said of another product
    elsewhere: set[int]  # the places that speak of another product


class _Finding(NamedTuple):
    feature: str
    score: float
    start: int  # in words
    end: int
    clarity: float


class DefaultEngine(Engine):
    name = "default"

    def __init__(self, domain: Domain, weights: Weights | None = None) -> None:
        super().__init__(domain)
        self._weights = weights or load_weights()
        self._mentions = Mentions(domain)
        self._opinion_phrases = opinion_phrases(self._weights.lexicon)
        self._own_phrases: dict[str, Phrases[float]] = {key: Phrases() for key in domain.keys}
        for key, vocabulary in english.vocabularies(domain).items():
            self._own_phrases[key].add(vocabulary.good, 1.0)
            self._own_phrases[key].add(vocabulary.bad, -1.0)

    def mine(self, texts: Sequence[str]) -> list[list[Opinion]]:
        return [list(self._opinions(Plain(text))) for text in texts]

    def judge_term(self, sentence: str, start: int, end: int) -> Verdict:
        evidence = self.term_evidence(sentence, start, end)
        favourable, sided = chances(self._weights, evidence)
        return Verdict(_score(favourable, sided, evidence), favourable >= 0.5)

    def term_evidence(self, text: str, start: int, end: int) -> Evidence:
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
        return self._evidence(self._read(words, mentions), term)[0]

    def merge(self, scores: Sequence[float]) -> float:
        sided = [score for score in scores if score != NEUTRAL]
        return sum(sided) / len(sided) if sided else NEUTRAL

    def _opinions(self, plain: Plain) -> Iterator[Opinion]:
        for start, end in sentences(plain.text):
            text = plain.text[start:end]
            words = split_words(text)
            if self._mentions.feature_openers.isdisjoint(words):
                continue
            if findings := self._findings(text, words):
                spans = word_spans(text)
                for feature, score, first, last, clear in findings:
                    cuts = (start, end, start + spans[first][0], start + spans[last - 1][1])
                    yield plain.opinion(feature, score, cuts, clear)

    def _findings(self, text: str, words: list[str]) -> list[_Finding]:
        """One finding for each feature and side that a sentence has."""
        mentions = self._mentions.find(words)
        if not any(mention.feature for mention in mentions) or english.is_foreign(words):
            return []
        mentions = settle(words, mentions, self._opinion_phrases)
        sentence = self._read(words, mentions)
        found = [
            finding
            for mention in mentions
            if mention.feature and mention.start not in sentence.elsewhere
            if (finding := self._judge(text, sentence, mention))
        ]
        return _without_repeats(found) if len(found) > 1 else found

    def _read(self, words: list[str], mentions: list[Mention]) -> _Sentence:
        elsewhere = about_others(words, mentions)
        named = [(m.start, m.end, IMPLIED.get(m.kind, 0.0)) for m in mentions]
        matches = overlay(named, self._opinion_phrases.find(words))
        return _Sentence(words, mentions, [m for m in matches if m[0] not in elsewhere], elsewhere)

    def _evidence(self, sentence: _Sentence, mention: Mention) -> tuple[Evidence, Tone]:
        words, mentions, matches, elsewhere = sentence
        named = {p for m in mentions if m.kind not in IMPLIED for p in range(m.start, m.end)}
        if mention.feature and (own := self._own_phrases[mention.feature].find(words)):
            own = [m for m in own if m[0] not in named and _is_said_of(words, m, mention)]
            matches = overlay(own, matches)
        tone = read_tone(words, matches)
        weights, silent = self._weights.grams, named | elsewhere | tone.supposed
        silent.update(
            p
            for start, end, value in matches
            if not value and end - start > 1
            for p in range(start, end)
        )
        for cue in cues_of_others(words, mention, mentions, tone.cues):
            tone.cues.remove(cue)
            silent.update(range(cue.start, cue.end))
        leanings = [
            0.0 if place in silent else weights.get(word, 0.0) + weights.get(pair, 0.0)
            for place, (word, pair) in enumerate(grams(words, tone.negated))
        ]
        others = {m.start for m in mentions if m.kind in SUBJECTS or m.feature != mention.feature}
        others -= {m.start for m in mentions if m.kind is Kind.PRODUCT}
        return gather(words, (mention.start, mention.end), tone, leanings, others), tone

    def _judge(self, text: str, sentence: _Sentence, mention: Mention) -> _Finding | None:
        words, mentions, _, elsewhere = sentence
        evidence, tone = self._evidence(sentence, mention)
        favourable, sided = chances(self._weights, evidence)
        score = _score(favourable, sided, evidence)
        start, end = mention.start, mention.end
        agreeing = [cue for cue in evidence.cues if cue.value * (score - NEUTRAL) > 0]
        agreeing.sort(key=lambda cue: max(cue.start - end, start - cue.end))
        strong = [cue for cue in agreeing if abs(cue.value) > _FAINT]
        tied = next((cue for cue in strong if is_tied(words, mention, cue, mentions)), None)
        if mention.kind is not Kind.NAME and not tied:
            return None
        # Unlike a term that is given, a name that is merely found may be no topic of its sentence.
        is_guess = not agreeing and min(sided, abs(2 * favourable - 1)) < _SURE
        if is_guess or (start in tone.supposed and not strong):
            return _Finding(mention.feature, NEUTRAL, start, end, 0.0)
        cue = tied or next(iter(agreeing), None)
        if cue and evidence.zone <= JOINED and max(cue.start - end, start - cue.end) <= _MARKED:
            start, end = min(start, cue.start), max(end, cue.end)
            while start in tone.negated:
                start -= 1
        clear = 0.0
        if tied and len(agreeing) == len(evidence.cues) and not (tone.supposed or elsewhere):
            sureness = abs(2 * favourable - 1) * min(1.0, abs(tied.value)) ** 1.5
            clear = sureness * clarity(text, words, mention, mentions, tone.cues)
        return _Finding(mention.feature, score, start, end, clear)


def _is_said_of(words: Sequence[str], match: Match, mention: Mention) -> bool:
    """Whether a word such as "long" describes this mention, and not some noun that follows it."""
    start, end, _ = match
    if end <= mention.start:
        return mention.start - end <= 3 and english.CONTRASTS.isdisjoint(words[end : mention.start])
    is_last = end == len(words) or words[end] in english.FUNCTION_WORDS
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
    for finding in sorted(found, key=lambda finding: -finding.clarity):
        if finding.score != NEUTRAL or finding.feature not in sided:
            best.setdefault((finding.feature, finding.score > NEUTRAL), finding)
    kept = sorted(best.values(), key=lambda finding: finding.start)
    torn = {feature for feature, side in best if (feature, not side) in best}
    return [
        finding._replace(clarity=0.0) if finding.feature in torn else finding for finding in kept
    ]
