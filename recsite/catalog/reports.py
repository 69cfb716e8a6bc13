"""A catalog as a table, and an import's account of itself."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from critiquing.domain import PRICE, Domain
from critiquing.types import Floats
from recsite.catalog.models import File, StoredSnapshot
from recsite.catalog.storage import files
from recsite.catalog.storage.snapshots import CatalogSnapshot

GZIP = 16 + zlib.MAX_WBITS
TOTALS = {
    "products": "products",
    "reviews": "reviews",
    "shared_reviews": "repeats of them on related products",
    "dropped_products": "products removed",
}
CHANGES = {
    "new_products": "products that are new",
    "kept_products": "products kept, though not in the file",
    "new_reviews": "reviews that are new or changed",
}


def describe(summary: Mapping[str, Any]) -> Iterator[str]:
    for heading, numbers in counts(summary).items():
        yield f"{heading}:"
        yield from (f"{count:>11,}  {label}" for label, count in numbers)


def advice(snapshot: StoredSnapshot, domain: Domain) -> Iterator[str]:
    """What the files left out that an option of `import_catalog` can supply."""
    values = files.load_arrays(snapshot.dataset_id, "products")["values"]
    attributes = [key for key in domain.keys if domain.features[key].direction]
    if empty := [key for key in attributes if np.isnan(values[:, domain.column(key)]).all()]:
        yield (
            f"No product has a value for: {', '.join(empty)}. "
            f"If a column holds one, import again with --map {empty[0]}=COLUMN."
        )
    if not snapshot.currency and has_prices(domain, values):
        yield (
            "The files name no currency, so prices show as bare numbers. Import again with "
            "--currency CODE, such as EUR, or set it under Settings in the console."
        )


def has_prices(domain: Domain, values: Floats) -> bool:
    return PRICE in domain.keys and not np.isnan(values[:, domain.column(PRICE)]).all()


def counts(summary: Mapping[str, Any]) -> dict[str, list[tuple[str, int]]]:
    """What an import did, as labelled numbers under headings."""
    labels = TOTALS | CHANGES if summary["new_products"] < summary["products"] else TOTALS
    found = {
        "In the catalog": [(label, summary[key]) for key, label in labels.items() if summary[key]],
        "Rows merged or left out": Counter(summary["skipped"]).most_common(),
        "Values not used": Counter(summary["set_aside"]).most_common(),
    }
    return {heading: numbers for heading, numbers in found.items() if numbers}


def report_csv(dataset_id: int) -> Iterator[bytes]:
    """Each row that the import merged or left out, with its reason."""
    unpack = zlib.decompressobj(GZIP).decompress
    return map(unpack, files.chunks(File.objects.get(dataset_id=dataset_id, role="report")))


def table(snapshot: CatalogSnapshot) -> Iterator[list[object]]:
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
