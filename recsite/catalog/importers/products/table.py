"""The layouts of shops' exports, and of ours, made into one row for each product."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from critiquing.types import InputError
from recsite.catalog.importers import limits
from recsite.catalog.importers.cells.prices import CURRENCIES
from recsite.catalog.importers.cells.units import SPELLINGS
from recsite.catalog.importers.formats.reader import RowReader
from recsite.catalog.importers.formats.rows import Exact, Row, header_key, headers_of, one_line
from recsite.catalog.importers.mapping import Mapper
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.report import Report
from recsite.spreadsheet import from_text

VARIANT = "a variant of another row's product"

_TYPE = re.compile(
    r"string|str|text|double|float(32|64)?|int(eger|32|64)?|number|numeric|decimal|bool(ean)?"
    r"|date(time)?|cat(egory|egorical)?|object|varchar(\(\d+\))?|units?|-+|%|shots|stars"
)
_TOTAL = re.compile(r"\s*(grand |sub)?(totals?|sum|average)\s*:?\s*", re.IGNORECASE)
_OPTION = re.compile(r"(option ?\d|attribute \d+) name", re.IGNORECASE)


@dataclass
class ProductTable:
    rows: list[Row]
    units: dict[str, str] = field(default_factory=dict)  # by column, from a row below the header
    aliases: dict[int, list[str]] = field(default_factory=dict)  # a row's variants' ids
    is_export: bool = False  # ours, whose products are final


def product_table(
    source: RowReader, mapper: Mapper, options: Options, report: Report, most: int | None = None
) -> ProductTable:
    """Read the rows that are products, or the first `most` of them."""
    rows = _wanted(source.rows(mapper.is_field, report, reviews=False), options, report)
    table = ProductTable(list(islice(rows, most or limits.PRODUCT_ROWS + 1)))
    if len(table.rows) > limits.PRODUCT_ROWS:
        raise InputError(
            f"{source.path.name} has more than {limits.PRODUCT_ROWS:,} products. "
            "Take a part of them with --category or --least-reviews."
        )
    while table.rows and is_legend(table.rows[0]):
        legend = table.rows.pop(0)
        table.units |= {column: cell.strip("()[] ") for column, cell in legend.cells.items()}
        report.skip(legend, "a row of types or units")
    while table.rows and is_total(table.rows[-1]):
        report.skip(table.rows.pop(), "a row of totals")
    headers = headers_of(table.rows)
    columns = {header_key(header): header for header in headers}
    if {"handle", "variantprice"} <= columns.keys() or {"urlhandle", "price"} <= columns.keys():
        _shopify(table, columns, report)
    elif {"type", "name", "regularprice"} <= columns.keys():
        _woocommerce(table, columns, report)
    elif list(columns)[:2] == ["id", "name"] and any(h.endswith("_opinion") for h in headers):
        _export(table)
    if not table.rows:
        filtered = " that pass the filters" * bool(options.category or options.least_reviews)
        raise InputError(f"{source.path.name} holds no products{filtered}.")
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


def _shopify(table: ProductTable, columns: dict[str, str], report: Report) -> None:
    """A product's first row is its first variant. Later rows add variants and pictures."""
    products: dict[str, Row] = {}
    handle = columns.get("handle") or columns["urlhandle"]
    grams = columns.get("variantgrams") or columns.get("weightvaluegrams", "")
    for row in table.rows:
        first = products.setdefault(row.cells.get(handle, "").strip() or f"\0{row.number}", row)
        sku = row.cells.get(columns.get("variantsku") or columns.get("sku", ""), "")
        table.aliases.setdefault(first.number, []).append(sku)
        if first is row:
            _name_options(row, columns)
            row.cells.setdefault("Weight (g)", row.cells.get(grams, ""))
        else:
            report.merge(row, VARIANT, first.cells.get(columns.get("title", ""), ""))
    table.rows = _published(products.values(), columns.get("status", ""), report)


def _woocommerce(table: ProductTable, columns: dict[str, str], report: Report) -> None:
    """A variable product has no price of its own, so its first variation gives what it lacks."""

    def cell(row: Row, key: str) -> str:
        return row.cells.get(columns.get(key, ""), "").strip()

    for row in table.rows:
        row.cells["Price"] = cell(row, "saleprice") or cell(row, "regularprice")
        _name_options(row, columns)
    products = [row for row in table.rows if "variation" not in cell(row, "type")]
    parents = {key: row for row in products for key in (cell(row, "sku"), f"id:{cell(row, 'id')}")}
    for row in table.rows:
        if "variation" not in cell(row, "type"):
            continue
        parent = parents.get(cell(row, "parent") or "\0")
        if parent is None:
            report.skip(row, "a variation without its product", cell(row, "name"))
            continue
        report.merge(row, VARIANT, cell(parent, "name"))
        table.aliases.setdefault(parent.number, []).extend([cell(row, "id"), cell(row, "sku")])
        if not parent.cells["Price"]:
            own = {columns.get(key) for key in ("id", "sku", "name", "published", "images")}
            parent.cells.update({h: c for h, c in row.cells.items() if c and h not in own})
    table.rows = _published(products, columns.get("published", ""), report)


def _name_options(row: Row, columns: dict[str, str]) -> None:
    """Make a column of each pair such as `Option1 Name` and `Option1 Value`."""
    for header, name in list(row.cells.items()):
        if (option := _OPTION.fullmatch(header)) and name.strip():
            key = header_key(option[1])
            value = columns.get(f"{key}value") or columns.get(f"{key}values", "")
            if not row.cells.get(one_line(name)):
                row.cells[one_line(name)] = row.cells.get(value, "")


def _published(rows: Iterable[Row], status: str, report: Report) -> list[Row]:
    published = []
    for row in rows:
        if row.cells.get(status, "").strip().casefold() in ("draft", "archived", "0", "-1"):
            report.skip(row, "not published in its shop")
        else:
            published.append(row)
    return published
