"""What a shop shows today, by the columns in which any vendor says so."""

import datetime
import re

from recsite.catalog.importers import mapping
from recsite.catalog.importers.cells import dates
from recsite.catalog.importers.cells.answers import NO, YES
from recsite.catalog.importers.formats.rows import Row
from recsite.catalog.importers.shops.exports import Export

REASONS = UNPUBLISHED, HIDDEN = "not published in its shop", "hidden in its shop"

_STATUSES = ("status", "product status", "post status")
_NOT_LIVE = {"draft", "archived", "unlisted", "private", "pending", "proposed", "rejected", "trash"}
_NOT_LIVE |= {"inactive", "disabled", "deleted", "hidden", "unpublished", "future"}
_SWITCHES = (
    *("published", "published on online store", "is published", "product online"),
    *("visible", "is visible", "product visible", "active (0/1)"),
)
_ON, _OFF = YES | {""}, NO | {"-1", "2"}  # WooCommerce's draft is -1, and Magento's disabled 2
_VISIBILITIES = ("visibility in catalog", "visibility")
_INVISIBLE = {"hidden", "none", "not visible individually"}
_STARTS = ("date sale price starts", "special price from date", "sale start date")
_ENDS = ("date sale price ends", "special price to date", "sale end date")
_PERIOD = "sale price effective date"
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def keep_shown(export: Export) -> None:
    """Leave out drafts and hidden products."""
    unshown = [(export.column(name), _NOT_LIVE, UNPUBLISHED) for name in _STATUSES]
    unshown += [(name, _OFF, UNPUBLISHED) for name in _switches(export)]
    unshown += [(export.column(name), _INVISIBLE, HIDDEN) for name in _VISIBILITIES]
    for column, words, reason in unshown:
        if column:
            rows, export.rows = export.rows, []
            for row in rows:
                if export.word(row, column) in words:
                    detail = f"{export.name(row)}: {column} is {export.cell(row, column)}"
                    export.report.skip(row, reason, detail)
                else:
                    export.rows.append(row)


def _switches(export: Export) -> list[str]:
    """The columns that turn a product on and off. `Published` could as well hold a year."""
    columns = filter(None, map(export.column, _SWITCHES))
    return [c for c in columns if {export.word(row, c) for row in export.rows} <= _ON | _OFF]


def end_sales(export: Export) -> None:
    """Empty the sale prices that do not apply today, so that the usual ones count."""
    if not export.column(*_STARTS, *_ENDS, _PERIOD, "on sale"):
        return
    for column in mapping.matching(mapping.SALE_PRICES, export.headers):
        for row in export.rows:
            price = row.cells.get(column, "")
            if re.search("[1-9]", price) and (reason := _why_no_sale(export, row)):
                export.report.put_aside(row, reason, f"{export.name(row)} at {price}")
                row.cells[column] = ""


def _why_no_sale(export: Export, row: Row) -> str:
    start, end = export.cell(row, *_STARTS), export.cell(row, *_ENDS)
    if len(period := _ISO_DAY.findall(export.cell(row, _PERIOD))) == 2:
        start, end = period
    today = datetime.date.today()
    if (days := _days(end)) and max(days) < today:
        return "a sale that has ended"
    if (days := _days(start)) and min(days) > today:
        return "a sale that has not begun"
    return "a sale that is switched off" * (export.word(row, "on sale") in NO)


def _days(cell: str) -> list[datetime.date]:
    """The days that a cell can mean, since a spreadsheet may have written it as 1/2/24."""
    found = (dates.parse(cell, order.__str__) for order in ("dmy", "mdy") if cell)
    return [day for day in found if day]
