"""Excel and OpenDocument workbooks: choose the sheet, and read its cells."""

import pickle
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO

import psutil

from critiquing.types import InputError, Remedy
from recsite.catalog.importers import limits
from recsite.catalog.importers.formats import decoding, sheet_reader
from recsite.catalog.importers.formats.rows import Row, as_cell
from recsite.catalog.importers.formats.tables import HEADER_ROWS, Grid, IsField, count_fields
from recsite.catalog.importers.report import Report

ZIP, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
POLL_SECONDS = 0.005
TOO_LARGE = f"unpacks to more than {limits.WORKBOOK_BYTES // limits.GIGABYTE} GB. Save it as CSV."
REMEDY = "Delete any stray cell far from the table and save it again, or save it as CSV."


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
    with tempfile.TemporaryFile(buffering=0) as book, tempfile.TemporaryFile() as output:
        with decoding.open_bytes(path) as file:
            while block := file.read(limits.MEGABYTE):
                book.write(block)
                if book.tell() > limits.WORKBOOK_BYTES:
                    raise InputError(TOO_LARGE, file=path.name)
        _read_apart(path.name, book, output)
        output.seek(0)
        sheets: sheet_reader.Sheets | str = pickle.load(output)
    if isinstance(sheets, str):
        raise InputError(f"cannot be read as a workbook: {sheets}. {REMEDY}", file=path.name)
    grids: dict[str, Grid] = {
        name: ([as_cell(value) for value in values] for values in rows)
        for name, (_, rows) in sheets.items()
    }
    return grids, {name for name, (is_hidden, _) in sheets.items() if is_hidden}


def _read_apart(name: str, book: IO[bytes], output: IO[bytes]) -> None:
    """Run the reader, with memory and time in proportion to the workbook's size."""
    size = _unpacked_size(name, book)
    memory = min(limits.READER_BYTES + limits.READER_GROWTH * size, limits.MOST_READER_BYTES)
    seconds = limits.READER_SECONDS + size // limits.MEGABYTE
    book.seek(0)
    command = [sys.executable, "-P", sheet_reader.__file__]
    with psutil.Popen(command, stdin=book, stdout=output, stderr=subprocess.DEVNULL) as reader:
        try:
            while reader.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    if reader.memory_info().rss > memory:
                        most = f"{memory // limits.MEGABYTE:,} MB of memory"
                        raise InputError(f"takes more than {most} to read. {REMEDY}", file=name)
                    if sum(reader.cpu_times()[:2]) > seconds:
                        problem = f"takes more than {seconds} seconds to read. {REMEDY}"
                        raise InputError(problem, file=name)
                time.sleep(POLL_SECONDS)
        finally:
            with suppress(psutil.NoSuchProcess):
                reader.kill()
    if reader.returncode:
        raise InputError(f"is damaged, or too large to read. {REMEDY}", file=name)


def _unpacked_size(name: str, book: IO[bytes]) -> int:
    size = book.tell()
    book.seek(0)
    if book.read(len(ZIP)) != ZIP:
        return size
    try:
        with zipfile.ZipFile(book) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
    except (zipfile.BadZipFile, RuntimeError, ValueError, *decoding.DAMAGE) as error:
        raise InputError(f"cannot be read as a workbook: {error}", file=name) from error
    if not sizes.keys() & {"xl/workbook.xml", "content.xml"}:
        problem = "is a zip archive, not an .xlsx or .ods workbook. Unpack it first."
        raise InputError(problem, file=name)
    if sum(sizes.values()) > limits.WORKBOOK_BYTES:
        raise InputError(TOO_LARGE, file=name)
    return sum(sizes.values())
