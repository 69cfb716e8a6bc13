"""Deleting what nobody needs. The heavy modules are imported only when there is work for them."""

import shutil
from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from recsite.accounts.models import Attempt, Invitation
from recsite.catalog.models import Catalog, Dataset, File, Job, StoredSnapshot
from recsite.catalog.storage.writing import short_write
from recsite.ops.housekeeping import sqlite_files
from recsite.shop.models import Visit
from recsite.studies.models import Pin, SentForm

UPLOAD_DAYS = 30
GIVEN_UP = f"The files waited {UPLOAD_DAYS} days, and were deleted. Upload them again."
ROWS_PER_BATCH = 200


def prune(days: int | None) -> dict[str, int]:
    """How much of each kind went. Visits go only if `days` is given."""
    counts = {
        "visits": 0 if days is None else _delete_visits(days),
        "uploads": _give_up_uploads(),
        "snapshots": _delete_snapshots(),
        "sessions": _delete_expired(),
    }
    _delete_leftover_folders()
    if connection.vendor == "sqlite":
        sqlite_files.give_back_free_pages()
    return counts


def idle_visits(days: int) -> QuerySet[Visit]:
    """Ordinary visits with no action in that long. A study's visits are the hosted ones."""
    since = timezone.now() - timedelta(days)
    return (
        Visit.objects.filter(exit_url="", created__lt=since)
        .exclude(steps__created__gte=since)
        .exclude(events__created__gte=since)
    )


def _delete_visits(days: int) -> int:
    count = 0
    while batch := list(idle_visits(days).values_list("pk", flat=True)[:ROWS_PER_BATCH]):
        from recsite.shop.visits import erase

        with short_write():
            erase(idle_visits(days).filter(pk__in=batch))
        count += len(batch)
    return count


def _give_up_uploads() -> int:
    """A catalog that was never published keeps its features, for the next upload."""
    old = File.objects.filter(
        job__isnull=False, created__lt=timezone.now() - timedelta(UPLOAD_DAYS)
    )
    waiting = Job.objects.exclude(state__in=(Job.State.QUEUED, Job.State.RUNNING))
    abandoned = waiting.filter(pk__in=old.values("job"))
    if not abandoned.exists():
        return 0
    with transaction.atomic():
        jobs = list(abandoned.select_for_update().values_list("pk", flat=True))
        File.objects.filter(job__in=jobs).update(job=None)
        Job.objects.filter(pk__in=jobs, catalog__published__isnull=False).delete()
        Job.objects.filter(pk__in=jobs).update(state=Job.State.FAILED, error=GIVEN_UP)
    return len(jobs)


def _delete_snapshots() -> int:
    recent = [each.pk for live in Catalog.objects.filter(deleted=False) for each in live.history()]
    held = Q(job__isnull=False) | Q(pk__in=Pin.objects.values("snapshot"))
    unheld = StoredSnapshot.objects.exclude(held).exclude(
        Exists(Visit.objects.filter(snapshot=OuterRef("pk")))
    )
    old = set(unheld.values_list("pk", flat=True)) - set(recent)
    if old or Dataset.objects.filter(storedsnapshot=None).exists() or File.objects.stray().exists():
        from recsite.catalog.storage.cleanup import delete_snapshots

        return delete_snapshots(old)
    return 0


def _delete_expired() -> int:
    now, count = timezone.now(), 0
    for model in (Attempt, Invitation, SentForm):
        model.objects.filter(expires__lt=now).delete()
    expired = Session.objects.filter(expire_date__lt=now)
    while batch := list(expired.values_list("pk", flat=True)[:ROWS_PER_BATCH]):
        with short_write():
            count += expired.filter(pk__in=batch).delete()[0]
    return count


def _delete_leftover_folders() -> None:
    """Copies of uploads that a killed process was reading."""
    for folder in settings.DATA_DIR.glob("upload-*-*"):
        job = folder.name.split("-")[1]
        if job.isdecimal() and not Job.objects.filter(pk=job, files__isnull=False).exists():
            shutil.rmtree(folder, ignore_errors=True)
