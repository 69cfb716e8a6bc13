"""The jobs that the console gives the worker."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.db.models import F

from critiquing.domain import Domain
from critiquing.types import InputError
from recsite.catalog import importers
from recsite.catalog.console.columns_form import field_of
from recsite.catalog.drafting import draft_domain
from recsite.catalog.models import SERVER_FAULT, Catalog, Job, StoredSnapshot
from recsite.catalog.publishing import history, pipeline
from recsite.catalog.revising.plans import Plan, from_files
from recsite.catalog.storage import cleanup, files, snapshots
from recsite.catalog.storage.writing import Busy, Writer

MOST_ATTEMPTS = 10
REPORT_SECONDS = 0.5

log = logging.getLogger(__name__)


class Stopped(Exception):
    """The job's owner stopped it."""


@contextmanager
def uploads(job: Job) -> Iterator[tuple[Path | None, Path | None]]:
    """A job's product file and review file, on this machine's disk for a while."""
    with TemporaryDirectory(prefix=f"upload-{job.pk}-", dir=settings.DATA_DIR) as folder:
        paths = {}
        for file in job.files.exclude(role__startswith=Job.ARRIVING):
            path = paths[file.role] = Path(folder, file.role, file.name)
            path.parent.mkdir()
            with path.open("wb") as copy:
                copy.writelines(files.chunks(file))
        yield paths.get("products"), paths.get("reviews")


def domain_of(job: Job) -> Domain | None:
    return Domain.model_validate_json(job.domain) if job.domain else None


def run(job: Job) -> None:
    """Do a job, unless another worker is first. A database fault leaves it to be tried again."""
    with suppress(Busy, Stopped, Job.DoesNotExist), Writer(job.catalog_id) as writer:
        waiting = Job.objects.filter(pk=job.pk, state__in=(Job.State.QUEUED, Job.State.RUNNING))
        if not waiting.update(state=Job.State.RUNNING, attempts=F("attempts") + 1):
            return
        job.refresh_from_db()
        for left_by_a_kill in settings.DATA_DIR.glob(f"upload-{job.pk}-*"):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
        try:
            if job.attempts > MOST_ATTEMPTS:
                raise InputError(
                    f"The import was cut short {MOST_ATTEMPTS} times. "
                    "The server may be out of memory or disk space."
                )
            TASKS[Job.Task(job.task)](job, writer)
        except (Busy, Stopped, OperationalError, InterfaceError):
            raise
        except InputError as error:
            fields = " or ".join(field_of(each, domain_of(job))[1] for each in error.remedies)
            _update(job, state=Job.State.FAILED, error=f"{error}{fields and f' Use {fields}.'}")
        except Exception:
            log.exception("A job of catalog %s failed", job.catalog_id)
            _update(job, state=Job.State.FAILED, error=SERVER_FAULT)


def _update(job: Job, **fields: Any) -> None:
    if not Job.objects.filter(pk=job.pk, state=Job.State.RUNNING).update(**fields):
        raise Stopped


class _Progress:
    def __init__(self, job: Job) -> None:
        self._job, self._stage, self._due = job, "", 0.0

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if stage != self._stage or time.monotonic() > self._due:
            _update(self._job, stage=stage, done=done, total=total)
            self._stage, self._due = stage, time.monotonic() + REPORT_SECONDS


def _discover(job: Job, writer: Writer) -> None:
    _update(job, stage="Finding features in the columns and the reviews")
    with uploads(job) as (products, reviews):
        assert products
        domain = draft_domain(job.kind, products, reviews, importers.Options(**job.options))
    _update(job, state=Job.State.DRAFT, domain=snapshots.dump_domain(domain))


def _import(job: Job, writer: Writer) -> None:
    """Make the catalog's next snapshot. If it changes a published one, its owner sees it first."""
    domain, plan = Domain.model_validate_json(job.domain), Plan(**job.plan)
    _update(job, snapshot=None)
    with pipeline.cleaning_up(writer), uploads(job) as paths:
        options = importers.Options(**job.options)
        source = from_files(domain, *paths, options) if job.reads_files else None
        snapshot = pipeline.prepare(writer, domain, source, plan, _Progress(job))
        with writer.transaction():
            if snapshot.previous:
                snapshot.save()
                _update(job, state=Job.State.READY, snapshot=snapshot)
            else:
                _publish(job, snapshot, plan)


def _refresh(job: Job, writer: Writer) -> None:
    before = Catalog.objects.get(pk=job.catalog_id).published
    assert before
    domain, plan = Domain.model_validate_json(before.domain), Plan(**job.plan)
    with pipeline.cleaning_up(writer):
        snapshot = pipeline.prepare(writer, domain, None, plan, _Progress(job))
        with writer.transaction():
            _publish(job, snapshot, plan)


def _publish(job: Job, snapshot: StoredSnapshot, plan: Plan) -> None:
    _update(job, stage="")  # a job that was stopped publishes nothing
    history.publish(snapshot, plan)
    job.delete()


def _delete(job: Job, writer: Writer) -> None:
    cleanup.delete_unused(writer, list(job.catalog.snapshots.values_list("pk", flat=True)))
    job.delete()


TASKS = {
    Job.Task.DISCOVER: _discover,
    Job.Task.IMPORT: _import,
    Job.Task.REFRESH: _refresh,
    Job.Task.DELETE: _delete,
}
