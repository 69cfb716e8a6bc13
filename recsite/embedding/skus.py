"""Finding a product by the id that its owner's shop knows it by."""

from functools import lru_cache

from critiquing.types import InputError
from recsite.catalog.models import Product
from recsite.catalog.storage.snapshots import CatalogSnapshot


def product_with(snapshot: CatalogSnapshot, sku: str) -> str:
    """The id of the product that has this SKU, as its own or as a merged listing's."""
    if sku in snapshot.info:
        return sku
    if product := _merged(snapshot.id, snapshot.dataset_id).get(sku):
        return product
    raise InputError(f"There is no product {sku!r} in this catalog.")


@lru_cache(8)
def _merged(snapshot_id: int, dataset_id: int) -> dict[str, str]:
    """Cached by the snapshot's id too, since a restored database can repeat a dataset's."""
    rows = Product.objects.filter(dataset_id=dataset_id).values_list("key", "listings")
    return {sku: key for key, listings in rows for sku in listings if sku != key}
