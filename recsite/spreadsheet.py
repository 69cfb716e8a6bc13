"""CSV in which people's text stays text when a spreadsheet opens it."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
ROWS_PER_CHUNK = 1000


def as_text(cell: object) -> object:
    """Put an apostrophe before text that would be run as a formula. Numbers pass unchanged."""
    if isinstance(cell, str) and cell.lstrip("' ").startswith(FORMULA_STARTS):
        return f"'{cell}"
    return cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and as_text(cell) != cell else cell


def csv_chunks(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Stream rows as CSV."""
    remaining = iter(rows)
    while chunk := list(islice(remaining, ROWS_PER_CHUNK)):
        text = io.StringIO()
        csv.writer(text).writerows(map(as_text, row) for row in chunk)
        yield text.getvalue()
