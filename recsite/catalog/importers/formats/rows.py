"""Every format is read into rows of text."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from critiquing.types import InputError, Remedy
from recsite.catalog.importers import limits
from recsite.catalog.importers.formats import markup

_UNKNOWN = re.compile(
    r"[\W_]*|n\.?/?[ad]\.?|nan|nat|null|nil|none|\\n|<na>|undefined|unknown|unspecified|missing"
    r"|(currently )?unavailable|not (available|applicable|found|specified|stated|known|listed)"
    r"|no (data|info(rmation)?)|tb[acd]|k\.? ?a\.?|#(n/a|\w+(/0)?[!?])",
    re.IGNORECASE,
)
_LINE_BREAK = re.compile(r"\r\n?")
_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")
_SIGNS = str.maketrans("−", "-", "™®")
# Most text needs no cleaning, and a look at its bytes is several times faster than a search.
_SUSPECT_BYTES = bytes([*range(9), *range(11, 32)]) + b"&<\x7f\xc2\xed\xef"
_SOUND_BYTES = bytes(byte not in _SUSPECT_BYTES for byte in range(256))


class Row(NamedTuple):
    """A table's row, numbered as a spreadsheet would, or a JSON record, counted from 1."""

    file: str
    number: int
    cells: dict[str, str]

    def error(self, column: str, problem: str, *remedies: Remedy) -> InputError:
        return InputError(problem, *remedies, file=self.file, row=self.number, column=column)


# A named tuple's own constructor is written in Python, which tells over a million rows.
new_row: Callable[[tuple[str, int, dict[str, str]]], Row] = partial(tuple.__new__, Row)


class Exact(str):
    """A cell that its file stored as a number, so that its point is surely a decimal point."""

    __slots__ = ()


def as_cell(value: object) -> str:
    """The text of a value from a workbook or from JSON."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return Exact(repr(value).removesuffix(".0"))
    return "" if value is None else str(value)


def headers_of(rows: Iterable[Row]) -> list[str]:
    """Every column that any of the rows has, in the order of first appearance."""
    headers: dict[str, str] = {}
    for row in rows:
        headers.update(row.cells)
    return list(headers)


def check_width(file: str, number: int, width: int) -> None:
    if width > limits.COLUMNS:
        raise InputError(f"more than {limits.COLUMNS:,} columns.", file=file, row=number)


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """A header without its letter case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", header).casefold())


def in_words(header: str) -> str:
    """`details.BatteryLife` as `battery life`. Abbreviations keep their capitals."""
    name = re.sub(r"^(\w+\.)+(?=\w)", "", header)
    words = re.sub(r"_|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name).split()
    return " ".join(word if word.isupper() and len(word) <= 4 else word.lower() for word in words)


def is_unknown(cell: str) -> bool:
    """Whether a cell is empty, or one of the usual ways to say so."""
    return len(cell) < 40 and _UNKNOWN.fullmatch(cell.strip()) is not None


def clean(text: str) -> str:
    """Text as its writer meant it: one kind of line end, no markup, no control characters."""
    if 0 in text.encode("utf-8", "surrogatepass").translate(_SOUND_BYTES):
        text = markup.as_text(text)
        text = _UNPRINTABLE.sub("", _LINE_BREAK.sub("\n", text)).replace("\xa0", " ")
    return (text if text.isascii() else unicodedata.normalize("NFC", text)).strip()


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def as_key(cell: str) -> str:
    """An id as it is compared. Spreadsheets turn 12 into 12.0."""
    if cell.isascii() and cell.isalnum():
        return str(cell)
    key = plain(key) if (key := one_line(cell)).isdecimal() else key
    return key[:-2] if key.endswith(".0") and key[:-2].isdecimal() else key


def plain(text: str) -> str:
    """Text for patterns to search, with ordinary digits, spaces and signs."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_SIGNS))
