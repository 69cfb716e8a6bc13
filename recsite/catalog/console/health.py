"""How fit a catalog is to shop in."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from critiquing.products import Products
from critiquing.reviewers import METHODS
from explain.settings import Settings
from recsite.catalog.models import Evaluation
from recsite.catalog.storage import snapshots

REVIEW_BANDS = {
    0: "None",
    1: "1 or 2",
    3: "3 to 9",
    10: "10 to 29",
    30: "30 to 99",
    100: "100 or more",
}


class Completeness(NamedTuple):
    label: str
    values: int | None  # products that state it; None where it can have no value
    opinions: int | None  # products with enough reviews that judge it


def completeness(products: Products) -> list[Completeness]:
    rows = []
    stated, judged = (~np.isnan(products.values)).sum(axis=0), products.opinions.known.sum(axis=0)
    for key, feature in products.domain.features.items():
        if feature.direction == "choice":
            named = sum(map(bool, products.choices[key]))
            rows.append(Completeness(feature.label, named, None))
            continue
        column = products.domain.column(key)
        values = int(stated[column]) if feature.direction else None
        rows.append(Completeness(feature.label, values, int(judged[column])))
    return rows


def sparse_attributes(products: Products) -> list[str]:
    """The labels of the attributes that too few products state for their values to count."""
    features = (products.domain.features[key] for key in products.domain.keys)
    counted = zip(features, products.has_values, strict=True)
    return [feature.label for feature, counts in counted if feature.direction and not counts]


def review_bands(products: Products) -> list[tuple[str, int]]:
    """How many products have each number of reviews."""
    counts, _ = np.histogram(products.opinions.reviews, [*REVIEW_BANDS, np.inf])
    return list(zip(REVIEW_BANDS.values(), counts.tolist(), strict=True))


def reviewer_classes(snapshot: snapshots.CatalogSnapshot) -> list[dict[str, Any]]:
    labels = [snapshot.domain.features[key].label for key in snapshot.domain.keys]
    return [
        {
            "name": kind.name,
            "percent": round(100 * kind.share),
            "weights": list(zip(labels, kind.weights.round(1).tolist(), strict=True)),
        }
        for kind in snapshot.recommender(Settings().recommender).kinds
    ]


def evaluation_of(snapshot: snapshots.CatalogSnapshot) -> Evaluation:
    """It is ordered at first need."""
    from critiquing.evaluation import QUICK_METHODS

    fields = {"given": {"methods": QUICK_METHODS}, "total": len(QUICK_METHODS)}
    return Evaluation.objects.get_or_create(fields, dataset_id=snapshot.dataset_id)[0]


def evaluate(dataset_id: int, method: str) -> dict[str, Any] | None:
    """A row of the evaluation, or None with too few buyers."""
    from critiquing.evaluation import quick_table

    products, reviews = (
        snapshots.of_dataset(dataset_id).products,
        snapshots.read_reviews(dataset_id),
    )
    rows = quick_table(products, reviews, [method])
    return asdict(rows[0]) | {"title": METHODS[method].title} if rows else None
