"""The rows of a file that are products, one row for each."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from critiquing.types import InputError, Remedy
from recsite.catalog.importers import limits
from recsite.catalog.importers.cells.prices import CURRENCIES
from recsite.catalog.importers.cells.units import SPELLINGS
from recsite.catalog.importers.formats.reader import RowReader
from recsite.catalog.importers.formats.rows import Exact, Row, header_key, headers_of
from recsite.catalog.importers.mapping import Mapper
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.products import with_reviews
from recsite.catalog.importers.report import Report
from recsite.catalog.importers.shops import layouts, storefront
from recsite.spreadsheet import from_text

_TYPE = re.compile(
    r"string|str|text|double|float(32|64)?|int(eger|32|64)?|number|numeric|decimal|bool(ean)?"
    r"|date(time)?|cat(egory|egorical)?|object|varchar(\(\d+\))?|units?|-+|%|shots|stars"
)
_TOTAL = re.compile(r"\s*(grand |sub)?(totals?|sum|average)\s*:?\s*", re.IGNORECASE)


@dataclass
class ProductTable:
    rows: list[Row]
    units: dict[str, str] = field(default_factory=dict)  # by column, from a row below the header
    aliases: dict[int, list[str]] = field(default_factory=dict)  # a row's variants' ids
    is_export: bool = False  # ours, whose products are final
    reviews: Callable[[Report], Iterator[Row]] | None = None  # if the same rows hold reviews


def product_table(
    reader: RowReader, mapper: Mapper, options: Options, report: Report, most: int | None = None
) -> ProductTable:
    """Read the rows that are products, or the first `most` of them."""
    name = reader.path.name
    rows = reader.rows(mapper.is_field, report, reviews=False)
    sample = list(islice(rows, with_reviews.SAMPLE_ROWS))
    rows, reviews = chain(sample, rows), None
    if both := with_reviews.find(sample, mapper, options):
        rows = both.products(islice(rows, most or None))

        def reviews(_: Report) -> Iterator[Row]:
            return both.reviews(reader.rows(mapper.is_field, Report(), reviews=False))

    wanted = islice(_wanted(rows, options, report), most or limits.PRODUCT_ROWS + 1)
    table = ProductTable(list(wanted), reviews=reviews)
    if len(table.rows) > limits.PRODUCT_ROWS:
        problem = f"has more than {limits.PRODUCT_ROWS:,} products. Take a part of them."
        raise InputError(problem, Remedy("category"), Remedy("least_reviews"), file=name)
    while table.rows and is_legend(table.rows[0]):
        legend = table.rows.pop(0)
        table.units |= {column: cell.strip("()[] ") for column, cell in legend.cells.items()}
        report.skip(legend, "a row of types or units")
    while table.rows and is_total(table.rows[-1]):
        report.skip(table.rows.pop(), "a row of totals")
    headers = headers_of(table.rows)
    is_ours = [header_key(header) for header in headers[:2]] == ["id", "name"]
    if is_ours and any(header.endswith("_opinion") for header in headers):
        _export(table)
    else:
        shop = layouts.on_show(table.rows, options, report)
        table.rows, table.aliases = shop.rows, shop.aliases
    if not table.rows:
        filtered = " that pass the filters" * bool(options.category or options.least_reviews)
        filtered = (
            " that its shop shows" if report.skipped.keys() & storefront.REASONS else filtered
        )
        raise InputError(f"holds no products{filtered}.", file=name)
    return table


def is_legend(row: Row) -> bool:
    """Whether a row gives its columns' types or units."""
    cells = [cell.strip("()[] ").casefold() for cell in row.cells.values() if cell.strip()]
    first = next(iter(row.cells.values()), "").strip()
    return (len(cells) > 1 or not first) and all(
        _TYPE.fullmatch(cell) or cell in SPELLINGS or cell in CURRENCIES for cell in cells
    )


def is_total(row: Row) -> bool:
    words = [cell for cell in row.cells.values() if re.search(r"[^\W\d]", cell)]
    return len(words) == 1 and _TOTAL.fullmatch(words[0]) is not None


def _wanted(rows: Iterable[Row], options: Options, report: Report) -> Iterator[Row]:
    """Filter as the rows stream, since Amazon's files hold millions."""
    category = options.category.casefold()
    for row in rows:
        ratings = row.cells.get("rating_number", "")
        if category and not any(
            category in cell.casefold()
            for header, cell in row.cells.items()
            if "categor" in header_key(header) or header_key(header) in ("type", "producttype")
        ):
            report.skip(row, "in another category", row.cells.get("title", ""))
        elif ratings.isdecimal() and float(ratings) < options.least_reviews:
            report.skip(row, "too few reviews", row.cells.get("title", ""))
        else:
            yield row


def _export(table: ProductTable) -> None:
    table.is_export = True
    for row in table.rows:
        for header, cell in row.cells.items():
            # We write no commas in numbers, but a spreadsheet that saves the file again may.
            row.cells[header] = from_text(cell) if "," in cell else Exact(from_text(cell))
