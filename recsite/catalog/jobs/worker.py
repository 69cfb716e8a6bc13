"""The background worker. Idle, it makes two small queries a second and imports nothing heavy."""

import logging
import time

from django.db import Error, connection
from django.db.models.functions import Now
from django.dispatch import Signal

from recsite.catalog.models import File, Job

POLL_SECONDS = 1.0
RETRY_SECONDS = 3.0

log = logging.getLogger(__name__)
idle = Signal()  # for other apps' chores, which must each be short


def work(*, once: bool = False) -> None:
    while True:
        try:
            if run_next():
                continue
        except Error as error:
            if once:
                raise
            log.warning("The worker will try the database again: %s", type(error).__name__)
            connection.close()
            time.sleep(RETRY_SECONDS)
            continue
        idle.send_robust(None)
        if once:
            return
        time.sleep(POLL_SECONDS)


def run_next() -> bool:
    """Run the oldest job that nobody is running. One whose worker died is run again."""
    waiting = Job.objects.filter(state__in=(Job.State.QUEUED, Job.State.RUNNING))
    job = waiting.exclude(catalog__lease__until__gt=Now()).order_by("created").first()
    if job:
        from recsite.catalog.jobs import tasks

        tasks.run(job)
    elif File.objects.stray().exists():
        from recsite.catalog.storage import files

        files.delete_stray()
    return job is not None
