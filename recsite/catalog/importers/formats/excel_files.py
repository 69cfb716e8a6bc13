"""Excel and OpenDocument workbooks: choose the sheet, and read its cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import accumulate, chain, islice
from pathlib import Path
from xml.etree.ElementTree import Element

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from critiquing.types import InputError, Remedy
from recsite.catalog.importers import limits
from recsite.catalog.importers.formats import decoding, xml_files
from recsite.catalog.importers.formats.rows import Row, as_cell
from recsite.catalog.importers.formats.tables import HEADER_ROWS, Grid, IsField, count_fields
from recsite.catalog.importers.report import Report

ZIP, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CELL_ADDRESS = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)(\d{1,10})["']""")


def grid(path: Path, sheet: str, option: str, is_field: IsField, report: Report) -> Grid:
    """The sheet that `option` has named, or else the visible one with most known headers."""
    grids, hidden = _sheets(path)
    if sheet and sheet not in grids:
        problem = f"has no sheet {sheet!r}, only {', '.join(grids)}."
        raise InputError(problem, Remedy(option, list(grids)), file=path.name)
    heads = {name: list(islice(grid, HEADER_ROWS)) for name, grid in grids.items()}
    filled = [name for name, head in heads.items() if any(map(any, head))]
    if not filled:
        return iter(())
    sheet = sheet or max(
        filled,
        key=lambda name: (name not in hidden, max(count_fields(r, is_field) for r in heads[name])),
    )
    for name in filled:
        if name != sheet:
            report.skip(
                Row(path.name, 1, {}), "a hidden sheet" if name in hidden else "another sheet", name
            )
    return chain(heads[sheet], grids[sheet])


def _sheets(path: Path) -> tuple[dict[str, Grid], set[str]]:
    """Each sheet that has cells, and the names of those that are hidden."""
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
        raise InputError(f"cannot be read as a workbook: {error}", file=path.name) from error
    grids: dict[str, Grid] = {
        name: ([as_cell(value) for value in values] for values in sheet.iter_rows())
        for name, sheet in sheets.items()
        if sheet.end
    }
    return grids, {s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible}


def _check_size(file: str, content: bytes) -> None:
    """The reader holds every cell up to the farthest one, so a tiny workbook can be huge."""
    too_large = InputError(
        f"unpacks to more than {limits.WORKBOOK_BYTES // limits.GIGABYTE} GB, or spans more "
        f"than {limits.WORKBOOK_CELLS:,} cells. Save it as CSV.",
        file=file,
    )
    if len(content) > limits.WORKBOOK_BYTES:
        raise too_large
    if not content.startswith(ZIP):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        is_excel = "xl/workbook.xml" in archive.namelist()
        if not (is_excel or "content.xml" in archive.namelist()):
            problem = "is a zip archive, not an .xlsx or .ods workbook. Unpack it first."
            raise InputError(problem, file=file)
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise too_large
        spans = _xlsx_spans(archive) if is_excel else _ods_spans(archive, file)
        if any(cells > limits.WORKBOOK_CELLS for cells in accumulate(spans)):
            raise too_large


def _xlsx_spans(archive: zipfile.ZipFile) -> Iterator[int]:
    for member in archive.infolist():
        height = width = 0
        with archive.open(member) as part:
            block = b""
            while more := part.read(limits.MEGABYTE):
                block = block[-100:] + more
                addresses = _CELL_ADDRESS.findall(block)
                height = max([height, *(int(row) for _, row in addresses)])
                width = max([width, *map(_column_number, {column for column, _ in addresses})])
        yield height * width


def _ods_spans(archive: zipfile.ZipFile, file: str) -> Iterator[int]:
    """How much each row adds to the span. Empty runs to a sheet's edges add nothing."""
    height = width = span = 0
    with archive.open("content.xml") as part:
        for row in xml_files.elements(part, file, ("table-row", "table-column")):
            if row.tag.endswith("column"):  # a sheet begins with its columns
                height = width = span = 0
                continue
            height += max(1, int(row.get(f"{_TABLE}number-rows-repeated", 1)))
            ends = accumulate(
                max(1, int(c.get(f"{_TABLE}number-columns-repeated", 1))) for c in row
            )
            if filled := [end for end, cell in zip(ends, row, strict=True) if _is_filled(cell)]:
                width = max(width, filled[-1])
                yield height * width - span
                span = height * width


def _is_filled(cell: Element) -> bool:
    return len(cell) > 0 or any("value" in name or "formula" in name for name in cell.attrib)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[:8].upper()[::-1]))
