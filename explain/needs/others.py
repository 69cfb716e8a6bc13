"""What a product's reviews say of other products, which is no evidence on a topic."""

import re
from collections.abc import Iterable, Iterator, Sequence

from critiquing.products import Products
from critiquing.types import Ints
from explain.needs import english
from explain.opinions import Rivals
from explain.opinions.engines.rules.english import EARLIER
from explain.opinions.engines.rules.mentions import Mentions
from explain.opinions.engines.rules.others import about_others, with_rivals
from explain.opinions.engines.rules.phrases import Phrases
from explain.opinions.text import Plain, sentences, split_words

# Without "my" or "our", such a word is too often of something else: "other tourist places".
_OWNED_BEFORE = re.compile(rf"(?:my|our) (?:{'|'.join(sorted(EARLIER))})\b")


class OtherProducts:
    def __init__(self, products: Products, names: Sequence[str]) -> None:
        self._rivals = Rivals(names, products.choices.get("brand") or [""] * len(names))
        self._mentions = Mentions(products.domain)

    def places(self, row: int, sentence: str) -> set[int]:
        """Those of `split_words` that speak of another product than the one at `row`."""
        return self._places(split_words(sentence), self._named(row, sentence))

    def left_out(self, texts: Iterable[str], rows: Ints) -> Iterator[str]:
        """Reviews of these products, less their remarks on a named rival or an earlier product."""
        for text, row in zip(texts, rows.tolist(), strict=True):
            named = self._named(row, text)
            signs = named.union(_OWNED_BEFORE.findall(text.lower()))
            yield self._left_out(Plain(text).text, named, signs) if signs else text

    def _left_out(self, text: str, named: frozenset[str], signs: frozenset[str]) -> str:
        kept, done = [], 0
        for start, end in sentences(text):
            sentence = text[start:end].lower()
            if any(sign in sentence for sign in signs):
                words = split_words(sentence)
                if places := self._places(words, {name for name in named if name in sentence}):
                    own = ("." if place in places else word for place, word in enumerate(words))
                    kept += [text[done:start], *own, "."]
                    done = end
        return " ".join([*kept, text[done:]])

    def _named(self, row: int, text: str) -> frozenset[str]:
        named = self._rivals.passage(text, [row]).rivals - english.FUNCTION_WORDS
        return frozenset(name for name in named if not english.tone(name))

    def _places(self, words: list[str], named: Iterable[str]) -> set[int]:
        names: Phrases[None] = Phrases()
        names.add(list(named), None, nouns=True)
        return about_others(words, with_rivals(words, self._mentions.find(words), names))
