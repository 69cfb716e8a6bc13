"""A catalog as a table, and an import's account of itself."""

import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from recsite.catalog import files
from recsite.catalog.models import File
from recsite.catalog.snapshots import Loaded

GZIP = 16 + zlib.MAX_WBITS
CHANGES = {
    "kept_products": "Products kept, though not in the file",
    "dropped_products": "Products removed",
    "shared_reviews": "Reviews shown on a further product",
}


def describe(summary: Mapping[str, Any]) -> list[str]:
    return [f"{label}: {count:,}" for label, count in counts(summary)]


def counts(summary: Mapping[str, Any]) -> list[tuple[str, int]]:
    """What an import did, with a label for each number."""
    found = [("Products", summary["products"]), ("Reviews", summary["reviews"])]
    if summary["new_products"] < summary["products"]:
        found += [("New products", summary["new_products"])]
        found += [("New or changed reviews", summary["new_reviews"])]
    found += [(label, summary[key]) for key, label in CHANGES.items() if summary[key]]
    for key, label in [("skipped", "Rows merged or left out"), ("set_aside", "Values not used")]:
        reasons = sorted(summary[key].items(), key=lambda reason: -reason[1])
        found += [(f"{label} ({reason})", count) for reason, count in reasons]
    return found


def report_csv(build_id: int) -> Iterator[bytes]:
    """Each row that the import merged or left out, with its reason."""
    unpack = zlib.decompressobj(GZIP).decompress
    return map(unpack, files.chunks(File.objects.get(build_id=build_id, role="report")))


def table(loaded: Loaded) -> Iterator[list[object]]:
    """A header, then a row for each product. None stands for an unknown value or opinion."""
    products, domain = loaded.products, loaded.domain
    columns: dict[str, Any] = {"id": products.ids}
    columns["name"] = [card.name for card in loaded.cards.values()]
    for key, feature in domain.features.items():
        if feature.direction == "choice":
            columns[key] = [value or None for value in products.choices[key]]
        elif feature.direction:
            columns[key] = map(_number, products.values[:, domain.column(key)].tolist())
    means = np.where(products.opinions.known, products.opinions.mean.round(2), np.nan)
    for key, column in zip(domain.keys, means.T.tolist(), strict=True):
        columns[f"{key}_opinion"] = map(_number, column)
    columns["url"] = [card.url or None for card in loaded.cards.values()]
    columns["picture"] = [card.picture or None for card in loaded.cards.values()]
    yield list(columns)
    yield from map(list, zip(*columns.values(), strict=True))


def _number(value: float) -> float | None:
    if value != value:
        return None
    return int(value) if value.is_integer() else float(f"{value:.12g}")
