"""WooCommerce's export, in which a variable product's prices are in the rows of its variations."""

import re

from recsite.catalog.importers.formats.rows import Row
from recsite.catalog.importers.shops import storefront, woocommerce_headers
from recsite.catalog.importers.shops.exports import Export, set_option, set_stock

_TYPE = re.compile(r"simple|variable|variation|grouped|external")
_ATTRIBUTE_NAME = re.compile(r"(attribute \d+) name", re.IGNORECASE)
_BETWEEN_OPTIONS = re.compile(r"(?<!\\), ")
_OF_THE_PARENT = ("id", "type", "sku", "name", "published", "images", "description", "parent")


def translate(export: Export, mapped: set[str]) -> None:
    """Give an export in another language its English headers."""
    english = woocommerce_headers.in_english(export.headers, export.rows)
    own = {name: header for header, name in english.items()}
    has_types = any(_TYPE.match(row.cells.get(own.get("Type", ""), "")) for row in export.rows[:9])
    is_woocommerce = has_types or "Visibility in catalog" in own
    if is_woocommerce and own.get("Regular price", "Regular price") != "Regular price":
        export.rename(english, keep=mapped)


def is_export(export: Export) -> bool:
    return all(map(export.column, ("type", "name", "regular price")))


def fold(export: Export) -> None:
    """A product takes what it lacks from its first variation that is for sale."""
    variations = [row for row in export.rows if "variation" in export.cell(row, "type")]
    export.rows = [row for row in export.rows if "variation" not in export.cell(row, "type")]
    parents = {
        key: row
        for row in export.rows
        for key in (export.cell(row, "sku"), f"id:{export.cell(row, 'id')}")
    }
    on_offer: dict[int, list[Row]] = {}
    for row in variations:
        parent = parents.get(export.cell(row, "parent") or "\0")
        if parent is None:
            export.report.skip(row, "a variation without its product", export.name(row))
        elif export.word(row, "published") in ("0", "-1"):
            export.report.skip(row, storefront.UNPUBLISHED, export.name(row))
            export.alias(row, parent)
        else:
            export.fold(row, parent)
            on_offer.setdefault(parent.number, []).append(row)
    storefront.keep_shown(export)
    attributes = [match[1] for match in map(_ATTRIBUTE_NAME.fullmatch, export.headers) if match]
    for product in export.rows:
        offers = on_offer.get(product.number, [])
        first = [row for row in offers if _price(export, row)][:1] or offers[:1]
        _read_attributes(export, attributes, product, first)
        if first and not _price(export, product):
            own = {export.column(name) for name in _OF_THE_PARENT}
            product.cells.update({h: c for h, c in first[0].cells.items() if c and h not in own})
        if column := export.column("in stock"):
            set_stock(product, column, [row.cells.get(column, "") for row in offers])


def _price(export: Export, row: Row) -> str:
    return export.cell(row, "regular price") or export.cell(row, "sale price")


def _read_attributes(export: Export, attributes: list[str], product: Row, first: list[Row]) -> None:
    """A bare comma parts options, of which the variation picks one. An escaped comma is text."""
    values = {
        export.cell(row, f"{attribute} name"): value
        for row in (product, *first)
        for attribute in attributes
        if (value := export.cell(row, f"{attribute} value(s)", f"{attribute} value"))
    }
    for name, value in values.items():
        options = _BETWEEN_OPTIONS.split(value)
        if len(options) > 1 and all(re.match(r"\d", option) for option in options):
            export.report.put_aside(product, "a choice of values", f"{name}: {value}")
        else:
            set_option(product, name, value.replace("\\,", ","))
