"""Exports that tie a product's rows together by its handle: Shopify's, Medusa's and Wix's."""

import re

from recsite.catalog.importers import mapping
from recsite.catalog.importers.formats.rows import Row, header_key
from recsite.catalog.importers.shops import storefront
from recsite.catalog.importers.shops.exports import IN_STOCK, Export, set_option, set_stock

_HANDLES = ("handle", "url handle", "product handle", "handle id")
_OF_VARIANTS = re.compile(r"variant(id|sku|title|price\w*)|urlhandle|option1value|fieldtype")
_OPTION_NAME = re.compile(r"(variant)?option(\d+name|name\d+)")
_QUANTITIES = ("variant inventory qty", "inventory quantity", "variant inventory quantity")
_TRACKERS = ("variant inventory tracker", "inventory tracker", "variant manage inventory")
_POLICIES = (
    "variant inventory policy",
    "continue selling when out of stock",
    "variant allow backorder",
)
_SIGNS_OF_A_VARIANT = ("variant price", "price", "variant id")
_MEASURE = re.compile(r'\{\s*"value":\s*"?([\d.]+)"?,\s*"unit":\s*"(\w+)"\s*\}')


def is_export(export: Export) -> bool:
    keys = map(header_key, export.headers)
    return bool(export.column(*_HANDLES)) and any(map(_OF_VARIANTS.fullmatch, keys))


def fold(export: Export) -> None:
    """A product's first row is its first variant. Later rows add variants and pictures."""
    by_handle: dict[str, list[Row]] = {}
    for row in export.rows:
        by_handle.setdefault(export.cell(row, *_HANDLES) or f"\0{row.number}", []).append(row)
    variants = {rows[0].number: rows for rows in by_handle.values()}
    export.rows = [rows[0] for rows in by_handle.values()]
    for product in export.rows:
        for variant in variants[product.number]:
            export.fold(variant, product)
    storefront.keep_shown(export)
    options = [key for key in map(header_key, export.headers) if _OPTION_NAME.fullmatch(key)]
    for product in export.rows:
        for key in options:
            value = export.cell(product, key.replace("name", "value"))
            set_option(product, export.cell(product, key), value)
        _read_measures(product)
        _weigh(export, product)
        if not export.column(IN_STOCK):
            set_stock(product, IN_STOCK, [_stock(export, row) for row in variants[product.number]])


def _read_measures(row: Row) -> None:
    """Shopify writes a metafield of weight, length or volume as JSON."""
    for header, cell in row.cells.items():
        if measure := _MEASURE.fullmatch(cell):
            row.cells[header] = f"{measure[1]} {measure[2]}"


def _weigh(export: Export, row: Row) -> None:
    """The weight for shipping serves where no other is stated, unless it was left at 0."""
    grams = export.cell(row, "variant grams", "weight value (grams)")
    own = list(mapping.matching(("weight", "itemweight", "productweight"), list(row.cells)))
    if re.search("[1-9]", grams) and not any(row.cells[header].strip() for header in own):
        row.cells[own[0] if own else "Weight (g)"] = f"{grams} g"


def _stock(export: Export, row: Row) -> str:
    """A variant sells whatever its count, if nobody counts it or the shop takes backorders."""
    if not any(export.cell(row, name) for name in (*_QUANTITIES, *_SIGNS_OF_A_VARIANT)):
        return ""  # the row only adds a picture
    is_untracked = export.column(*_TRACKERS) and export.word(row, *_TRACKERS) in ("", "false")
    if is_untracked or export.word(row, *_POLICIES) in ("continue", "true"):
        return "yes"
    return export.cell(row, *_QUANTITIES)
