"""The whole catalog, as shown after a task. It knows nothing of conditions or of the ranking."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.core.paginator import Page, Paginator
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from critiquing.facets import level
from critiquing.types import Ints
from recsite.catalog import evidence
from recsite.shop.display import Formatter, formatter_of

PER_PAGE = 300
ROW = (
    '<tr id="row-{row}"><th scope="row">'
    '<label><input type="radio" name="product" value="{row}"> {name}</label>'
    "</th>{cells}<td>{reviews}</td></tr>"
)


class Listing(NamedTuple):
    headers: list[str]
    orders: dict[str, str]  # labels, by the value of `order`
    page: Page
    rows: SafeString


def listing(snapshot_id: int, search: str, order: str, page: str | None) -> Listing:
    """One page of the products, by name unless another order is asked for."""
    catalog = formatter_of(snapshot_id)
    orders = {"": "Name"} | {
        sign + key: f"{catalog.labels[key]}, {end} first"
        for key in catalog.valued
        for sign, end in (("", "lowest"), ("-", "highest"))
    }
    rows = _ordered(catalog, order if order in orders else "")
    if search:
        cards = evidence.search(catalog.snapshot, search, limit=len(rows))
        rows = rows[np.isin(rows, [catalog.products.row(card.id) for card in cards])]
    shown = Paginator(rows, PER_PAGE).get_page(page)
    html = mark_safe("".join(_row(snapshot_id, int(row)) for row in shown))
    return Listing(catalog.table([]).headers, orders, shown, html)


def _ordered(catalog: Formatter, order: str) -> Ints:
    if not order:
        return np.argsort(catalog.alphabetical)
    values = level(catalog.products, order.lstrip("-"), "value")
    return np.lexsort((catalog.alphabetical, -values if order.startswith("-") else values))


@lru_cache(10 * PER_PAGE)
def _row(snapshot_id: int, row: int) -> SafeString:
    """Kept as markup, since a template would take longer over a page of these than a critique."""
    catalog = formatter_of(snapshot_id)
    headers, (product,) = catalog.table([catalog.products.ids[row]])
    cells = zip(headers, product.cells, strict=True)
    reviews = format_html(
        '<a href="?reviews={}">{}{} review{}</a>',
        row,
        product.stars and f"{product.stars} ★ · ",
        f"{product.reviews:,}",
        "s" * (product.reviews != 1),
    )
    return format_html(
        ROW,
        row=row,
        name=product.name,
        cells=format_html_join("", '<td data-label="{}">{}</td>', cells),
        reviews=reviews if product.reviews else "No reviews",
    )
