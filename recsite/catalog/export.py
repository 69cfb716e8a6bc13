"""What an owner can download: a catalog's products, and the report of its import."""

import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from recsite.catalog.models import File
from recsite.catalog.storage import files
from recsite.catalog.storage.snapshots import CatalogSnapshot

GZIP = 16 + zlib.MAX_WBITS


def report_csv(dataset_id: int) -> Iterator[bytes]:
    """Each row that the import merged or left out, with its reason."""
    unpack = zlib.decompressobj(GZIP).decompress
    return map(unpack, files.chunks(File.objects.get(dataset_id=dataset_id, role="report")))


def product_rows(snapshot: CatalogSnapshot) -> Iterator[list[object]]:
    """A header, then a row for each product. None stands for an unknown value or opinion."""
    products, domain = snapshot.products, snapshot.domain
    columns: dict[str, Any] = {"id": products.ids}
    columns["name"] = [card.name for card in snapshot.info.values()]
    for key, feature in domain.features.items():
        if feature.direction == "choice":
            columns[key] = [value or None for value in products.choices[key]]
        elif feature.direction:
            columns[key] = map(_number, products.values[:, domain.column(key)].tolist())
    means = np.where(products.opinions.known, products.opinions.mean.round(2), np.nan)
    for key, column in zip(domain.keys, means.T.tolist(), strict=True):
        columns[f"{key}_opinion"] = map(_number, column)
    columns["url"] = [card.url or None for card in snapshot.info.values()]
    columns["picture"] = [card.picture or None for card in snapshot.info.values()]
    yield list(columns)
    yield from map(list, zip(*columns.values(), strict=True))


def _number(value: float) -> float | None:
    if value != value:
        return None
    return int(value) if value.is_integer() else float(f"{value:.12g}")
