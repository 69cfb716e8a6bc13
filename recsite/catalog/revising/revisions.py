"""A catalog as it would be after an upload, a change of features or its owner's corrections."""

import datetime
import gzip
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from critiquing.domain import PRICE, Domain
from critiquing.types import InputError, Ints, Remedy
from recsite.catalog import importers
from recsite.catalog.importers.reading import Update
from recsite.catalog.importers.updates.corrections import Corrections, Subject, amended, of_kind
from recsite.catalog.importers.updates.deriving import derive
from recsite.catalog.importers.updates.features import adapt
from recsite.catalog.importers.updates.inventory import Inventory, StoredListing
from recsite.catalog.importers.updates.matching import Question
from recsite.catalog.importers.updates.sales import forget_usual_prices
from recsite.catalog.importers.updates.uploading import Upload
from recsite.catalog.models import Catalog, Correction, StoredSnapshot
from recsite.catalog.publishing.families import count_once, find_families
from recsite.catalog.publishing.ledger import Ledger
from recsite.catalog.publishing.mining import Progress
from recsite.catalog.revising.changes import Comparison, value_in_words
from recsite.catalog.revising.choices import imply_choices
from recsite.catalog.revising.mistakes import is_another_kind, mistakes, wrong_file
from recsite.catalog.revising.plans import Plan, Source
from recsite.catalog.revising.reviews import store_reviews
from recsite.catalog.storage import files, inventories
from recsite.catalog.storage.writing import Writer

MOST_QUESTIONS = 100
MOST_CANDIDATES = 30


@dataclass
class Revision:
    """A catalog as it would be, but for its opinions and its model."""

    before: StoredSnapshot | None
    comparison: Comparison
    dumped: bytes  # the inventory
    given: Ledger
    ledger: Ledger  # of the products that are shown
    is_same: bool  # as to listings, corrections and reviews
    report: bytes  # gzipped
    summary: dict[str, Any] = field(default_factory=dict)
    currency: str = ""  # these two are empty unless they are news
    date: datetime.date | None = None


def pending(corrections: list[Correction]) -> Corrections:
    return {Subject._make((c.kind, c.target, c.field)): c.value for c in corrections}


def revise(
    writer: Writer,
    catalog: Catalog,
    domain: Domain,
    source: Source | None,
    plan: Plan,
    progress: Progress,
) -> Revision:
    """Apply the waiting corrections, the domain and any files to what the catalog was given."""
    before = catalog.published
    old_domain = Domain.model_validate_json(before.domain) if before else domain
    stored = inventories.dumped(before)
    old, inventory = Inventory.load(stored), Inventory.load(stored)
    waiting = list(catalog.corrections.order_by("pk"))
    inventory.corrections = amended(inventory.corrections, pending(waiting))
    if plan.mode == "replace":
        inventory = inventory.emptied()
    adapt(inventory, old_domain, domain)
    earlier = Ledger.given(before.dataset_id) if before else Ledger.empty()

    with gzip.open(packed := io.BytesIO(), "wt", 1, encoding="utf-8", newline="") as text:
        report = importers.Report(text)
        if source:
            update = source.read(inventory, catalog.currency, plan, report)
        else:
            derive(domain, inventory, report, {})
            update = Update(inventory.products, iter(()), "", Upload())
        imply_choices(domain, inventory)
        if not inventory.shown:
            raise InputError("The catalog would have no products that are not hidden.")
        comparison = Comparison(old_domain, domain, old, inventory)
        kept = _kept(inventory, update.upload)
        currency = _settle_currency(comparison, update, catalog.currency)
        if kept and is_another_kind(old_domain, domain):
            problem = f"{catalog.slug} holds {old_domain.name}, not {domain.name}."
            raise _unmixable(problem) if source else InputError(problem)
        given, written = store_reviews(
            writer,
            update.reviews,
            {key: place for place, key in enumerate(inventory.homes)},
            earlier,
            np.unique(list(inventory.owners().values()), return_inverse=True)[1],
            lambda read: progress("Reading reviews", read, None),
            replace=plan.mode == "replace",
        )

    places, dumped = _places(inventory), inventory.dump()
    ledger = given.moved(places, list(map(int, of_kind(inventory.corrections, "review"))))
    changes = comparison.changes(update.upload.said) if before else {}
    counts = {kind: change["count"] for kind, change in changes.items()}
    reviews = _review_count(ledger, len(inventory.shown))
    warnings = mistakes(comparison, update.upload, counts.get("removed", 0))
    if currency and catalog.currency:
        warnings.append(f"The currency would change from {catalog.currency} to {currency}.")
    summary = {
        "products": len(inventory.shown),
        "reviews": reviews,
        "skipped": dict(report.skipped + report.merged),
        "set_aside": dict(report.set_aside),
        "first_rows": report.first_rows,
        "shared_reviews": _links_to(given, places, ledger) - reviews,
        "new_products": counts.get("added", 0) if before else len(inventory.shown),
        "kept_products": kept,
        "dropped_products": counts.get("removed", 0),
        "new_reviews": written,
        "mined": 0,
    }
    report_file = packed.getvalue()
    if before and not source:  # the last upload's account stands
        summary = summary | before.summary | {key: summary[key] for key in ("products", "reviews")}
        summary["mined"] = 0
        report_file = b"".join(files.chunks(before.dataset.files.get(role="report")))
    summary |= {
        "changes": changes,
        "warnings": warnings,
        "notices": report.notices,
        "questions": list(_questions(domain, update.upload.questions)),
        "last_correction": waiting[-1].pk if waiting else 0,
    }
    dates = [ledger.newest_date if written or plan.mode == "replace" else None]
    if counts.keys() & {"prices", "in_stock", "out_of_stock"} and source:
        dates.append(datetime.date.today())
    is_same = dumped == stored and given.same_as(earlier)
    date = max(filter(None, dates), default=None)
    return Revision(
        before, comparison, dumped, given, ledger, is_same, report_file, summary, currency, date
    )


