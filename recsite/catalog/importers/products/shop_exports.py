"""Shopify's and WooCommerce's exports, whose variants are folded into their products."""

import re
from collections.abc import Iterable

from recsite.catalog.importers.formats.rows import Row, header_key, one_line
from recsite.catalog.importers.report import Report

Columns = dict[str, str]  # each header, by its `header_key`
Aliases = dict[int, list[str]]  # gets the ids of each row's variants

VARIANT = "a variant of another row's product"

_OPTION = re.compile(r"(option ?\d|attribute \d+) name", re.IGNORECASE)


def shopify(rows: list[Row], columns: Columns, aliases: Aliases, report: Report) -> list[Row]:
    """A product's first row is its first variant. Later rows add variants and pictures."""
    products: dict[str, Row] = {}
    handle = columns.get("handle") or columns["urlhandle"]
    grams = columns.get("variantgrams") or columns.get("weightvaluegrams", "")
    for row in rows:
        first = products.setdefault(row.cells.get(handle, "").strip() or f"\0{row.number}", row)
        sku = row.cells.get(columns.get("variantsku") or columns.get("sku", ""), "")
        aliases.setdefault(first.number, []).append(sku)
        if first is row:
            _name_options(row, columns)
            row.cells.setdefault("Weight (g)", row.cells.get(grams, ""))
        else:
            report.merge(row, VARIANT, first.cells.get(columns.get("title", ""), ""))
    return _published(products.values(), columns.get("status", ""), report)


def woocommerce(rows: list[Row], columns: Columns, aliases: Aliases, report: Report) -> list[Row]:
    """A variable product has no price of its own, so its first variation gives what it lacks."""

    def cell(row: Row, key: str) -> str:
        return row.cells.get(columns.get(key, ""), "").strip()

    for row in rows:
        row.cells["Price"] = cell(row, "saleprice") or cell(row, "regularprice")
        _name_options(row, columns)
    products = [row for row in rows if "variation" not in cell(row, "type")]
    parents = {key: row for row in products for key in (cell(row, "sku"), f"id:{cell(row, 'id')}")}
    for row in rows:
        if "variation" not in cell(row, "type"):
            continue
        parent = parents.get(cell(row, "parent") or "\0")
        if parent is None:
            report.skip(row, "a variation without its product", cell(row, "name"))
            continue
        report.merge(row, VARIANT, cell(parent, "name"))
        aliases.setdefault(parent.number, []).extend([cell(row, "id"), cell(row, "sku")])
        if not parent.cells["Price"]:
            own = {columns.get(key) for key in ("id", "sku", "name", "published", "images")}
            parent.cells.update({h: c for h, c in row.cells.items() if c and h not in own})
    return _published(products, columns.get("published", ""), report)


def _name_options(row: Row, columns: Columns) -> None:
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
