"""The worker's chores. Each has a thread, so that a long import delays none."""

import logging
import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.db import Error, connection

from recsite.command import listed
from recsite.ops.housekeeping import pruning, sqlite_files

SCRUB_SECONDS, PRUNE_SECONDS = 2.0, 3600.0

log = logging.getLogger(__name__)


def start() -> None:
    _repeat(_prune, PRUNE_SECONDS)
    if connection.vendor == "sqlite":
        _repeat(sqlite_files.Scrubber(), SCRUB_SECONDS)


def _prune() -> None:
    if any((counts := pruning.prune(settings.RETENTION_DAYS)).values()):
        log.info("Deleted %s", listed(counts))


def _repeat(chore: Callable[[], None], seconds: float) -> None:
    def run() -> None:
        while True:
            try:
                chore()
            except Error as error:
                log.warning("A chore will try the database again: %s", type(error).__name__)
            except Exception:
                log.exception("A chore failed")
            connection.close()
            time.sleep(seconds)

    threading.Thread(target=run, daemon=True).start()
