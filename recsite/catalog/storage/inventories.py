"""A snapshot's listings and corrections."""

import gzip
import io
from contextlib import suppress

import numpy as np

from critiquing.domain import Domain
from critiquing.types import InputError
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.updates.features import adapt
from recsite.catalog.importers.updates.inventory import Inventory
from recsite.catalog.importers.updates.told import FORMATS
from recsite.catalog.models import Product, StoredSnapshot
from recsite.catalog.storage import files, snapshots

ROLE = "inventory"


def save(dataset_id: int, dumped: bytes) -> None:
    files.save(io.BytesIO(gzip.compress(dumped, 1)), ROLE, dataset_id=dataset_id)


def load(snapshot: StoredSnapshot | None) -> Inventory:
    """A copy that may be changed."""
    return Inventory.load(dumped(snapshot))


def for_domain(snapshot: StoredSnapshot | None, domain: Domain | None) -> Inventory:
    """With the values that its listings have if the features are `domain`'s."""
    inventory = load(snapshot)
    if snapshot and domain:
        with suppress(InputError):  # the import will say so
            adapt(inventory, Domain.model_validate_json(snapshot.domain), domain)
    return inventory


def dumped(snapshot: StoredSnapshot | None) -> bytes:
    if not snapshot:
        return Inventory().dump()
    if file := files.find(ROLE, dataset_id=snapshot.dataset_id):
        return gzip.decompress(b"".join(files.chunks(file)))
    return _of_products(snapshot).dump()


def _of_products(stored: StoredSnapshot) -> Inventory:
    """Release 1.0.0 kept no listings, so its products stand for them."""
    snapshot = snapshots.load(stored.pk)
    numbers = dict(zip(snapshot.domain.keys, snapshot.products.values.T.tolist(), strict=True))
    rows = Product.objects.filter(dataset_id=stored.dataset_id).order_by("row")
    details = rows.values_list("bullets", "listings")
    products = [
        ProductRecord(
            id=card.id,
            name=card.name,
            values={key: each[row] for key, each in numbers.items() if not np.isnan(each[row])}
            | {key: str(each[row]) for key, each in snapshot.products.choices.items() if each[row]},
            labels=card.labels,
            bullets=tuple(bullets),
            url=card.url,
            picture=card.picture,
            listings=tuple(dict.fromkeys([card.id, *listings])),
        )
        for row, (card, (bullets, listings)) in enumerate(
            zip(snapshot.info.values(), details, strict=True)
        )
    ]
    imported = StoredSnapshot.objects.filter(dataset_id=stored.dataset_id).earliest("created")
    inventory = Inventory(currency=imported.currency, products=products)
    options = Options(**files.load_json(stored.dataset_id, "options") or {})
    inventory.told.note(options, options.map)
    inventory.told.offered |= options.model_dump(include=FORMATS, exclude_defaults=True)
    inventory.put(products)
    return inventory
