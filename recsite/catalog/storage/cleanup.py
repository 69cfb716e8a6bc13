"""Deleting what nothing refers to."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from critiquing.types import Ints
from recsite.catalog.models import (
    SAMPLE_PREFIX,
    Catalog,
    Dataset,
    DeletedSample,
    Evidence,
    Job,
    Product,
    Review,
    StoredSnapshot,
)
from recsite.catalog.publishing.ledger import Ledger
from recsite.catalog.storage import files
from recsite.catalog.storage.writing import Busy, Writer


def delete_snapshots(ids: Iterable[int]) -> int:
    """Delete snapshots and the rows that only they need, and say how many went.

    One stays if it is in its catalog's history, if a visit, a study or a job has it, or if its
    catalog is being imported.
    """
    wanted, count = set(ids), 0
    unfinished = Dataset.objects.filter(storedsnapshot__published_at=None, storedsnapshot__job=None)
    interrupted = set(unfinished.values_list("catalog_id", flat=True))
    doomed: dict[int, list[int]] = {catalog_id: [] for catalog_id in interrupted}
    unattached = StoredSnapshot.objects.filter(job=None)
    for snapshot_id, catalog_id in unattached.values_list("pk", "catalog_id"):
        if snapshot_id in wanted:
            doomed.setdefault(catalog_id, []).append(snapshot_id)
    for catalog_id, snapshot_ids in doomed.items():
        with suppress(Busy), Writer(catalog_id) as writer:
            live = Catalog.objects.filter(pk=catalog_id, deleted=False).first()
            history = {each.pk for each in live.history()} if live else set()
            if old := set(snapshot_ids) - history:
                count += delete_unused(writer, old)
            else:
                delete_unfinished(writer)
    files.delete_stray()
    return count


def delete_unused(writer: Writer, snapshot_ids: Iterable[int]) -> int:
    """`delete_snapshots` for one catalog. A deleted catalog goes with its last snapshot."""
    count = 0
    for snapshot_id in snapshot_ids:
        with suppress(IntegrityError), writer.transaction():  # ProtectedError is one
            count += StoredSnapshot.objects.filter(pk=snapshot_id, job=None).delete()[0]
    gone = Catalog.objects.filter(pk=writer.catalog_id, deleted=True, snapshots=None)
    if delete_unfinished(writer) or gone.exists():
        rows = Evidence.objects.filter(catalog_id=writer.catalog_id)
        used = [files.load_arrays(dataset, "evidence")["keys"] for dataset in _datasets(writer)]
        writer.delete(rows, "digest", _unused(rows, "digest", used))
        gone.delete()
    return count


def delete_unfinished(writer: Writer) -> bool:
    """Delete imports that failed or were discarded. What they mined is kept, for the next."""
    StoredSnapshot.objects.filter(
        catalog_id=writer.catalog_id, published_at=None, job=None
    ).delete()
    unnamed = list(Dataset.objects.filter(catalog_id=writer.catalog_id, storedsnapshot=None))
    if unnamed:
        reviews = Review.objects.filter(catalog_id=writer.catalog_id)
        used = [Ledger.given(dataset).facts["number"].copy() for dataset in _datasets(writer)]
        writer.delete(reviews, "number", _unused(reviews, "number", used))
    for dataset in unnamed:
        products = Product.objects.filter(dataset=dataset)
        writer.delete(products, "row", _unused(products, "row", []))
        for file in dataset.files.all():
            files.delete(file)
        dataset.delete()
    return bool(unnamed)


def _datasets(writer: Writer) -> list[int]:
    snapshots = StoredSnapshot.objects.filter(catalog_id=writer.catalog_id)
    return list(snapshots.values_list("dataset_id", flat=True).distinct())


def _unused(rows: QuerySet[Review | Evidence | Product], field: str, used: list[Ints]) -> list[int]:
    stored = np.sort(np.array(rows.values_list(field, flat=True), np.int64))
    for each in used:
        stored = stored[~np.isin(stored, each)]
    return stored.tolist()


def withdraw(catalog: Catalog) -> None:
    """Take a catalog away at once, stop its import, and leave its rows to the worker."""
    with transaction.atomic():
        Catalog.objects.filter(pk=catalog.pk).update(
            deleted=True,
            listed=False,
            published=None,
            slug=f"_deleted-{catalog.pk}",
            former_slug=catalog.slug,
        )
        if catalog.slug.startswith(SAMPLE_PREFIX):
            DeletedSample.objects.get_or_create(slug=catalog.slug)
        Job.objects.filter(catalog=catalog).delete()
        Job.objects.create(catalog=catalog, task=Job.Task.DELETE, state=Job.State.QUEUED)
