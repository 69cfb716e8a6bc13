"""Which words of a review name another product of its catalog, by brand or by model."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from explain.opinions.opinion import Passage

_TOKEN = re.compile(r"[A-Za-z\d]+(?:-\d[A-Za-z\d]*)?")
_CODE = re.compile(r"([a-z]{1,5})-?(\d{1,4})[a-z]{0,3}|()(\d{1,4})(?:d|hs|is|uz|sw)")
_DIGITS = re.compile(r"\d+")
_SPECIFICATIONS = {"f", "x", "v", "i", "r", "mp", "iso", "usb", "win", "ddr", "gen", "rs", "ps"}
_NAMING_WORDS = 4  # of a product's name; the rest describes it
_MOST_MAKERS = 2  # a code that more brands use is a part's, such as a processor's


class Rivals:
    """The brands, ranges and models of a catalog, from each product's name and brand."""

    def __init__(self, names: Sequence[str], brands: Sequence[str]) -> None:
        self._own = [
            {word.lower() for word in _TOKEN.findall(f"{brand} {name}")}
            for name, brand in zip(names, brands, strict=True)
        ]
        heads = [_TOKEN.findall(name.lower())[:_NAMING_WORDS] for name in names]
        makers: dict[str, set[str]] = defaultdict(set)
        for own, head, brand in zip(self._own, heads, brands, strict=True):
            for word in own:
                makers[word].add(brand.lower() or "".join(head[:1]))
        self._brands = {word for brand in brands for word in _TOKEN.findall(brand.lower())[:1]}
        # A name's first words may be ordinary ones too, so they count only with a capital.
        self._capitalised = {
            word
            for head, brand in zip(heads, brands, strict=True)
            for word in head[: 2 if brand else 1]
            if word.isalpha() and len(word) > 2 and len(makers[word]) == 1
        }
        codes = {word: _code(word) for head in heads for word in head}
        parts = {
            code[0] for word, code in codes.items() if code and len(makers[word]) > _MOST_MAKERS
        }
        self._series = {code[0] for code in codes.values() if code} - parts
        self._models = {code for code in codes.values() if code and code[0] not in parts}

    def passage(self, text: str, rows: Iterable[int]) -> Passage:
        """A review of the products at `rows`, with the names in it that none of them has."""
        named = {word.lower() for word in set(_TOKEN.findall(text)) if self._is_name(word)}
        if not named:
            return Passage(text)
        own = set().union(*(self._own[row] for row in rows))
        numbers = set(_DIGITS.findall(" ".join(own)))
        return Passage(text, frozenset(w for w in named if not _is_own(w, own, numbers)))

    def _is_name(self, word: str) -> bool:
        lower = word.lower()
        if word.isalpha():
            return lower in self._brands or (lower in self._capitalised and word[0].isupper())
        code = _code(lower)
        if code and code[0] in _SPECIFICATIONS:
            return code in self._models and len(code[1]) > 1
        return bool(code and code[0] in self._series)


def _code(word: str) -> tuple[str, str] | None:
    """A model's series and number: "sx" and "260" for "sx260hs"."""
    match = _CODE.fullmatch(word)
    return (match[1] or "", match[2] or match[4]) if match else None


def _is_own(word: str, own: set[str], numbers: set[str]) -> bool:
    """Reviewers shorten and misspell their own product's name, but keep its number."""
    if code := _code(word):
        return code[1] in numbers
    return any(each.startswith(word) or (len(each) > 3 and word.startswith(each)) for each in own)
