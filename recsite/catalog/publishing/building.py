"""Filling a dataset: opinions, the reviewer model, and the rows that pages read."""

import io
import json
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from django.contrib.staticfiles import finders

from critiquing.products import Products
from critiquing.reviews import Reviews
from explain.opinions import Engine
from explain.settings import PRESETS
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.updates.corrections import of_kind
from recsite.catalog.importers.updates.inventory import Inventory
from recsite.catalog.models import File, Product, StoredSnapshot
from recsite.catalog.publishing.amending import correct_sentences, keep_earlier
from recsite.catalog.publishing.arrays import to_arrays, to_products
from recsite.catalog.publishing.index import index_reviews
from recsite.catalog.publishing.ledger import GIVEN, Ledger
from recsite.catalog.publishing.mining import (
    BRAND_KEYS,
    Mined,
    Progress,
    mine_reviews,
    rivals_among,
)
from recsite.catalog.revising.plans import Plan
from recsite.catalog.revising.revisions import Revision
from recsite.catalog.stems import index_of
from recsite.catalog.storage import files, inventories, methods, snapshots
from recsite.catalog.storage.writing import Writer, batches
from recsite.catalog.themes import themes_of

# A dataset's other files follow from its reviews, names and descriptions alone.
OF_VALUES = rf"^(products|report|{GIVEN}|{inventories.ROLE}|model\..*)$"

Indexes = Iterable[tuple[bytes, bytes]]  # each product's reviews, and the keys of their evidence
Built = tuple[Products, Reviews, Indexes]


def has_same_opinions(
    revision: Revision, snapshot: StoredSnapshot, engine: Engine | None, plan: Plan
) -> bool:
    """Whether mining again could find nothing that the last publication lacks."""

    def wording(inventory: Inventory) -> object:
        products = [
            (each.id, each.name, each.bullets, *map(each.values.get, BRAND_KEYS))
            for each in inventory.shown
        ]
        return products, of_kind(inventory.corrections, "sentence")

    before, comparison = revision.before, revision.comparison
    if not before or "all_mined" not in before.summary:
        return False
    is_mined = before.summary["all_mined"] and engine and engine.fingerprint == before.fingerprint
    return (
        bool(is_mined or not plan.mine)
        and (before.preset, before.engine) == (snapshot.preset, snapshot.engine)
        and comparison.old_domain.keys == comparison.domain.keys
        and wording(comparison.before) == wording(comparison.after)
        and revision.ledger.same_as(Ledger.load(before.dataset_id))
    )


def build(
    writer: Writer,
    revision: Revision,
    snapshot: StoredSnapshot,
    engine: Engine | None,
    plan: Plan,
    progress: Progress,
    reuse: bool,
) -> None:
    """Fill the snapshot's dataset. To `reuse` is to take the last publication's opinions."""
    dataset_id, records = snapshot.dataset_id, revision.comparison.after.shown
    inventories.save(dataset_id, revision.dumped)
    revision.given.save(dataset_id, GIVEN)
    files.save(io.BytesIO(revision.report), "report", dataset_id=dataset_id)
    if reuse:
        products, reviews, indexes = _reuse(revision, snapshot)
    else:
        products, reviews, indexes = _mine(writer, revision, snapshot, engine, plan, progress)

    progress("Fitting the reviewer model", 0, None)
    for method in {PRESETS[name].recommender for name in ("default", snapshot.preset)}:
        snapshots.fit_and_save(dataset_id, method, products, reviews)

    progress("Saving", 0, None)
    snapshots.save_products(dataset_id, products)
    _insert_products(writer, dataset_id, records, indexes)
    if revision.before:
        methods.carry_scores(revision.before.dataset_id, dataset_id, products)
    if plan.mine:  # otherwise the worker does it, so that an import without mining stays quick
        index_words(writer.catalog_id, dataset_id, products)


def index_words(catalog_id: int, dataset_id: int, products: Products) -> None:
    themes_of(catalog_id, dataset_id, products)
    index_of(catalog_id, dataset_id, products)


def _reuse(revision: Revision, snapshot: StoredSnapshot) -> Built:
    before, comparison = revision.before, revision.comparison
    assert before
    for file in File.objects.filter(dataset_id=before.dataset_id).exclude(role__regex=OF_VALUES):
        files.copy(file, snapshot.dataset_id)
    snapshot.fingerprint = before.fingerprint
    snapshot.summary["all_mined"] = before.summary["all_mined"]
    old = snapshots.load(before.pk).products
    products = to_products(comparison.domain, comparison.after.shown, old.opinions, old.family)
    rows = Product.objects.filter(dataset_id=before.dataset_id).order_by("row")
    indexes = [(bytes(a), bytes(b)) for a, b in rows.values_list("review_index", "evidence_keys")]
    return products, snapshots.read_reviews(before.dataset_id), indexes


def _mine(
    writer: Writer,
    revision: Revision,
    snapshot: StoredSnapshot,
    engine: Engine | None,
    plan: Plan,
    progress: Progress,
) -> Built:
    domain, inventory = revision.comparison.domain, revision.comparison.after
    records, ledger, before = inventory.shown, revision.ledger, revision.before
    ledger.save(snapshot.dataset_id)
    mined = Mined.blank(len(ledger.facts), len(domain.keys))
    if engine:
        rivals = rivals_among(records)
        mined, snapshot.summary["mined"] = mine_reviews(
            writer, ledger, rivals, engine, progress, mine_new=plan.mine, scheduler=plan.scheduler
        )
        if before and before.fingerprint and not plan.mine:
            keep_earlier(mined, ledger, engine, before)
        correct_sentences(writer, mined, ledger, engine, of_kind(inventory.corrections, "sentence"))
        snapshot.fingerprint = engine.fingerprint if plan.mine or mined.mentions.any() else ""
    snapshot.summary["all_mined"] = plan.mine
    if snapshot.preset == "published":
        mined.settled[:] = mined.opinions
    else:
        mined.hear_marks(writer.catalog_id, ledger, domain)
    evidence = {"keys": np.unique(mined.keys)}
    files.save_arrays(snapshot.dataset_id, "evidence", evidence, compress=False)
    products, reviews = to_arrays(domain, records, ledger, mined)
    snapshots.save_reviews(snapshot.dataset_id, reviews)
    index = index_reviews(ledger.facts["number"], mined).take(ledger.review)
    keys = mined.keys.take(ledger.review)
    starts = np.searchsorted(ledger.product, np.arange(len(records) + 1)).tolist()
    indexes = ((index[a:b].tobytes(), keys[a:b].tobytes()) for a, b in pairwise(starts))
    return products, reviews, indexes


def _insert_products(
    writer: Writer, dataset_id: int, records: list[ProductRecord], indexes: Indexes
) -> None:
    rows = (
        (
            *(dataset_id, row, each.id, each.name, each.url, _usable(each.picture)),
            *map(json.dumps, (each.labels, each.bullets, each.listings)),
            *index,
            json.dumps(list(each.specifications.items())),
        )
        for row, (each, index) in enumerate(zip(records, indexes, strict=True))
    )
    for batch in batches(rows):
        writer.insert(Product, batch)


def _usable(picture: str) -> str:
    """A path is of use only if it names one of the site's own static files."""
    remote = picture.lower().startswith(snapshots.REMOTE)
    return picture if remote or (picture and finders.find(picture)) else ""
