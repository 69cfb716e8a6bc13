"""From records to a published snapshot: store, mine, fit, publish."""

import datetime
import gzip
import json
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from django.contrib.staticfiles import finders
from django.db import Error
from pydantic import Field

from critiquing.domain import Domain
from critiquing.products import Opinions, Products
from critiquing.reviews import Reviews
from critiquing.types import InputError, Ints, Record
from explain.opinions import load_engine
from explain.settings import PRESETS
from recsite.catalog import cleanup, evidence, files, importers, snapshots
from recsite.catalog.families import count_once, find_families
from recsite.catalog.importers.records import CatalogRecords, ProductRecord
from recsite.catalog.ledger import Ledger, store_reviews
from recsite.catalog.mining import Mined, Progress, mine_reviews
from recsite.catalog.models import (
    SLUG_LENGTH,
    Build,
    Catalog,
    Description,
    Evidence,
    Product,
    Snapshot,
)
from recsite.catalog.updating import Mode, check_mixable, stored_products, update_products
from recsite.catalog.writing import Busy, Writer, batches

SLUG = re.compile(rf"[A-Za-z0-9][\w-]{{0,{SLUG_LENGTH - 1}}}", re.ASCII)
WAIT_SECONDS = 0.5

# Reads the files, given the product id of each listing that the catalog keeps, and a report.
Source = Callable[[Mapping[str, str], "importers.Report"], CatalogRecords]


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
    domain: Domain, products: Path, reviews: Path | None, options: "importers.Options | None" = None
) -> Source:
    return lambda known, report: importers.read_catalog(
        domain, products, reviews, options or importers.Options(), report
    )


def import_files(
    slug: str, domain: Domain, products: Path, reviews: Path | None, plan: Plan | None = None
) -> Snapshot:
    return run(slug, domain, from_files(domain, products, reviews), plan or Plan())


def import_records(
    slug: str, domain: Domain, records: CatalogRecords, plan: Plan | None = None
) -> Snapshot:
    return run(slug, domain, lambda known, report: records, plan or Plan())


def run(
    slug: str, domain: Domain, source: Source, plan: Plan, progress: Progress = quiet
) -> Snapshot:
    """Make or update a catalog, after any import of it that is under way."""
    if not SLUG.fullmatch(slug):
        raise InputError(
            f"{slug!r} cannot be a catalog's slug. Use up to {SLUG_LENGTH} letters, digits, "
            "hyphens and underscores, starting with a letter or digit."
        )
    name = re.sub(r"[-_]", " ", slug).capitalize()
    while True:
        catalog, _ = Catalog.objects.get_or_create(slug=slug, defaults={"name": name})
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
    source: Source,
    plan: Plan,
    progress: Progress,
    finish: Callable[[], object] = lambda: None,
) -> Snapshot:
    """Build a snapshot unseen, then point the catalog at it and call `finish`, in one step."""
    cleanup.delete_unfinished(writer)
    try:
        snapshot = _build(writer, domain, source, plan, progress)
        with writer.transaction():
            snapshot.save(force_insert=True)
            _point_at(snapshot, plan)
            finish()
    except Exception:
        with suppress(Error, Busy):  # the next import tries again
            cleanup.delete_unfinished(writer)
        raise
    return snapshot


def _point_at(snapshot: Snapshot, plan: Plan) -> None:
    catalog = Catalog.objects.select_for_update().get(pk=snapshot.catalog_id)
    if catalog.deleted:
        raise InputError("The catalog was deleted during the import.")
    catalog.name = plan.name or catalog.name
    catalog.owner_id = plan.owner_id or catalog.owner_id
    if plan.listed is not None:
        catalog.listed = plan.listed
    elif not catalog.published_id:
        catalog.listed = catalog.owner_id is None
    for field in Description._meta.fields:
        setattr(catalog, field.name, getattr(snapshot, field.name))
    catalog.published = snapshot
    catalog.save()


def _build(
    writer: Writer, domain: Domain, source: Source, plan: Plan, progress: Progress
) -> Snapshot:
    catalog = Catalog.objects.get(pk=writer.catalog_id)
    before = catalog.published
    preset = plan.preset or (before.preset if before else "default")
    engine_name = plan.engine or plan.preset or (before.engine if before else "default")
    has_evidence = Evidence.objects.filter(catalog=catalog).exists()
    engine = load_engine(engine_name, domain) if plan.mine or has_evidence else None
    with writer.transaction():
        build = Build.objects.create(catalog=catalog)

    records, ledger, currency, summary = _store(writer, build, domain, source, plan, progress)
    numbers = ledger.facts["number"]
    mined, keys = Mined.blank(len(numbers), len(domain.keys)), np.empty(0, np.int64)
    if engine:
        mined, keys, summary["mined"] = mine_reviews(
            writer, numbers, engine, progress, mine_new=plan.mine, scheduler=plan.scheduler
        )
    files.save_arrays(build.pk, "evidence", {"keys": keys}, compress=False)

    progress("Fitting the reviewer model", 0, None)
    products, reviews = summarise(domain, records, ledger, mined)
    for method in {PRESETS[name].recommender for name in ("default", preset)}:
        snapshots.fit_and_save(build.pk, method, products, reviews)

    progress("Publishing", 0, None)
    snapshots.save_products(build.pk, products)
    files.save_arrays(
        build.pk, "reviews", vars(reviews) | {"mentions": reviews.mentions.astype("u1")}
    )
    _insert_products(writer, build, records, ledger, mined)
    counts = {"products": len(records), "reviews": len(reviews)}
    return Snapshot(
        catalog=catalog,
        build=build,
        domain=domain.model_dump_json(exclude_defaults=True),
        preset=preset,
        engine=engine_name,
        fingerprint=engine.fingerprint if engine and (plan.mine or mined.mentions.any()) else "",
        product_count=len(records),
        review_count=len(reviews),
        summary=counts | {"shared_reviews": len(ledger.review) - len(reviews)} | summary,
        source=catalog.source if plan.source is None else plan.source,
        date=plan.date or ledger.newest_date or (None if plan.mode == "replace" else catalog.date),
        currency=currency,
        fictional=catalog.fictional if plan.fictional is None else plan.fictional,
    )


