"""Numbers as people write them, with the decimal mark settled for a whole column."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

NUMERAL = (
    r"(?:(?<![^\s(])-)?(?<!\w)(?<!\d[.,])"
    r"(?:\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|[.,]\d+)"
    r"(?:[eE][-+]?\d{1,3}(?!\d))?"
)
MARKS = (".", ",")


def _shape(decimal: str, group: str) -> re.Pattern[str]:
    # Lakhs and crores are grouped in twos: 1,04,990.
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"-?(?:{grouped}|\d*)(?:[{decimal}]\d+)?(?:[eE][-+]?\d+)?")


_SHAPES = {".": _shape(".", ","), ",": _shape(",", ".")}


@lru_cache(maxsize=2**14)
def readings(numeral: str) -> dict[str, float]:
    """A numeral's value under each decimal mark that it can have."""
    values = {
        mark: float(re.sub(rf"[^\d{mark}eE+-]", "", numeral).replace(",", "."))
        for mark, shape in _SHAPES.items()
        if shape.fullmatch(numeral)
    }
    return {mark: value for mark, value in values.items() if math.isfinite(value)}


def is_ambiguous(numeral: str) -> bool:
    return len(set(readings(numeral).values())) > 1


def value_of(numeral: str, mark: str) -> float | None:
    """A numeral's value. `mark` counts only if the numeral can be read both ways."""
    values = readings(numeral)
    return values.get(mark, next(iter(values.values()), None))


def evident_mark(numerals: Iterable[str]) -> str:
    """The decimal mark that the numerals give away, or "" if they show none or both."""
    marks = {mark for n in numerals if len(readings(n)) == 1 for mark in readings(n)}
    return marks.pop() if len(marks) == 1 else ""
