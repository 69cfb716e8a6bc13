"""The products of a catalog after another import."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from critiquing.domain import Domain
from critiquing.types import InputError, Ints
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.models import Product
from recsite.catalog.storage.snapshots import CatalogSnapshot

Mode = Literal["update", "drop-missing", "replace"]


@dataclass(frozen=True)
class Update:
    products: list[ProductRecord]  # those of the files, then those that were kept
    rows: dict[str, int]  # each id's place among them, earlier ids included
    heirs: Ints  # for each earlier product, the place that gets its reviews, or -1
    added: int
    kept: int
    dropped: int


def stored_products(before: CatalogSnapshot, domain: Domain) -> list[ProductRecord]:
    """A snapshot's products, with the values that still mean the same in `domain`."""
    products = before.products
    columns = dict(zip(before.domain.keys, products.values.T.tolist(), strict=True))
    comparable = {
        key: values
        for key, values in (columns | dict(products.choices)).items()
        if key in domain.features and _meaning(domain, key) == _meaning(before.domain, key)
    }
    rows = Product.objects.filter(dataset_id=before.dataset_id).order_by("row")
    details = rows.values_list("bullets", "listings")
    return [
        ProductRecord(
            id=card.id,
            name=card.name,
            values={key: each[row] for key, each in comparable.items() if _known(each[row])},
            labels={key: label for key, label in card.labels.items() if key in comparable},
            bullets=tuple(bullets),
            url=card.url,
            picture=card.picture,
            listings=tuple(listings),
        )
        for row, (card, (bullets, listings)) in enumerate(
            zip(before.info.values(), details, strict=True)
        )
    ]


def _meaning(domain: Domain, key: str) -> tuple[str | None, str]:
    feature = domain.features[key]
    measured = feature.direction in ("more", "less", "target")
    return "number" if measured else feature.direction, feature.unit


def _known(value: float | str) -> bool:
    return bool(value) if isinstance(value, str) else not np.isnan(value)


def update_products(
    old: Sequence[ProductRecord], new: Sequence[ProductRecord], mode: Mode
) -> Update:
    """Match by id, or else by a shared listing: another colour may now stand for the model."""
    products = list(new)
    rows = {key: row for row, product in enumerate(new) for key in product.listings}
    rows |= {product.id: row for row, product in enumerate(new)}
    heirs = np.full(len(old), -1, np.int32)
    for place, product in enumerate(old):
        heirs[place] = next(
            (rows[key] for key in (product.id, *product.listings) if key in rows), -1
        )
    missing = np.flatnonzero(heirs < 0)
    added = len(new) - len(np.unique(heirs[heirs >= 0]))
    if mode == "update":
        heirs[missing] = range(len(new), len(new) + len(missing))
        products += [old[place] for place in missing.tolist()]
    rows = {product.id: row for product, row in zip(old, heirs.tolist(), strict=True)} | rows
    kept = len(products) - len(new)
    if mode == "replace":
        heirs[:] = -1
    return Update(products, rows, heirs, added, kept, len(missing) - kept)


def check_mixable(before: CatalogSnapshot, domain: Domain, currency: str) -> None:
    """Kept products must be comparable with the new ones."""
    old = before.domain
    if old.name != domain.name and old.noun != domain.noun and old.keys != domain.keys:
        difference = f"The catalog holds {old.name}, and the new products are {domain.name}."
    elif before.currency and currency and before.currency != currency:
        difference = f"The catalog's prices are in {before.currency}, and the new in {currency}."
    else:
        return
    raise InputError(
        f"{difference} Import them as another catalog, or remove the products that the file "
        "lacks (--drop-missing)."
    )
