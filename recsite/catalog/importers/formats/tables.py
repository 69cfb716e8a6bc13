"""Find the table in a grid of cells, among whatever stands above and below it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from recsite.catalog.importers.formats.rows import Row, check_width, new_row, one_line
from recsite.catalog.importers.report import Report

HEADER_ROWS = 30

Grid = Iterator[list[str]]
IsField = Callable[[str], bool]

_NUMBER = re.compile(r"\W{0,3}\d[\d.,\s]*")


def table_rows(file: str, grid: Grid, is_field: IsField, report: Report) -> Iterator[Row]:
    numbered = enumerate(grid, 1)
    head = []
    for number, cells in islice((each for each in numbered if _is_filled(each[1])), HEADER_ROWS):
        check_width(file, number, len(cells))
        head.append((number, cells))
    if not head:
        return
    top = _header_row([cells for _, cells in head], is_field)
    for number, cells in head[:top]:
        report.skip(Row(file, number, {}), "above the header", " ".join(cells).strip())
    header_cells = head[top][1]
    headers = _distinct(header_cells)
    width = len(headers)
    for number, cells in chain(head[top + 1 :], numbered):
        if not ((cells and cells[0].strip()) or _is_filled(cells)):
            continue
        row = new_row((file, number, dict(zip(headers, cells))))  # noqa: B905
        if len(cells) > width and _is_filled(cells[width:]):
            check_width(file, number, len(cells))
            report.skip(row, "more cells than the header has", ", ".join(cells))
        elif cells == header_cells:
            report.skip(row, "the header again")
        else:
            yield row


def _is_filled(cells: list[str]) -> bool:
    return bool("".join(cells).strip())


def count_fields(cells: Iterable[str], is_field: IsField) -> int:
    return sum(map(is_field, {cell for cell in cells if 0 < len(cell) < 100}))


def _header_row(head: list[list[str]], is_field: IsField) -> int:
    """The row with the most headers that we know, or else the first full row of words."""
    known = [count_fields(cells, is_field) for cells in head]
    if max(known) >= 2:
        return known.index(max(known))
    filled = [[cell for cell in cells if cell.strip()] for cells in head]
    usual = Counter(map(len, filled)).most_common(1)[0][0]
    full = [index for index, cells in enumerate(filled) if len(cells) >= 0.6 * usual]
    widest = max(full[:3], key=lambda index: known[index])
    return full[0] if any(map(_NUMBER.fullmatch, filled[widest])) else widest


def _distinct(cells: list[str]) -> list[str]:
    headers: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        header = one_line(cell) or f"column {place}"
        while header in headers:
            header = f"{header} #{place}"
        headers[header] = None
    return list(headers)
