"""CSV and TSV: find the separator, and cut the lines into cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from critiquing.types import InputError
from recsite.catalog.importers import limits
from recsite.catalog.importers.formats import decoding

SEPARATORS = ",;\t|"
SAMPLE_LINES = 200
CELL_LINES = 1000

_OPENS_QUOTE = re.compile(r'(?:^|\t) *"')
_ROW_IN_A_CELL = re.compile(r"[\r\n][^\t\r\n]+\t[^\r\n]*\t")


def grid(path: Path, encoding: str) -> Iterator[list[str]]:
    csv.field_size_limit(limits.LINE_CHARACTERS)
    lines = decoding.read_lines(path, encoding)
    sample: list[str] = []
    size = 0
    for line in lines:
        sample.append(line)
        size += len(line)
        if len(sample) == SAMPLE_LINES or size > limits.MEGABYTE:
            break
    separator = max(SEPARATORS, key=lambda separator: _regularity(sample, separator))
    if separator == "\t":
        yield from _tab_separated(chain(sample, lines), may_quote=not _unquoted(sample))
        return
    reader = csv.reader(
        chain(sample, lines),
        delimiter=separator,
        skipinitialspace=True,
        # Without this, one stray quotation mark would swallow the rows below it.
        strict=True,
    )
    count = 0
    try:
        for cells in reader:
            count += 1
            yield cells
    except csv.Error as error:
        problem = (
            f"a quoted cell does not end where it should ({error}). "
            'Inside quotes, write a quotation mark twice: "15"" screen".'
        )
        raise InputError(problem, file=path.name, row=count + 1) from error


def _tab_separated(lines: Iterator[str], may_quote: bool) -> Iterator[list[str]]:
    """Many programs never quote, so a quotation mark counts only if it closes as it should."""
    unread: deque[str] = deque()

    def take(taken: list[str]) -> Iterator[str]:
        yield taken[0]
        while line := unread.popleft() if unread else next(lines, ""):
            taken.append(line)
            if len(taken) > CELL_LINES:
                return
            yield line

    while line := unread.popleft() if unread else next(lines, ""):
        if may_quote and '"' in line and _OPENS_QUOTE.search(line):
            taken = [line]
            with suppress(csv.Error):
                cells = next(
                    csv.reader(take(taken), "excel-tab", skipinitialspace=True, strict=True)
                )
                if not any(map(_ROW_IN_A_CELL.search, cells)):
                    yield cells
                    continue
            unread.extendleft(reversed(taken[1:]))
        yield line.rstrip("\r\n").split("\t")


def _regularity(sample: list[str], separator: str) -> tuple[float, int]:
    """The share of rows that this separator cuts into the same number of cells, and how many."""
    reader = csv.reader(sample, delimiter=separator, skipinitialspace=True)
    widths = Counter(len(cells) for cells in reader if "".join(cells).strip())
    scores = [(rows / widths.total(), width) for width, rows in widths.items() if width > 1]
    return max(scores, default=(0, 0))


def _unquoted(sample: list[str]) -> bool:
    """Whether tab-separated lines treat a quotation mark as any other character, as many do."""
    rows = [line.rstrip("\r\n").split("\t") for line in sample if line.strip()]
    opened = [cell for cells in rows for cell in cells if cell.startswith('"')]
    regular = len({len(cells) for cells in rows}) == 1
    return regular and not all(re.fullmatch(r'"([^"]|"")*"', cell) for cell in opened)
