"""From records to a published snapshot: store, mine, fit, publish."""

import datetime
import gc
import gzip
import io
import json
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from django.contrib.staticfiles import finders
from django.db import Error, transaction
from pydantic import Field

from critiquing.domain import Domain
from critiquing.types import InputError, Record
from explain.opinions import load_engine
from explain.settings import PRESETS
from recsite.catalog import importers
from recsite.catalog.importers.records import CatalogRecords, ProductRecord
from recsite.catalog.models import (
    SLUG_LENGTH,
    Catalog,
    Dataset,
    Description,
    Evidence,
    Product,
    StoredSnapshot,
    name_from,
    random_id,
)
from recsite.catalog.publishing.arrays import to_arrays
from recsite.catalog.publishing.choices import with_implied_choices
from recsite.catalog.publishing.index import index_reviews
from recsite.catalog.publishing.ledger import Ledger, store_reviews
from recsite.catalog.publishing.mining import Mined, Progress, mine_reviews, rivals_among
from recsite.catalog.publishing.updating import (
    Mode,
    check_mixable,
    stored_products,
    update_products,
)
from recsite.catalog.stems import index_of
from recsite.catalog.storage import cleanup, files, snapshots
from recsite.catalog.storage.writing import Busy, Writer, batches
from recsite.catalog.themes import themes_of

SLUG = re.compile(rf"[A-Za-z0-9][\w-]{{0,{SLUG_LENGTH - 1}}}", re.ASCII)
WAIT_SECONDS = 0.5

# Reads the files, given the product id of each listing that the catalog keeps, and a report.
Source = Callable[[Mapping[str, str], importers.Report], CatalogRecords]


class Plan(Record):
    """How to import. What is None stays as the catalog has it."""

    mode: Mode = "update"
    mine: bool = True
    engine: str | None = None
    preset: str | None = None
    scheduler: str | None = None
    name: str | None = Field(None, min_length=1, max_length=100)
    owner_id: int | None = None
    listed: bool | None = None
    source: str | None = Field(None, max_length=200)
    date: datetime.date | None = None
    fictional: bool | None = None


def quiet(stage: str, done: int, total: int | None) -> None:
    """Progress that nobody watches."""


def from_files(
    domain: Domain, products: Path, reviews: Path | None, options: importers.Options | None = None
) -> Source:
    return lambda known, report: importers.read_catalog(
        domain, products, reviews, options or importers.Options(), report, known
    )


def import_files(
    slug: str, domain: Domain, products: Path, reviews: Path | None, plan: Plan | None = None
) -> StoredSnapshot:
    return run(slug, domain, from_files(domain, products, reviews), plan or Plan())


def import_records(
    slug: str, domain: Domain, records: CatalogRecords, plan: Plan | None = None
) -> StoredSnapshot:
    return run(slug, domain, lambda known, report: records, plan or Plan())


def run(
    slug: str, domain: Domain, source: Source | None, plan: Plan, progress: Progress = quiet
) -> StoredSnapshot:
    """Make or update a catalog, after any import of it that is under way."""
    if not SLUG.fullmatch(slug):
        raise InputError(
            f"{slug!r} cannot be a catalog's slug. Use up to {SLUG_LENGTH} letters, digits, "
            "hyphens and underscores, starting with a letter or digit."
        )
    while True:
        catalog, _ = Catalog.objects.get_or_create(slug=slug, defaults={"name": name_from(slug)})
        with ExitStack() as stack:
            try:
                writer = stack.enter_context(Writer(catalog.pk))
            except Busy:
                progress("Waiting for another import of this catalog", 0, None)
                time.sleep(WAIT_SECONDS)
                continue
            try:
                return publish(writer, domain, source, plan, progress)
            except Busy:
                raise InputError(
                    "The import stalled and another took over. Run it again."
                ) from None


