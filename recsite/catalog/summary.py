"""What an import did, in numbers."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from critiquing.domain import Domain
from critiquing.types import Floats
from recsite.catalog.importers.reviews import language
from recsite.catalog.models import StoredSnapshot
from recsite.catalog.revising.changes import TITLES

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
INTERNAL = ("all_mined", "last_correction", "first_rows")
EXAMPLES_PRINTED = 5


class Change(NamedTuple):
    kind: str
    title: str
    total: int
    examples: list[list[str]]  # what changes, and how


def changes(found: Mapping[str, Any]) -> list[Change]:
    return [
        Change(kind, title, found[kind]["count"], found[kind]["examples"])
        for kind, title in TITLES.items()
        if kind in found
    ]


def change_lines(found: Mapping[str, Any]) -> Iterator[str]:
    for change in changes(found):
        yield f"{change.title}: {change.total:,}"
        for subject, detail in change.examples[:EXAMPLES_PRINTED]:
            yield f"    {subject[:70]}{detail and ': '}{detail}"
        if change.total > EXAMPLES_PRINTED:
            yield f"    and {change.total - EXAMPLES_PRINTED:,} more"


def for_scripts(summary: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in summary.items() if key not in INTERNAL}


def counts(summary: Mapping[str, Any]) -> dict[str, list[tuple[str, int]]]:
    """What an import did, as labelled numbers under headings."""
    labels = TOTALS | CHANGES if summary["new_products"] < summary["products"] else TOTALS
    found = {
        "In the catalog": [(label, summary[key]) for key, label in labels.items() if summary[key]],
        "Rows merged or left out": Counter(summary["skipped"]).most_common(),
        "Values not used": Counter(summary["set_aside"]).most_common(),
    }
    return {heading: numbers for heading, numbers in found.items() if numbers}


def language_notice(snapshot: StoredSnapshot) -> str:
    """The papers' engine has no test of language, so it passes over nothing."""
    foreign = snapshot.summary["set_aside"].get(language.NOT_ENGLISH, 0)
    notice = language.notice(foreign, snapshot.review_count, "the reviews last imported")
    return "" if snapshot.engine == "published" else notice


def stated(domain: Domain, values: Floats) -> set[str]:
    """The features for which any product has a value."""
    return {key for key in domain.keys if not np.isnan(values[:, domain.column(key)]).all()}
