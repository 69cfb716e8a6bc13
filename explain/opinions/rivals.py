"""Which words of a review name another product of its catalog, by brand or by model."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from explain.opinions.opinion import Passage

_TOKEN = re.compile(r"[A-Za-z\d]+(?:-\d[A-Za-z\d]*)?")
_CODE = re.compile(r"([a-z]{1,5})-?(\d{1,4})[a-z]{0,3}|(?![23]d$)(\d{1,4})(?:d|hs|is|uz|sw)")
_DIGITS = re.compile(r"\d+")
_SPECIFICATIONS = {"f", "x", "v", "i", "r", "mp", "iso", "usb", "win", "ddr", "gen", "rs", "ps"}
_ORDINARY = {"the", "one", "new", "pro", "mini", "thin", "tough", "smart", "digital", "gaming"}
_NAMING_WORDS = 4  # of a product's name; the rest describes it
_MOST_MAKERS = 2  # a code that more brands use is a part's, such as a processor's


class Rivals:
    """The brands, ranges and models of a catalog, from each product's name and brand, if known."""

    def __init__(self, names: Sequence[str], brands: Sequence[str]) -> None:
        self._names = [f"{brand} {name}".lower() for name, brand in zip(names, brands, strict=True)]
        heads = [_TOKEN.findall(name.lower())[:_NAMING_WORDS] for name in names]
        self._makers = ["".join(_TOKEN.findall(name)[:1]) for name in self._names]
        makers_of: dict[str, set[str]] = defaultdict(set)
        for name, maker in zip(self._names, self._makers, strict=True):
            for word in _TOKEN.findall(name):
                makers_of[word].add(maker)
        self._brands = {maker for maker, brand in zip(self._makers, brands, strict=True) if brand}
        # A word that opens several of one maker's names is a brand or a range. It may be an
        # ordinary word too, so it counts only with a capital.
        openers = Counter(
            word
            for head, brand in zip(heads, brands, strict=True)
            for word in head[: 1 + bool(brand)]
        )
        self._ranges = {
            word: min(makers_of[word])
            for word, count in openers.items()
            if count > 1 and len(word) > 2 and len(makers_of[word]) == 1 and word not in _ORDINARY
        }
        codes = {word: code for head in heads for word in head if (code := _code(word))}
        parts = {code[0] for word, code in codes.items() if len(makers_of[word]) > _MOST_MAKERS}
        self._models = {code for code in codes.values() if code[0] not in parts}
        self._series = {series for series, _ in self._models} - _SPECIFICATIONS

    def passage(self, text: str, rows: Iterable[int]) -> Passage:
        """A review of the products at `rows`, with the names in it that are none of theirs."""
        named = {word.lower() for word in set(_TOKEN.findall(text)) if self._is_name(word)}
        for row in rows if named else ():
            named = {word for word in named if not self._is_own(word, row)}
        return Passage(text, frozenset(named))

    def _is_name(self, word: str) -> bool:
        lower = word.lower()
        if word.isalpha():
            return lower in self._brands or (lower in self._ranges and word[0].isupper())
        code = _code(lower)
        return bool(code and (code[0] in self._series or (code in self._models and code[1][1:])))

    def _is_own(self, word: str, row: int) -> bool:
        """Reviewers shorten and misspell their own model's name, but keep its number."""
        name = self._names[row]
        if code := _code(word):
            return code[1] in _DIGITS.findall(name)
        return word in _TOKEN.findall(name) or self._ranges.get(word) == self._makers[row]


def _code(word: str) -> tuple[str, str] | None:
    """A model's series and number: "sx" and "260" for "sx260hs"."""
    match = _CODE.fullmatch(word)
    return (match[1] or "", match[2] or match[3]) if match else None