def publish(
    writer: Writer,
    domain: Domain,
    source: Source | None,
    plan: Plan,
    progress: Progress,
    finish: Callable[[StoredSnapshot], object] = lambda snapshot: None,
) -> StoredSnapshot:
    """Build a snapshot unseen, then point the catalog at it and call `finish`, in one step.

    Without a source, the catalog's own products and reviews are mined and fitted again.
    """
    cleanup.delete_unfinished(writer)
    try:
        with _seldom_collecting():
            snapshot = _build(writer, domain, source, plan, progress)
        with writer.transaction():
            _point_at(snapshot, plan)
            finish(snapshot)
    except Exception:
        with suppress(Error, Busy):  # the next import tries again
            cleanup.delete_unfinished(writer)
        raise
    return snapshot


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """An import keeps millions of objects, which the collector would walk again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def redescribe(catalog_id: int, **description: Any) -> None:
    """Publish the same data with other fields of `Description`."""
    with transaction.atomic():
        catalog = Catalog.objects.select_for_update().get(pk=catalog_id)
        if snapshot := catalog.published:
            snapshot.pk = random_id()
            vars(snapshot).update(description)
            _switch(catalog, snapshot)


def _point_at(snapshot: StoredSnapshot, plan: Plan) -> None:
    """The catalog is read afresh, since its owner may have changed it during the import."""
    catalog = Catalog.objects.select_for_update().get(pk=snapshot.catalog_id)
    if catalog.deleted:
        raise InputError("The catalog was deleted during the import.")
    catalog.name = plan.name or catalog.name
    catalog.owner_id = plan.owner_id or catalog.owner_id
    if plan.listed is not None:
        catalog.listed = plan.listed
    elif not catalog.published_id:
        catalog.listed = catalog.owner_id is None
    snapshot.source = catalog.source if plan.source is None else plan.source
    snapshot.fictional = catalog.fictional if plan.fictional is None else plan.fictional
    if plan.mode != "replace":
        snapshot.currency = snapshot.currency or catalog.currency
        snapshot.date = max(filter(None, [snapshot.date, catalog.date]), default=None)
    snapshot.date = plan.date or snapshot.date
    _switch(catalog, snapshot)


def _switch(catalog: Catalog, snapshot: StoredSnapshot) -> None:
    snapshot.save(force_insert=True)
    for field in Description._meta.fields:
        setattr(catalog, field.name, getattr(snapshot, field.name))
    catalog.published = snapshot
    catalog.save()


@dataclass(frozen=True)
class _Stored:
    products: list[ProductRecord]
    ledger: Ledger
    currency: str
    summary: dict[str, Any]


def _build(
    writer: Writer, domain: Domain, source: Source | None, plan: Plan, progress: Progress
) -> StoredSnapshot:
    catalog = Catalog.objects.get(pk=writer.catalog_id)
    before = catalog.published
    preset = plan.preset or (before.preset if before else "default")
    engine_name = plan.engine or plan.preset or (before.engine if before else "default")
    wants_opinions = plan.mine or Evidence.objects.filter(catalog=catalog).exists()
    engine = load_engine(engine_name, domain) if wants_opinions else None
    with writer.transaction():
        dataset = Dataset.objects.create(catalog=catalog)

    progress("Reading products", 0, None)
    if source:
        stored = _store(writer, dataset, before, domain, source, plan.mode, progress)
    else:
        assert before
        stored = _carry_over(dataset, before, domain)
    ledger = stored.ledger
    ledger.save(dataset.pk)

    mined, texts = Mined.blank(len(ledger.facts), len(domain.keys)), 0
    if engine:
        rivals = rivals_among(stored.products)
        mined, texts = mine_reviews(
            writer, ledger, rivals, engine, progress, mine_new=plan.mine, scheduler=plan.scheduler
        )
    if preset == "published":
        mined.settled[:] = mined.opinions
    else:
        mined.hear_marks(catalog.pk, ledger, domain)
    files.save_arrays(dataset.pk, "evidence", {"keys": np.unique(mined.keys)}, compress=False)

    progress("Fitting the reviewer model", 0, None)
    typed = [with_implied_choices(domain, each) for each in stored.products]
    products, reviews = to_arrays(domain, typed, ledger, mined)
    for method in {PRESETS[name].recommender for name in ("default", preset)}:
        snapshots.fit_and_save(dataset.pk, method, products, reviews)

    progress("Publishing", 0, None)
    snapshots.save_products(dataset.pk, products)
    snapshots.save_reviews(dataset.pk, reviews)
    _insert_products(writer, dataset, stored.products, ledger, mined)
    themes_of(catalog.pk, dataset.pk, products)
    if plan.mine:  # otherwise at first need, so that an import without mining stays quick
        index_of(catalog.pk, dataset.pk)
    counts = {"products": len(products), "reviews": len(reviews)}
    counts |= {"shared_reviews": len(ledger.review) - len(reviews), "mined": texts}
    return StoredSnapshot(
        catalog=catalog,
        dataset=dataset,
        domain=snapshots.dump_domain(domain),
        preset=preset,
        engine=engine_name,
        fingerprint=engine.fingerprint if engine and (plan.mine or mined.mentions.any()) else "",
        product_count=len(products),
        review_count=len(reviews),
        summary=stored.summary | counts,
        date=ledger.newest_date if source else None,
        currency=stored.currency,
    )


def _store(
    writer: Writer,
    dataset: Dataset,
    before: StoredSnapshot | None,
    domain: Domain,
    source: Source,
    mode: Mode,
    progress: Progress,
) -> _Stored:
    """Read the files into the catalog as it stands."""
    old = stored_products(snapshots.load(before.pk), domain) if before else []
    staying = old if mode == "update" else []
    with _saved_report(dataset) as report:
        records = source({key: p.id for p in staying for key in (*p.listings, p.id)}, report)
        if not records.products:
            raise InputError("There are no products to import.")
        update = update_products(old, records.products, mode)
        if before and update.kept:
            check_mixable(snapshots.load(before.pk), domain, records.currency)
        ledger, written = store_reviews(
            writer,
            records.reviews,
            update.rows,
            Ledger.load(before.dataset_id) if before else Ledger.empty(),
            update.heirs,
            lambda read: progress("Reading reviews", read, None),
        )
    summary = {
        "skipped": dict(report.skipped + report.merged),
        "set_aside": dict(report.set_aside),
        "new_products": update.added,
        "kept_products": update.kept,
        "dropped_products": update.dropped,
        "new_reviews": written,
    }
    return _Stored(update.products, ledger, records.currency, summary)


def _carry_over(dataset: Dataset, before: StoredSnapshot, domain: Domain) -> _Stored:
    report = b"".join(files.chunks(before.dataset.files.get(role="report")))
    files.save(io.BytesIO(report), "report", dataset_id=dataset.pk)
    products = stored_products(snapshots.load(before.pk), domain)
    return _Stored(products, Ledger.load(before.dataset_id), "", before.summary)


@contextmanager
def _saved_report(dataset: Dataset) -> Iterator[importers.Report]:
    with TemporaryFile() as packed:
        with gzip.open(packed, "wt", 1, encoding="utf-8", newline="") as text:
            yield importers.Report(text)
        packed.seek(0)
        files.save(packed, "report", dataset_id=dataset.pk)


def _insert_products(
    writer: Writer, dataset: Dataset, records: list[ProductRecord], ledger: Ledger, mined: Mined
) -> None:
    index = index_reviews(ledger.facts["number"], mined).take(ledger.review)
    keys = mined.keys.take(ledger.review)
    starts = np.searchsorted(ledger.product, np.arange(len(records) + 1)).tolist()
    rows = (
        (
            *(dataset.pk, row, each.id, each.name, each.url, _usable(each.picture)),
            *map(json.dumps, (each.labels, each.bullets, each.listings)),
            *(array[starts[row] : starts[row + 1]].tobytes() for array in (index, keys)),
        )
        for row, each in enumerate(records)
    )
    for batch in batches(rows):
        writer.insert(Product, batch)


def _usable(picture: str) -> str:
    """A path is of use only if it names one of the site's own static files."""
    remote = picture.lower().startswith(snapshots.REMOTE)
    return picture if remote or (picture and finders.find(picture)) else ""
