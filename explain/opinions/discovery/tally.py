"""Counts of what reviews speak of, and how."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from explain.opinions.discovery.reading import Remark, Sentence
from explain.opinions.engines.rules.english import is_foreign
from explain.opinions.engines.rules.phrases import plural
from explain.opinions.text import Plain, sentences, split_words

_CAPITALISED = re.compile(r"(?<=[a-z] )(?:[A-Z][a-z]+|[a-z][A-Z][a-z]+|[A-Z]{2,4}\b)")
_RARE_SINGULAR = 0.02  # below this share it is more likely a slip, as "len" is for "lens"


@dataclass(slots=True)
class Usage:
    """How one term is used."""

    seen: int = 0
    as_plural: int = 0
    as_subject: int = 0
    after_the: int = 0
    after_this: int = 0
    after_these: int = 0
    judged_in: set[int] = field(default_factory=set)

    def add_plural(self, many: "Usage") -> None:
        self.seen += many.seen
        self.as_plural += many.seen
        self.as_subject += many.as_subject
        self.after_the += many.after_the
        self.after_these += many.after_these
        self.judged_in |= many.judged_in


class Tally:
    """Each term's usage, and the reviews, by number, that make each remark."""

    def __init__(self, reviews: Iterable[str]) -> None:
        self.terms: defaultdict[str, Usage] = defaultdict(Usage)
        self.remarks: defaultdict[Remark, set[int]] = defaultdict(set)
        self.words: Counter[str] = Counter()
        self._capitalised: Counter[str] = Counter()
        for number, review in enumerate(reviews):
            self._add(number, Plain(review).text)
        self._merge_plurals()

    def is_proper(self, word: str) -> bool:
        """Whether a word is written as a brand or a place is, within sentences."""
        written = {word.capitalize(), word[0] + word[1:].capitalize()}
        return sum(self._capitalised[form] for form in written) > 0.35 * self.words[word] > 0

    def is_abbreviation(self, word: str) -> bool:
        return self._capitalised[word.upper()] > 0.25 * self.words[word] > 0

    def _add(self, number: int, text: str) -> None:
        self._capitalised.update(_CAPITALISED.findall(text))
        for start, end in sentences(text):
            words = split_words(text[start:end])
            if is_foreign(words):
                continue
            self.words.update(words)
            sentence = Sentence(words)
            for term, before, is_subject, is_judged in sentence.nouns():
                usage = self.terms[term]
                usage.seen += 1
                usage.as_subject += is_subject
                usage.after_the += before == "the"
                usage.after_this += before == "this"
                usage.after_these += before == "these"
                if is_judged:
                    usage.judged_in.add(number)
            for remark in sentence.remarks():
                self.remarks[remark].add(number)

    def _merge_plurals(self) -> None:
        singulars = {}
        for term in sorted(self.terms):
            many = plural(term)
            one, several = self.terms.get(term), self.terms.get(many)
            if one and several and one.seen > _RARE_SINGULAR * several.seen:
                one.add_plural(self.terms.pop(many))
                singulars[many] = term
        for remark in [remark for remark in self.remarks if remark.target in singulars]:
            reviews = self.remarks.pop(remark)
            self.remarks[remark._replace(target=singulars[remark.target])] |= reviews
