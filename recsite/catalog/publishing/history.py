"""Publishing, and undoing. Each switches one pointer."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

from django.db import transaction
from django.utils import timezone

from critiquing.types import InputError
from recsite.catalog.models import Catalog, Description, StoredSnapshot, random_id
from recsite.catalog.revising.plans import Plan
from recsite.catalog.storage import inventories
from recsite.catalog.storage.writing import Busy, Writer


class Outdated(InputError):
    """The catalog has changed since a snapshot was made from it."""


@contextmanager
def exclusively(catalog_id: int) -> Iterator[None]:
    """A transaction during which nothing else is imported."""
    try:
        with Writer(catalog_id) as writer, writer.transaction():
            yield
    except Busy:
        raise InputError("This catalog is being updated. Try again when that is done.") from None


def publish(snapshot: StoredSnapshot, plan: Plan) -> None:
    """Show a snapshot that the pipeline made. Its owner may have changed settings meanwhile."""
    catalog = Catalog.objects.select_for_update().get(pk=snapshot.catalog_id)
    if catalog.deleted:
        raise InputError("The catalog was deleted during the import.")
    shown = catalog.published
    if shown and not catalog.snapshots.filter(pk=snapshot.previous or 0, dataset=shown.dataset):
        raise Outdated("The catalog changed during the import. Run it again.")
    catalog.name = plan.name or catalog.name
    catalog.owner_id = plan.owner_id or catalog.owner_id
    if plan.listed is not None:
        catalog.listed = plan.listed
    elif not shown:
        catalog.listed = catalog.owner_id is None
    snapshot.source = catalog.source if plan.source is None else plan.source
    snapshot.fictional = catalog.fictional if plan.fictional is None else plan.fictional
    snapshot.currency = snapshot.currency or catalog.currency
    dates = [snapshot.date, None if plan.mode == "replace" else catalog.date]
    snapshot.date = plan.date or max(filter(None, dates), default=None)
    catalog.corrections.filter(pk__lte=snapshot.summary["last_correction"]).delete()
    if shown and snapshot.dataset_id == shown.dataset_id:  # nothing but the description is new
        catalog.save()
        redescribe(catalog.pk, **_description(snapshot))
        catalog.snapshots.filter(pk=snapshot.pk, published_at=None).delete()
    else:
        _add(catalog, snapshot)


def redescribe(catalog_id: int, **description: Any) -> None:
    """Publish the same data with other fields of `Description`."""
    with transaction.atomic():
        catalog = Catalog.objects.select_for_update().get(pk=catalog_id)
        snapshot = catalog.published
        if snapshot and not description.items() <= _description(snapshot).items():
            snapshot.pk, snapshot.note, snapshot._state.adding = random_id(), "Settings", True
            vars(snapshot).update(description, summary=snapshot.summary | {"changes": {}})
            _add(catalog, snapshot)


def before_the_last(catalog: Catalog) -> StoredSnapshot:
    """What the catalog showed before its present publication."""
    previous = catalog.published and catalog.published.previous
    if snapshot := catalog.snapshots.filter(pk=previous or 0).first():
        return snapshot
    raise InputError(f"{catalog.slug} has no earlier publication to go back to.")


def bring_back(snapshot: StoredSnapshot) -> StoredSnapshot:
    """Show an earlier publication again, with its listings, corrections and description."""
    with exclusively(snapshot.catalog_id):
        catalogs = Catalog.objects.select_for_update().filter(deleted=False)
        catalog = catalogs.get(pk=snapshot.catalog_id)
        if currency := staying_currency(catalog, snapshot):
            snapshot = copy(snapshot)  # visits may be using the one that is stored
            snapshot.pk, snapshot._state.adding = random_id(), True
            snapshot.currency, snapshot.published_at = currency, timezone.now()
            snapshot.save()
        _switch(catalog, snapshot)
    return snapshot


def staying_currency(catalog: Catalog, snapshot: StoredSnapshot) -> str:
    """The owner's currency, if an earlier publication lacks it and its files named no other."""
    if catalog.currency in ("", snapshot.currency):
        return ""
    now, then = (inventories.load(each).currency for each in (catalog.published, snapshot))
    is_owners = now == then or (catalog.currency != now and not snapshot.currency)
    return catalog.currency if is_owners else ""


def _add(catalog: Catalog, snapshot: StoredSnapshot) -> None:
    snapshot.previous, snapshot.published_at = catalog.published_id, timezone.now()
    snapshot.save()
    _switch(catalog, snapshot)


def _switch(catalog: Catalog, snapshot: StoredSnapshot) -> None:
    vars(catalog).update(_description(snapshot))
    catalog.published = snapshot
    catalog.save()


def _description(snapshot: StoredSnapshot) -> dict[str, Any]:
    return {field.name: getattr(snapshot, field.name) for field in Description._meta.fields}
