"""Deleting what nothing refers to."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from critiquing.types import Ints
from recsite.catalog.models import Catalog, Dataset, Evidence, Job, Product, Review, StoredSnapshot
from recsite.catalog.publishing.ledger import Ledger
from recsite.catalog.storage import files
from recsite.catalog.storage.writing import Busy, Writer


def delete_snapshots(ids: Iterable[int]) -> int:
    """Delete snapshots and the rows that only they need, and say how many went.

    One that is published, that a visit or study has, or whose catalog is being imported, stays.
    """
    wanted, count = set(ids), 0
    interrupted = Dataset.objects.filter(storedsnapshot=None).values_list("catalog_id", flat=True)
    doomed: dict[int, list[int]] = {catalog_id: [] for catalog_id in interrupted}
    for snapshot_id, catalog_id in StoredSnapshot.objects.values_list("pk", "catalog_id"):
        if snapshot_id in wanted:
            doomed.setdefault(catalog_id, []).append(snapshot_id)
    for catalog_id, snapshot_ids in doomed.items():
        with suppress(Busy), Writer(catalog_id) as writer:
            count += delete_unused(writer, snapshot_ids)
    files.delete_stray()
    return count


def delete_unused(writer: Writer, snapshot_ids: Iterable[int]) -> int:
    """`delete_snapshots` for one catalog. A deleted catalog goes with its last snapshot."""
    count = 0
    for snapshot_id in snapshot_ids:
        with suppress(IntegrityError), writer.transaction():  # ProtectedError is one
            count += StoredSnapshot.objects.filter(pk=snapshot_id).delete()[0]
    gone = Catalog.objects.filter(pk=writer.catalog_id, deleted=True, snapshots=None)
    if delete_unfinished(writer) or gone.exists():
        rows = Evidence.objects.filter(catalog_id=writer.catalog_id)
        used = [files.load_arrays(dataset, "evidence")["keys"] for dataset in _datasets(writer)]
        writer.delete(rows, "digest", _unused(rows, "digest", used))
        gone.delete()
    return count


def delete_unfinished(writer: Writer) -> bool:
    """Delete any datasets that no snapshot names. What they mined is kept, for the next import."""
    unnamed = list(Dataset.objects.filter(catalog_id=writer.catalog_id, storedsnapshot=None))
    if unnamed:
        reviews = Review.objects.filter(catalog_id=writer.catalog_id)
        used = [Ledger.load(dataset).facts["number"].copy() for dataset in _datasets(writer)]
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
            deleted=True, listed=False, published=None, slug=f"_deleted-{catalog.pk}"
        )
        Job.objects.filter(catalog=catalog).delete()
        Job.objects.create(catalog=catalog, task=Job.Task.DELETE, state=Job.State.QUEUED)