def _store(
    writer: Writer, build: Build, domain: Domain, source: Source, plan: Plan, progress: Progress
) -> tuple[list[ProductRecord], Ledger, str, dict[str, Any]]:
    """Read the files into the catalog as it stands. Gives products, reviews, currency, counts."""
    progress("Reading products", 0, None)
    published = build.catalog.published_id
    before = snapshots.load(published) if published else None
    old = stored_products(before, domain) if before else []
    known = {
        key: each.id for each in old if plan.mode == "update" for key in (*each.listings, each.id)
    }
    with _saved_report(build) as report:
        records = source(known, report)
        update = update_products(old, records.products, plan.mode)
        if not update.products:
            raise InputError("There are no products to import.")
        if before and update.kept:
            check_mixable(before, domain, records)
        ledger, written = store_reviews(
            writer,
            records.reviews,
            update.rows,
            Ledger.load(before.build_id) if before else Ledger.empty(),
            update.heirs,
            lambda read: progress("Reading reviews", read, None),
        )
    ledger.save(build.pk)
    summary = {
        "skipped": dict(report.skipped + report.merged),
        "set_aside": dict(report.set_aside),
        "new_products": update.added,
        "kept_products": update.kept,
        "dropped_products": update.dropped,
        "new_reviews": written,
        "mined": 0,
    }
    currency = records.currency or ("" if plan.mode == "replace" else build.catalog.currency)
    return update.products, ledger, currency, summary


@contextmanager
def _saved_report(build: Build) -> Iterator["importers.Report"]:
    with TemporaryFile() as packed:
        with gzip.open(packed, "wt", 1, encoding="utf-8", newline="") as text:
            yield importers.Report(text)
        packed.seek(0)
        files.save(packed, "report", build_id=build.pk)


def summarise(
    domain: Domain, records: list[ProductRecord], ledger: Ledger, mined: Mined
) -> tuple[Products, Reviews]:
    """Products with the opinions of all their reviews, and each review once, on its family."""

    def reviews_at(product: Ints, review: Ints) -> Reviews:
        return Reviews(
            product=product.astype(np.int32),
            stars=ledger.facts["stars"][review],
            opinions=mined.opinions[review],
            mentions=mined.mentions[review].astype(np.int32),
            reviewer=_number_reviewers(ledger.facts["reviewer"][review]),
        )

    length = np.ascontiguousarray(ledger.facts["length"])
    family = find_families(ledger.product, ledger.review, length, len(records))
    products = Products(
        domain=domain,
        ids=[record.id for record in records],
        values=np.array(
            [[each.values.get(key, np.nan) for key in domain.keys] for each in records], float
        ),
        choices={
            key: [str(each.values.get(key, "")) for each in records] for key in domain.choice_keys
        },
        opinions=Opinions.of(reviews_at(ledger.product, ledger.review), len(records)),
        family=family,
    )
    once = count_once(family[ledger.product], ledger.review, length)
    return products, reviews_at(family[ledger.product[once]], ledger.review[once])


def _number_reviewers(digests: Ints) -> Ints:
    """From 0, with a number of their own for each review whose writer is not known."""
    named = digests != 0
    numbers = np.empty(len(digests), np.int32)
    people, numbers[named] = np.unique(digests[named], return_inverse=True)
    numbers[~named] = len(people) + np.arange((~named).sum())
    return numbers


def _insert_products(
    writer: Writer, build: Build, records: list[ProductRecord], ledger: Ledger, mined: Mined
) -> None:
    index = evidence.index_reviews(ledger.facts["number"], mined)[ledger.review]
    starts = np.searchsorted(ledger.product, np.arange(len(records) + 1)).tolist()
    rows = (
        (
            *(build.pk, row, each.id, each.name, each.url, _usable(each.picture)),
            *map(json.dumps, (each.labels, each.bullets, each.listings)),
            index[starts[row] : starts[row + 1]].tobytes(),
        )
        for row, each in enumerate(records)
    )
    for batch in batches(rows):
        writer.insert(Product, batch)


def _usable(picture: str) -> str:
    """A path is of use only if it names one of the site's own static files."""
    remote = picture.lower().startswith(snapshots.REMOTE)
    return picture if remote or (picture and finders.find(picture)) else ""
