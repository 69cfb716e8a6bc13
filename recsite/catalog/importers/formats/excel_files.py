"""Excel workbooks: choose the sheet, and read its cells."""

import io
import re
import zipfile
from itertools import chain, islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from critiquing.types import InputError, Remedy
from recsite.catalog.importers import limits
from recsite.catalog.importers.formats import decoding
from recsite.catalog.importers.formats.rows import Row, as_cell
from recsite.catalog.importers.formats.tables import HEADER_ROWS, Grid, IsField, count_fields
from recsite.catalog.importers.report import Report

XLSX, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_CELL_ADDRESS = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)(\d{1,10})["']""")


def grid(path: Path, sheet: str, option: str, is_field: IsField, report: Report) -> Grid:
    """The sheet that `option` has named, or else the first with the most headers that we know."""
    grids = _sheets(path)
    if sheet and sheet not in grids:
        problem = f"has no sheet {sheet!r}, only {', '.join(grids)}."
        raise InputError(problem, Remedy(option, list(grids)), file=path.name)
    heads = {name: list(islice(grid, HEADER_ROWS)) for name, grid in grids.items()}
    filled = [name for name, head in heads.items() if any(map(any, head))]
    if not filled:
        return iter(())
    sheet = sheet or max(
        filled, key=lambda name: max(count_fields(r, is_field) for r in heads[name])
    )
    for name in filled:
        if name != sheet:
            report.skip(Row(path.name, 1, {}), "another sheet", name)
    return chain(heads[sheet], grids[sheet])


def _sheets(path: Path) -> dict[str, Grid]:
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
        raise InputError(f"cannot be read as an Excel workbook: {error}", file=path.name) from error
    return {
        name: ([as_cell(value) for value in values] for values in sheet.iter_rows())
        for name, sheet in sheets.items()
        if sheet.end
    }


def _check_size(file: str, content: bytes) -> None:
    """The reader holds every cell up to the farthest one, so a tiny workbook can be huge."""
    too_large = InputError(
        f"unpacks to more than {limits.WORKBOOK_BYTES // limits.GIGABYTE} GB, or spans more "
        f"than {limits.WORKBOOK_CELLS:,} cells. Save it as CSV.",
        file=file,
    )
    if len(content) > limits.WORKBOOK_BYTES:
        raise too_large
    if not content.startswith(XLSX):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("is a zip archive, not an .xlsx workbook. Unpack it first.", file=file)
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