def differences(catalog: Catalog, snapshot: StoredSnapshot) -> dict[str, dict[str, Any]]:
    """What bringing back one of its publications would change in a catalog's products."""
    assert catalog.published
    pair = catalog.published, snapshot
    old, new = (Domain.model_validate_json(each.domain) for each in pair)
    return Comparison(old, new, *map(inventories.load, pair)).changes({})


def _kept(inventory: Inventory, upload: Upload) -> int:
    """How many products stay without a row in the upload."""
    uploaded = {listing.id for listing in upload.rows}
    return sum(uploaded.isdisjoint(product.listings) for product in inventory.products)


def _settle_currency(comparison: Comparison, update: Update, shown: str) -> str:
    """The currency that the files bring, unless the catalog has it, or its owner overruled it."""
    inventory, found = comparison.after, update.currency
    if not found or (found == inventory.currency and shown and not update.is_currency_told):
        return ""
    inventory.currency = found
    if found == shown:
        return ""
    repriced = update.upload.rows if PRICE in update.upload.columns else update.upload.new
    listed = {key for product in inventory.products for key in product.listings}
    if shown and any(
        each.fields.get(PRICE) and each.id in listed and each not in repriced
        for each in inventory.listings
    ):
        difference = f"The catalog's prices are in {shown}, and the new in {found}."
        if wrong := wrong_file(comparison, update.upload):
            raise InputError(f"{wrong} {difference} Import them as another catalog.")
        raise _unmixable(difference)
    if shown and (unread := update.upload.unread_prices):
        problem = (
            f"this is no price in {found}, and the old one is in {shown}. "
            "Correct the cell, or empty it in a column of usual prices."
        )
        raise unread[0].error(update.upload.columns[PRICE], problem)
    if shown:
        forget_usual_prices(inventory, update.upload.headers)
    return found


def _unmixable(difference: str) -> InputError:
    return InputError(
        f"{difference} Import them as another catalog, or remove the products that the file lacks.",
        Remedy("mode", ["drop-missing"]),
    )


def _places(inventory: Inventory) -> Ints:
    """For each of the inventory's homes, its place on the product axis, or -1."""
    rows = {product.id: row for row, product in enumerate(inventory.shown)}
    return np.array([rows.get(owner, -1) for owner in inventory.owners().values()], np.int32)


def _links_to(given: Ledger, places: Ints, ledger: Ledger) -> int:
    is_shown = np.isin(given.facts["identity"], ledger.facts["identity"], assume_unique=True)
    return int(((places[given.product] >= 0) & is_shown[given.review]).sum())


def _review_count(ledger: Ledger, products: int) -> int:
    length = np.ascontiguousarray(ledger.facts["length"])
    family = find_families(ledger.product, ledger.review, length, products)
    return len(count_once(family[ledger.product], ledger.review, length))


def _questions(domain: Domain, questions: list[Question]) -> Iterator[dict[str, Any]]:
    """Each row in doubt, and its candidates, with the values that may tell them apart."""

    def described(values: dict[str, Any], labels: dict[str, str]) -> str:
        return ", ".join(
            f"{feature.label} {value_in_words(feature, values[key], labels.get(key, ''))}"
            for key, feature in domain.features.items()
            if values.get(key) is not None
        )

    def told_apart(name: str, listing: StoredListing) -> str:
        values = described(listing.fields, listing.labels)
        named = f"the name “{listing.name}”" * (listing.name != name or not values)
        return ", ".join(filter(None, [named, values]))

    for key, row, candidates in questions[:MOST_QUESTIONS]:
        yield {
            "key": key,
            "row": row.row.number,
            "name": row.name,
            "values": described(row.values, row.labels),
            "candidates": [
                [each.id, told_apart(row.name, each)] for each in candidates[:MOST_CANDIDATES]
            ],
        }
