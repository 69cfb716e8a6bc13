"""The codes by which an owner's shop knows products. An export often has them beside its ids."""

from functools import lru_cache
from typing import NamedTuple

from critiquing.types import InputError
from recsite.catalog.importers.formats.rows import header_key
from recsite.catalog.importers.updates.joining import listings_by_key
from recsite.catalog.importers.updates.uploading import Upload
from recsite.catalog.models import StoredSnapshot
from recsite.catalog.storage import inventories
from recsite.catalog.storage.snapshots import MOST_SNAPSHOTS, CatalogSnapshot

SKU_HEADERS = ("sku", "variantsku", "productsku")


class _Codes(NamedTuple):
    products: dict[str, str]  # by any code that names only one
    skus: dict[str, str]  # by product


def product_with(snapshot: CatalogSnapshot, code: str) -> str:
    """The product with this id or SKU, as its own, a variant's or a merged listing's."""
    product = code if code in snapshot.info else _codes(snapshot.id).products.get(code)
    if product is None or product not in snapshot.info:
        raise InputError(f"There is no product {code!r} in this catalog.")
    return product


def sku_of(snapshot: CatalogSnapshot, product: str) -> str:
    """That of the listing whose price is shown or, without one, its id."""
    return _codes(snapshot.id).skus.get(product, product)


@lru_cache(MOST_SNAPSHOTS)
def _codes(snapshot_id: int) -> _Codes:
    inventory = inventories.load(StoredSnapshot.objects.get(pk=snapshot_id))
    owners, products = inventory.owners(), {}
    for code, listings in listings_by_key(inventory, Upload(), "SKU").items():
        if len(named := {owners[each] for each in listings}) == 1:
            products[code] = named.pop()
    written = {
        listing.id: cell.strip()
        for listing in inventory.listings
        for header, cell in listing.cells.items()
        if header_key(header) in SKU_HEADERS and cell.strip()
    }
    firsts = {each.id: each.listings[0] for each in inventory.products if each.listings}
    return _Codes(products, {key: written.get(first, first) for key, first in firsts.items()})
