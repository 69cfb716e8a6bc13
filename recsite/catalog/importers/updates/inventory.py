"""All that a catalog has been told about its products."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from recsite.catalog.importers.formats.rows import Exact
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.updates.corrections import Corrections, Subject, of_kind
from recsite.catalog.importers.updates.told import Told

OWN_FIELDS = ("name", "bullets", "url", "picture", "in_stock")  # beside the features


class Origin(NamedTuple):
    upload: int  # a place in `Inventory.uploads`
    row: int
    column: str


@dataclass(eq=False)
class StoredListing:
    """The rows that all uploads have had for one listing, each laid over the last."""

    id: str
    fields: dict[str, Any] = field(default_factory=dict)  # from columns; None for an empty cell
    labels: dict[str, str] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)  # none for a product's own values
    cells: dict[str, str] = field(default_factory=dict)  # as written, by header
    exact: list[str] = field(default_factory=list)  # the headers of cells stored as numbers
    aliases: list[str] = field(default_factory=list)  # its variants' ids
    has_own_id: bool = True
    final: bool = False  # a product already: nothing is read from its name, and nothing merged

    @property
    def name(self) -> str:
        return self.fields["name"]

    @property
    def has_finished_name(self) -> bool:
        """Whether it came as a product's name, from release 1.0.0 or an export, not a seller's."""
        return "name" not in self.origins or self.origins["name"].column not in self.cells

    def typed_cells(self) -> dict[str, str]:
        return self.cells | {h: Exact(self.cells[h]) for h in self.exact if h in self.cells}


@dataclass
class Inventory:
    listings: list[StoredListing] = field(default_factory=list)
    uploads: list[tuple[str, str]] = field(default_factory=list)  # each file's name and day
    corrections: Corrections = field(default_factory=dict)
    # The product of every listing that has had one, before corrections. It only grows, since
    # reviews are linked to places in it, and wait there for a listing that comes back.
    homes: dict[str, str] = field(default_factory=dict)
    currency: str = ""  # as the files name it, which the owner may overrule
    told: Told = field(default_factory=Told)
    products: list[ProductRecord] = field(default_factory=list)  # as last derived, hidden too

    @property
    def shown(self) -> list[ProductRecord]:
        hidden = of_kind(self.corrections, "hide")
        return [product for product in self.products if product.id not in hidden]

    def owners(self) -> dict[str, str]:
        """The product that each of `homes` belongs to now, or "" if it is gone."""
        listed = {key: product.id for product in self.products for key in product.listings}
        heirs = {self.homes[key]: owner for key, owner in reversed(listed.items())}
        heirs |= {product.id: product.id for product in self.products}
        return {key: listed.get(key) or heirs.get(home, "") for key, home in self.homes.items()}

    def emptied(self) -> "Inventory":
        """With what its owner has said, and nothing of what files have."""
        return Inventory(corrections=self.corrections, currency=self.currency, told=self.told)

    def put(self, products: Iterable[ProductRecord], *, drop_missing: bool = False) -> None:
        """Take finished products as listings, in place of those with their ids."""
        products = list(products)
        new = {}
        for product in products:
            self.homes.setdefault(product.id, product.id)
        for product in products:
            fields = {name: getattr(product, name) for name in OWN_FIELDS} | product.values
            for key in dict.fromkeys([product.id, *product.listings]):
                self.homes.setdefault(key, self.homes[product.id])
                new[key] = StoredListing(key, dict(fields), dict(product.labels), final=True)
        kept = {each.id: each for each in self.listings if each.id in new or not drop_missing}
        self.listings = list((kept | new).values())

    def dump(self) -> bytes:
        corrections = sorted(self.corrections.items(), key=lambda item: item[0])
        return json.dumps(vars(self) | {"corrections": corrections}, default=vars).encode()

    @classmethod
    def load(cls, dumped: bytes) -> Self:
        stored = json.loads(dumped)
        for each in stored["listings"]:
            each["origins"] = {key: Origin(*origin) for key, origin in each["origins"].items()}
        for each in stored["products"]:
            each["bullets"], each["listings"] = tuple(each["bullets"]), tuple(each["listings"])
        stored["listings"] = [StoredListing(**each) for each in stored["listings"]]
        stored["products"] = [ProductRecord(**each) for each in stored["products"]]
        stored["corrections"] = {Subject(*key): value for key, value in stored["corrections"]}
        stored["told"] = Told(**stored["told"])
        return cls(**stored)
