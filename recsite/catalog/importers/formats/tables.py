"""Separated text and workbooks: find the table among whatever stands above and below it."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from critiquing.types import InputError
from recsite.catalog.importers import limits
from recsite.catalog.importers.formats import decoding
from recsite.catalog.importers.formats.rows import Row, as_cell, check_width, new_row, one_line
from recsite.catalog.importers.report import Report

XLSX, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
SEPARATORS = ",;\t|"
SAMPLE_LINES = 200
HEADER_ROWS = 30

Grid = Iterator[list[str]]
IsField = Callable[[str], bool]

_NUMBER = re.compile(r"\W{0,3}\d[\d.,\s]*")
_CELL_ADDRESS = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)(\d{1,10})["']""")


def text_rows(path: Path, encoding: str, is_field: IsField, report: Report) -> Iterator[Row]:
    return _rows(path.name, _text_grid(path, encoding), is_field, report)


def workbook_rows(path: Path, sheet: str, is_field: IsField, report: Report) -> Iterator[Row]:
    """The rows of the named sheet, or else of the first with the most headers that we know."""
    grids = _sheets(path)
    if sheet and sheet not in grids:
        raise InputError(f"{path.name} has no sheet {sheet!r}, only {', '.join(grids)}.")
    heads = {name: list(islice(grid, HEADER_ROWS)) for name, grid in grids.items()}
    filled = [name for name, head in heads.items() if any(map(any, head))]
    if not filled:
        return iter(())
    sheet = sheet or max(filled, key=lambda name: max(_fields(r, is_field) for r in heads[name]))
    for name in filled:
        if name != sheet:
            report.skip(Row(path.name, 1, {}), "another sheet", name)
    return _rows(path.name, chain(heads[sheet], grids[sheet]), is_field, report)


def _rows(file: str, grid: Grid, is_field: IsField, report: Report) -> Iterator[Row]:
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


def _fields(cells: Iterable[str], is_field: IsField) -> int:
    return sum(map(is_field, {cell for cell in cells if 0 < len(cell) < 100}))


def _header_row(head: list[list[str]], is_field: IsField) -> int:
    """The row with the most headers that we know, or else the first full row of words."""
    known = [_fields(cells, is_field) for cells in head]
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


def _text_grid(path: Path, encoding: str) -> Grid:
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
    reader = csv.reader(
        chain(sample, lines),
        delimiter=separator,
        skipinitialspace=True,
        # Without this, one stray quotation mark would swallow the rows below it.
        strict=True,
        quoting=csv.QUOTE_NONE if separator == "\t" and _unquoted(sample) else csv.QUOTE_MINIMAL,
    )
    count = 0
    try:
        for cells in reader:
            count += 1
            yield cells
    except csv.Error as error:
        raise InputError(
            f"{path.name}, row {count + 1}: a quoted cell does not end where it should ({error}). "
            'Inside quotes, write a quotation mark twice: "15"" screen".'
        ) from error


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


def _sheets(path: Path) -> dict[str, Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    with decoding.open_bytes(path) as file:
        content = file.read(limits.WORKBOOK_BYTES + 1)
    try:
        _check_size(path.name, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        }
    except InputError:
        raise
    except (CalamineError, zipfile.BadZipFile, RuntimeError, ValueError, *decoding.DAMAGE) as error:
        raise InputError(f"{path.name} cannot be read as an Excel workbook: {error}") from error
    return {
        name: ([as_cell(value) for value in values] for values in sheet.iter_rows())
        for name, sheet in sheets.items()
        if sheet.end
    }


def _check_size(file: str, content: bytes) -> None:
    """The reader holds every cell up to the farthest one, so a tiny workbook can be huge."""
    too_large = InputError(
        f"{file} unpacks to more than {limits.WORKBOOK_BYTES // limits.GIGABYTE} GB, or spans more "
        f"than {limits.WORKBOOK_CELLS:,} cells. Save it as CSV."
    )
    if len(content) > limits.WORKBOOK_BYTES:
        raise too_large
    if not content.startswith(XLSX):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{file} is a zip archive, not an .xlsx workbook. Unpack it first.")
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise too_large
        cells = 0
        for member in archive.infolist():
            height = width = 0
            with archive.open(member) as part:
                block = b""
                while more := part.read(limits.MEGABYTE):
                    block = block[-100:] + more
                    addresses = _CELL_ADDRESS.findall(block)
                    height = max([height, *(int(row) for _, row in addresses)])
                    width = max([width, *map(_column_number, {column for column, _ in addresses})])
            cells += height * width
            if cells > limits.WORKBOOK_CELLS:
                raise too_large


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[:8].upper()[::-1]))
