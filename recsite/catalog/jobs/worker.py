"""The background worker. Idle, it makes a few small queries a second and imports nothing heavy."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID, uuid4

from django.db import Error, connection
from django.db.models.functions import Now
from django.dispatch import Signal

from recsite.catalog.models import File, Job, Worker
from recsite.catalog.storage.writing import keep_alive

POLL_SECONDS = 1.0
RETRY_SECONDS = 3.0
PULSE_SECONDS = 5.0

log = logging.getLogger(__name__)
idle = Signal()  # for other apps' chores, which must each be short. Computations give way to it.


def work(*, once: bool = False) -> None:
    from recsite.catalog.jobs import computations

    with _present() as worker:
        while True:
            try:
                if run_next():
                    continue
                is_computing = computations.advance_next(worker) or computations.order_indexing()
            except Error as error:
                if once:
                    raise
                log.warning("The worker will try the database again: %s", type(error).__name__)
                connection.close()
                time.sleep(RETRY_SECONDS)
                continue
            idle.send_robust(None)
            if not is_computing:
                if once:
                    return
                time.sleep(POLL_SECONDS)


@contextmanager
def _present() -> Iterator[UUID]:
    """Tell pages and other workers that this one is alive, however long its task takes."""
    worker, leaving = uuid4(), threading.Event()

    def report() -> None:
        with suppress(Error):
            if not Worker.objects.filter(pk=worker).update(seen=Now()):
                Worker.objects.exclude(pk__in=Worker.objects.alive()).delete()
                Worker.objects.create(pk=worker, seen=Now())

    report()
    keep_alive(report, PULSE_SECONDS, until=leaving)
    try:
        yield worker
    finally:
        leaving.set()
        with suppress(Error):  # it will lapse
            Worker.objects.filter(pk=worker).delete()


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
