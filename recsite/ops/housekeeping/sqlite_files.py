"""Deleted rows leave SQLite's files in three steps.

`secure_delete` zeroes a row where it stands, but the write-ahead log keeps older copies of its
page until the log is emptied. A row that SQLite once moved to another page may also have left a
piece behind, which only a rewrite of the file removes. Free pages are given back to the disk.
"""

import shutil
import time
from contextlib import suppress

from django.db import connection
from django.db.models import Max
from django.db.models.functions import Now

from recsite.catalog.models import Lease
from recsite.catalog.storage.writing import batches
from recsite.ops.database import pragma, sqlite_file
from recsite.shop.models import Erasure, Event, Step

WAIT_MILLISECONDS = 200  # for readers, while writers wait in turn
PAGES_PER_WRITE = 512
# A rewrite holds up all writers. The worker does one only while nobody shops or imports.
LARGEST_REWRITE = 500_000_000
QUIET_SECONDS, QUIET_SECONDS_PER_BYTE = 4.0, 1e-7


class Scrubber:
    """Called every few seconds."""

    def __init__(self) -> None:
        self._activity: object = None
        self._quiet_since = time.monotonic()

    def __call__(self) -> None:
        if _log_bytes():
            empty_log()
        if awaits_rewrite() and self._is_quiet() and can_rewrite_unnoticed():
            rewrite()
            self._activity = None

    def _is_quiet(self) -> bool:
        activity = [model.objects.aggregate(Max("pk")) for model in (Step, Event)]
        if activity != self._activity or Lease.objects.filter(until__gt=Now()).exists():
            self._activity, self._quiet_since = activity, time.monotonic()
        needed = max(QUIET_SECONDS, sqlite_file().stat().st_size * QUIET_SECONDS_PER_BYTE)
        return time.monotonic() - self._quiet_since >= needed


def empty_log() -> None:
    """Unless an export or a backup is still reading what it holds."""
    _, frames, copied = pragma("wal_checkpoint(PASSIVE)")
    if frames == copied:
        (usual,) = pragma("busy_timeout")
        pragma(f"busy_timeout={WAIT_MILLISECONDS}")
        try:
            pragma("wal_checkpoint(TRUNCATE)")
        finally:
            pragma(f"busy_timeout={usual}")


def awaits_rewrite() -> bool:
    return Erasure.objects.filter(rewritten=False).exists()


def can_rewrite_unnoticed() -> bool:
    size = sqlite_file().stat().st_size
    return size <= LARGEST_REWRITE and shutil.disk_usage(sqlite_file()).free > 3 * size


def rewrite() -> None:
    waiting = list(Erasure.objects.filter(rewritten=False).values_list("pk", flat=True))
    connection.cursor().execute("VACUUM")
    for some in batches(waiting):
        Erasure.objects.filter(pk__in=some).update(rewritten=True)
    empty_log()


def free_bytes() -> int:
    return pragma("freelist_count")[0] * pragma("page_size")[0]


def give_back_free_pages() -> None:
    for _ in range(0, pragma("freelist_count")[0], PAGES_PER_WRITE):
        began = time.monotonic()
        # Python's `execute` would take one step of this statement, which frees one page.
        with connection.wrap_database_errors:
            connection.connection.executescript(f"PRAGMA incremental_vacuum({PAGES_PER_WRITE})")
        time.sleep(time.monotonic() - began)  # the one lock has no queue
    empty_log()


def _log_bytes() -> int:
    with suppress(FileNotFoundError):
        return sqlite_file("-wal").stat().st_size
    return 0
