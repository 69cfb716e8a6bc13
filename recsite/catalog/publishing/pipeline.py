"""An import from end to end: revise, check, build unseen, publish."""

import gc
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django.db import Error

from critiquing.domain import Domain
from critiquing.types import InputError, Remedy
from explain.opinions import load_engine
from recsite.catalog.importers.records import CatalogRecords
from recsite.catalog.models import (
    SLUG_LENGTH,
    Catalog,
    Dataset,
    Evidence,
    StoredSnapshot,
    name_from,
)
from recsite.catalog.publishing import history
from recsite.catalog.publishing.building import build, has_same_opinions
from recsite.catalog.publishing.mining import Progress
from recsite.catalog.revising.plans import Plan, Source, from_files, from_records
from recsite.catalog.revising.revisions import Revision, revise
from recsite.catalog.storage import cleanup, snapshots
from recsite.catalog.storage.writing import Busy, Writer

SLUG = re.compile(rf"[A-Za-z0-9][\w-]{{0,{SLUG_LENGTH - 1}}}", re.ASCII)
WAIT_SECONDS = 0.5

Watch = Callable[[Revision], object]  # sees what would change, before the slow work


def quiet(*progress: object) -> None:
    """For what nobody watches."""


def import_files(
    slug: str, domain: Domain, products: Path | None, reviews: Path | None, plan: Plan | None = None
) -> StoredSnapshot:
    return run(slug, domain, from_files(domain, products, reviews), plan or Plan())


def import_records(
    slug: str, domain: Domain, records: CatalogRecords, plan: Plan | None = None
) -> StoredSnapshot:
    return run(slug, domain, from_records(domain, records), plan or Plan())


def run(
    slug: str,
    domain: Domain,
    source: Source | None,
    plan: Plan,
    progress: Progress = quiet,
    watch: Watch = quiet,
) -> StoredSnapshot:
    """Make or update a catalog, after any import of it that is under way.

    The result has this run's summary, even if nothing changed. After a dry run it has no data.
    """

    def check(revision: Revision) -> None:
        watch(revision)
        if (warnings := revision.summary["warnings"]) and not (plan.yes or plan.dry_run):
            problem = f"This looks like a mistake, so nothing was published. {' '.join(warnings)}"
            raise InputError(problem, Remedy("yes"))

    with _waiting_for(slug, progress) as writer, cleaning_up(writer):
        snapshot = prepare(writer, domain, source, plan, progress, check)
        if not plan.dry_run:
            with writer.transaction():
                history.publish(snapshot, plan)
            snapshot.pk = Catalog.objects.get(pk=writer.catalog_id).published_id
        return snapshot


@contextmanager
def _waiting_for(slug: str, progress: Progress) -> Iterator[Writer]:
    if not SLUG.fullmatch(slug):
        raise InputError(
            f"{slug!r} cannot be a catalog's slug. Use up to {SLUG_LENGTH} letters, digits, "
            "hyphens and underscores, starting with a letter or digit."
        )
    with ExitStack() as stack:
        while True:
            catalog, _ = Catalog.objects.get_or_create(
                slug=slug, defaults={"name": name_from(slug)}
            )
            with suppress(Busy):
                writer = stack.enter_context(Writer(catalog.pk))
                break
            progress("Waiting for another import of this catalog", 0, None)
            time.sleep(WAIT_SECONDS)
        try:
            yield writer
        except Busy:
            raise InputError("The import stalled and another took over. Run it again.") from None


@contextmanager
def cleaning_up(writer: Writer) -> Iterator[None]:
    """Delete what was prepared and not kept, before the work and after it."""
    cleanup.delete_unfinished(writer)
    try:
        yield
    except Exception:
        with suppress(Error, Busy):  # the next import tries again
            cleanup.delete_unfinished(writer)
        raise
    cleanup.delete_unfinished(writer)


def prepare(
    writer: Writer,
    domain: Domain,
    source: Source | None,
    plan: Plan,
    progress: Progress,
    watch: Watch = quiet,
) -> StoredSnapshot:
    """The catalog's next snapshot, whole but not saved, for `history.publish`.

    Without a source, it has the same listings and reviews. If nothing would change, it names the
    dataset that is shown now, and its summary says `unchanged`.
    """
    catalog = Catalog.objects.get(pk=writer.catalog_id)
    before = catalog.published
    engine_name = plan.engine or plan.preset or (before.engine if before else "default")
    wants_opinions = plan.mine or Evidence.objects.filter(catalog=catalog).exists()
    engine = load_engine(engine_name, domain) if wants_opinions else None
    with writer.transaction():
        dataset = Dataset.objects.create(catalog=catalog)
    with _seldom_collecting():
        progress("Reading products", 0, None)
        revision = revise(writer, catalog, domain, source, plan, progress)
        snapshot = StoredSnapshot(
            catalog=catalog,
            dataset=dataset,
            previous=catalog.published_id,
            note=(source.note if source else _note(revision))[-300:],
            domain=snapshots.dump_domain(domain),
            preset=plan.preset or (before.preset if before else "default"),
            engine=engine_name,
            product_count=revision.summary["products"],
            review_count=revision.summary["reviews"],
            summary=revision.summary,
            date=revision.date,
            currency=revision.currency,
        )
        reuse = has_same_opinions(revision, snapshot, engine, plan)
        snapshot.summary["unchanged"] = reuse and revision.is_same and _has_same_domain(revision)
        watch(revision)
        if before and snapshot.summary["unchanged"]:
            snapshot.dataset = before.dataset
        elif not plan.dry_run:
            build(writer, revision, snapshot, engine, plan, progress, reuse)
    return snapshot


def _has_same_domain(revision: Revision) -> bool:
    old, new = revision.comparison.old_domain, revision.comparison.domain
    return old.model_dump_json() == new.model_dump_json()


def _note(revision: Revision) -> str:
    if not _has_same_domain(revision):
        return "Features"
    return "Corrections" if revision.summary["last_correction"] else "Reviews mined again"


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """An import keeps millions of objects, which the collector would walk again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
