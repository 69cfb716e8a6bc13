"""Dates as files spell them, with the order of day and month settled for a whole column."""

import datetime
import re
from collections.abc import Callable, Iterable

from dateutil import parser

from critiquing.types import Remedy
from recsite.catalog.importers.formats.rows import Row, plain

UNIX_EPOCH, SPREADSHEET_EPOCH = datetime.date(1970, 1, 1), datetime.date(1899, 12, 30)
SECONDS_A_DAY = 86_400
NO_YEAR = datetime.datetime.min

_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)|((?:19|20)\d{6})$")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)[-/.,] ?(\d{4}|\d\d)\b")
_COUNT = re.compile(r"\d{5,13}(?:[.,]\d+)?")
_DAY = r"(\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?,?"
_IN_WORDS = re.compile(rf"\b(?:{_DAY}[ -](?:of )?)?{_MONTH}[ -](?:{_DAY},? )?(\d{{4}}|\d\d)\b(?!:)")
_TIME = re.compile(r" \d\d?:\d\d.*")


def parse(cell: str, order: Callable[[], str]) -> datetime.date | None:
    """The day that a cell names. `order` is asked only about dates such as 01/02/2024."""
    text, day_first = plain(cell[:100]).strip().casefold(), False
    # The parser is given the date alone: its fuzzy mode reads "5 stars, Jan 31, 2024" as 2031.
    if match := _YEAR_FIRST.match(text):
        parts = match.groups()
    elif _COUNT.fullmatch(text):
        return _counted(float(text.replace(",", ".")))
    elif match := _YEAR_LAST.match(text):
        parts = match.group(1, 3, 4)
        day_first = (order() if _needs_order(match) else _evident_order(match)) == "dmy"
    else:
        parts = match.groups() if (match := _IN_WORDS.search(text)) else ()
    try:
        found = parser.parse(" ".join(filter(None, parts)), default=NO_YEAR, dayfirst=day_first)
    except (ValueError, ArithmeticError):
        return None
    return found.date() if found.year > NO_YEAR.year else None


def without_time(cell: str) -> str:
    """A shorter spelling of the same day, so that each day is parsed only once."""
    if cell[4] == cell[7] == "-":
        return cell[:10]
    if len(cell) == 13 and cell.isascii() and cell.isdecimal():
        return str(int(cell) // (1000 * SECONDS_A_DAY) * SECONDS_A_DAY)
    return _TIME.sub("", cell)


def order_of(rows: Iterable[Row], column: str) -> str:
    """The order of day and month in a column with dates that need one."""
    doubtful = None
    for row in rows:
        if match := _YEAR_LAST.match(plain(row.cells.get(column, "")[:100]).strip()):
            if order := _evident_order(match):
                return order
            doubtful = doubtful or (row if _needs_order(match) else None)
    assert doubtful
    problem = f"{doubtful.cells[column]!r} could have its day or its month first."
    raise doubtful.error(column, problem, Remedy("date_order", ("dmy", "mdy")))


def _needs_order(match: re.Match[str]) -> bool:
    return not _evident_order(match) and int(match[1]) != int(match[3])


def _evident_order(match: re.Match[str]) -> str:
    return "mdy" if int(match[3]) > 12 else "dmy" if int(match[1]) > 12 or match[2] == "." else ""


def _counted(count: float) -> datetime.date | None:
    """A spreadsheet's days since 1900, or Unix seconds or milliseconds."""
    if 20_000 < count < 80_000:
        return SPREADSHEET_EPOCH + datetime.timedelta(int(count))
    seconds = count / 1000 if count > 1e11 else count
    return UNIX_EPOCH + datetime.timedelta(seconds // SECONDS_A_DAY) if seconds > 1e8 else None
