"""Dates as files spell them."""

import datetime
import re
from collections.abc import Callable, Iterable

from critiquing.types import InputError
from recsite.catalog.importers.formats.rows import Row, plain

UNIX_EPOCH, SPREADSHEET_EPOCH = datetime.date(1970, 1, 1), datetime.date(1899, 12, 30)
SECONDS_A_DAY = 86_400
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)|((?:19|20)\d\d)(\d\d)(\d\d)$")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)[-/.,] ?(\d{4}|\d\d)\b")
_COUNT = re.compile(r"\d{5,13}(?:[.,]\d+)?")
_MONTH = rf"\b({'|'.join(MONTHS)})[a-z]*\.?"
_DAY = r"(\d\d?)(?:st|nd|rd|th|\.)?"
_DAY_MONTH = re.compile(rf"\b{_DAY}[ -](?:of )?{_MONTH},?[ -](\d{{4}}|\d\d)\b(?!:)")
_MONTH_DAY = re.compile(rf"{_MONTH},? (?:{_DAY},? )?(\d{{4}})\b")


def parse(cell: str, order: Callable[[], str]) -> datetime.date | None:
    """The day that a cell names. `order` is asked only about dates such as 01/02/2024."""
    text = plain(cell[:100]).strip().casefold()
    try:
        if match := _YEAR_FIRST.match(text):
            return _date(*filter(None, match.groups()))
        if _COUNT.fullmatch(text):
            return _counted(float(text.replace(",", ".")))
        if match := _YEAR_LAST.match(text):
            first, _, second, year = match.groups()
            day_first = (order() if _needs_order(match) else _evident_order(match)) == "dmy"
            return _date(year, second, first) if day_first else _date(year, first, second)
        if match := _DAY_MONTH.search(text):
            return _date(match[3], MONTHS.index(match[2]) + 1, match[1])
        if match := _MONTH_DAY.search(text):
            return _date(match[3], MONTHS.index(match[1]) + 1, match[2] or 1)
    except InputError:
        raise
    except (ValueError, OverflowError):
        pass
    return None


def without_time(cell: str) -> str:
    """A shorter spelling of the same day, if one is plain to see."""
    if cell[4] == cell[7] == "-":
        return cell[:10]
    if len(cell) == 13 and cell.isascii() and cell.isdecimal():
        return str(int(cell) // (1000 * SECONDS_A_DAY) * SECONDS_A_DAY)
    return cell


def order_of(rows: Iterable[Row], column: str) -> str:
    """The order of day and month in a column with dates that need one."""
    doubtful = None
    for row in rows:
        if match := _YEAR_LAST.match(plain(row.cells.get(column, "")[:100]).strip()):
            if order := _evident_order(match):
                return order
            doubtful = doubtful or (row if _needs_order(match) else None)
    assert doubtful
    raise doubtful.error(
        column,
        f"{doubtful.cells[column]!r} could have its day or its month first. "
        "Say which with --date-order dmy or --date-order mdy.",
    )


def _needs_order(match: re.Match[str]) -> bool:
    return not _evident_order(match) and int(match[1]) != int(match[3])


def _evident_order(match: re.Match[str]) -> str:
    if int(match[3]) > len(MONTHS):
        return "mdy"
    return "dmy" if int(match[1]) > len(MONTHS) or match[2] == "." else ""


def _date(*parts: str | int) -> datetime.date:
    year, month, day = map(int, parts)
    return datetime.date(year if year >= 100 else year + (2000 if year < 70 else 1900), month, day)


def _counted(count: float) -> datetime.date | None:
    """A spreadsheet's days since 1900, or Unix seconds or milliseconds."""
    if 20_000 < count < 80_000:
        return SPREADSHEET_EPOCH + datetime.timedelta(int(count))
    seconds = count / 1000 if count > 1e11 else count
    return UNIX_EPOCH + datetime.timedelta(seconds // SECONDS_A_DAY) if seconds > 1e8 else None
