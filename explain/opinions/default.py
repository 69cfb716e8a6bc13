"""The default engine."""

import json
import math
from collections.abc import Sequence

from critiquing.domain import Domain
from explain.opinions.engine import DATA, NEUTRAL, Engine
from explain.opinions.opinion import Opinion
from explain.opinions.phrases import Phrases
from explain.opinions.text import Plain, sentences, split_words, word_spans


class DefaultEngine(Engine):
    name = "default"

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        lexicon = json.loads((DATA / "lexicon.json").read_text())
        self.lexicon = dict.fromkeys(lexicon["positive"], 1) | dict.fromkeys(
            lexicon["negative"], -1
        )
        self.phrases: Phrases[tuple[str, int]] = Phrases()
        self.phrases.add(domain.talk.topics, ("", 0), plural=True)
        for key in domain.keys:
            words = domain.features[key].vocabulary
            self.phrases.add(words.words or [domain.features[key].label], (key, 0), plural=True)
            self.phrases.add(words.hints, (key, 0), plural=True)
            self.phrases.add(words.praise, (key, 1))
            self.phrases.add(words.complaints, (key, -1))

    def _score(self, words: list[str], start: int, end: int, own: int) -> float:
        total = 0.0
        for place, word in enumerate(words):
            value = own * (place == start) if start <= place < end else self.lexicon.get(word, 0)
            if {"not", "no", "never", "isnt", "doesnt"} & set(words[max(0, place - 3) : place]):
                value = -value
            total += value * 0.8 ** abs(place - start)
        return round(NEUTRAL + 2 * math.tanh(total), 2) if abs(total) > 0.3 else NEUTRAL

    def mine(self, texts: Sequence[str]) -> list[list[Opinion]]:
        results = []
        for text in texts:
            plain, found = Plain(text), []
            for start, end in sentences(plain.text):
                sentence = plain.text[start:end]
                words = split_words(sentence)
                for first, last, (key, own) in self.phrases.find(words):
                    if key:
                        spans = word_spans(sentence)
                        score = self._score(words, first, last, own)
                        places = (start, end, start + spans[first][0], start + spans[last - 1][1])
                        a, b, c, d = map(plain.source_offset, places)
                        clarity = abs(score - 3) / 2 if len(words) < 25 else 0
                        found.append(Opinion(key, score, a, b, c, d, clarity))
            results.append(found)
        return results

    def score_term(self, sentence: str, start: int, end: int) -> float:
        first, last = len(split_words(sentence[:start])), len(split_words(sentence[:end]))
        return self._score(split_words(sentence), first, last, 0)

    def merge(self, scores: Sequence[float]) -> float:
        sided = [score for score in scores if score != NEUTRAL]
        return sum(sided) / len(sided) if sided else NEUTRAL
