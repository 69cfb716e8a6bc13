"""What every page of corrections works from."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from recsite.accounts.access import ConsoleRequest
from recsite.catalog.console.catalogs import own_published
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.updates.corrections import Corrections, amended
from recsite.catalog.importers.updates.inventory import Inventory
from recsite.catalog.importers.updates.matching import is_code
from recsite.catalog.jobs import orders
from recsite.catalog.models import Catalog, StoredSnapshot
from recsite.catalog.revising.revisions import pending
from recsite.catalog.storage import inventories
from recsite.catalog.storage.snapshots import CatalogSnapshot


@lru_cache(maxsize=2)
def _inventory(snapshot_id: int) -> Inventory:
    return inventories.load(StoredSnapshot.objects.get(pk=snapshot_id))


@dataclass
class Desk:
    """A published catalog, with the corrections that wait to be published."""

    catalog: Catalog
    snapshot: CatalogSnapshot

    @classmethod
    def of(cls, request: ConsoleRequest, slug: str) -> "Desk":
        return cls(*own_published(request, slug))

    @property
    def inventory(self) -> Inventory:
        return _inventory(self.snapshot.id)

    @cached_property
    def products(self) -> dict[str, ProductRecord]:
        return {product.id: product for product in self.inventory.products}

    @cached_property
    def waiting(self) -> Corrections:
        return pending(list(self.catalog.corrections.order_by("pk")))

    @cached_property
    def corrections(self) -> Corrections:
        return amended(self.inventory.corrections, self.waiting)

    def correct(self, changes: Corrections) -> None:
        """A change back to what is published leaves nothing waiting."""
        published = self.inventory.corrections
        orders.correct(self.catalog, changes)
        orders.cancel(self.catalog, [key for key in changes if changes[key] == published.get(key)])

    def search(self, text: str) -> list[ProductRecord]:
        """The products that have every word in their name, or in a listing's name, id or SKU."""
        if not (words := text.casefold().split()):
            return self.inventory.products
        listings = self.inventory.listings
        codes = list(filter(is_code, {header for each in listings for header in each.cells}))
        texts = {
            each.id: " ".join(
                [each.id, each.name, *each.aliases, *(each.cells.get(code, "") for code in codes)]
            )
            for each in listings
        }

        def matches(product: ProductRecord) -> bool:
            known = " ".join([product.name, *map(texts.__getitem__, product.listings)]).casefold()
            return all(word in known for word in words)

        return list(filter(matches, self.inventory.products))
