"""Ratings on any scale, as one to five stars."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from critiquing.types import InputError, Remedy
from recsite.catalog.importers.formats.rows import Row, is_unknown, plain
from recsite.catalog.importers.report import Report

STARS = 5
STRAY_SHARE = 0.05

_NUMBER = r"(\d{1,3}(?:[.,]\d+)?(?:e[-+]?\d\d?)?)"
_RATING = re.compile(
    rf"[^\d-]*{_NUMBER}\s*(?:(%)|(?:stars?\s*)?(?:/|out of|of|von|sur|de|su|из)\s*{_NUMBER})?\D*",
    re.IGNORECASE,
)
_HEADER_SCALE = re.compile(r"(?:out of|/|\d ?(?:-|–|to)) ?(\d{1,3})\b", re.IGNORECASE)
_WORDS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5}


@lru_cache(maxsize=4096)
def parse(cell: str) -> tuple[float, float | None] | None:
    """A rating, with the best possible one if the cell names it."""
    text = plain(cell[:100]).strip().casefold()
    if match := _RATING.fullmatch(text):
        value, percent, best = (part and part.replace(",", ".") for part in match.groups())
        return float(value), 100 if percent else float(best) if best else None
    count = _WORDS.get(re.sub(r" stars?$", "", text)) or len(re.findall("[★⭐*]", text))
    return (count, STARS) if count else None


def is_unrated(cell: str) -> bool:
    return not cell or is_unknown(cell) or cell.strip() in ("-1", "-1.0")


@dataclass
class RatingColumn:
    header: str
    scale: float
    option: str  # the one that names the scale
    patience: float  # how many ratings may exceed the scale, beyond a share of the rows

    def __post_init__(self) -> None:
        self.stars = lru_cache(maxsize=4096)(self._stars)

    def _stars(self, cell: str) -> float | None:
        """Stars in proportion to the scale, and at least one. On five stars, 0 means unrated."""
        value, best = parse(cell) or (-1, None)
        best = best or self.scale
        if not 0 <= value <= best or (value == 0 and best == STARS):
            return None
        return max(1.0, round(STARS * value / best, 2))

    def unread(self, row: Row, report: Report) -> None:
        """Report a cell that gave no stars. Many above the scale show that it was misjudged."""
        if not is_unrated(cell := row.cells.get(self.header, "")):
            report.put_aside(row, "rating cannot be read", cell)
            value, best = parse(cell) or (0, None)
            self.patience -= not best and value > self.scale
            if self.patience + STRAY_SHARE * row.number < 0:
                raise _doubt(row, self.header, self.option)


def scale_of(rows: Sequence[Row], column: str, option: str, likely: float = STARS) -> float:
    """The best rating that a column's bare numbers can give. A `likely` one needs less proof."""
    if named := _HEADER_SCALE.search(column):
        return float(named[1]) or STARS
    cells = Counter(row.cells.get(column, "") for row in rows)
    bare = {cell: rating[0] for cell in cells if (rating := parse(cell)) and not rating[1]}
    values = sorted(value for cell, value in bare.items() for _ in range(cells[cell]))
    if not values:
        return STARS
    strays = max(int(STRAY_SHARE * len(values)), len(values) > STARS)
    highest, upper = values[-1 - strays], values[-1 - max(1, len(values) // 4) % len(values)]
    if highest <= STARS and not (highest == 1 and values[0] < 1):
        return STARS
    if upper > STARS and highest <= 10 and values[-1] > 7:
        return 10
    if upper > 20 and highest <= 100:
        return 100
    if likely / 2 < highest <= likely > STARS:
        return likely
    row = next(row for row in rows if bare.get(row.cells.get(column, "")) == highest)
    raise _doubt(row, column, option)


def _doubt(row: Row, column: str, option: str) -> InputError:
    problem = f"ratings such as {row.cells[column]!r} leave the best possible one in doubt."
    return row.error(column, problem, Remedy(option))
