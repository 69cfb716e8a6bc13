"""What an owner can ask for, whichever way they come in. The slow part is left to the worker."""

import re
from collections.abc import Iterable, Mapping
from typing import IO, Any, NamedTuple

from django.db import transaction

from critiquing.types import InputError
from recsite.catalog.importers.updates.corrections import Corrections, Subject
from recsite.catalog.models import UNTOUCHED_JOB, Catalog, Job
from recsite.catalog.publishing import history
from recsite.catalog.revising.plans import Plan
from recsite.catalog.storage import files, inventories

NAME_CHARACTERS = 60  # of an uploaded file, so that its bytes fit any file system
EDITABLE = (Job.State.DRAFT, Job.State.READY, Job.State.FAILED)
RUNNING = "An update of this catalog is under way. Wait for it, or stop it."
IN_CONSOLE = "An update is waiting in the console. Publish or discard it there first."


class Sent(NamedTuple):
    name: str
    content: IO[bytes]


def upload(
    catalog: Catalog, sent: Mapping[str, Sent], mode: str = "update", *, pushed: bool = False
) -> Job:
    """A draft job for `products`, `reviews` or both, in place of any files that are waiting.

    Nobody watches a push, so it takes the place only of another push.
    """
    offered = inventories.load(catalog.published).told.offered
    with transaction.atomic():
        jobs = Job.objects.select_for_update().filter(catalog=catalog)
        waiting = jobs.filter(~UNTOUCHED_JOB).first()
        if waiting and waiting.under_way:
            raise InputError(RUNNING)
        job = next_job(catalog) if not waiting or waiting.task == Job.Task.REFRESH else waiting
        if pushed and job is waiting and not job.plan.get("pushed"):
            raise InputError(IN_CONSOLE)
        jobs.delete()
        job.pk, job.state, job.snapshot = None, Job.State.DRAFT, None
        if catalog.published:
            job.plan, job.options = {"mode": mode, "pushed": pushed}, offered
        job.save(force_insert=True)
    attach(job, sent)
    return job


def attach(job: Job, sent: Mapping[str, Sent]) -> None:
    """A job has all of the files or, if this is cut short, none."""
    for role, (name, content) in sent.items():
        name = re.sub(r"[^\w .()-]", "_", name)[-NAME_CHARACTERS:].strip(". ")
        files.save(content, f"{Job.ARRIVING}{role}", name=name or role, job_id=job.pk)
    with transaction.atomic():
        for role in sent:
            job.files.filter(role=f"{Job.ARRIVING}{role}").update(role=role)


def next_job(catalog: Catalog) -> Job:
    assert catalog.published
    return Job(catalog=catalog, domain=catalog.published.domain)


def edit(job: Job, **fields: Any) -> None:
    """What was prepared from the job as it stood is given up."""
    fields = {"state": Job.State.DRAFT, "snapshot": None} | fields
    Job.objects.filter(pk=job.pk, state__in=EDITABLE).update(**fields)


def queue(job: Job) -> None:
    task = Job.Task.IMPORT if job.domain else Job.Task.DISCOVER
    task = Job.Task.REFRESH if job.task == Job.Task.REFRESH else task
    edit(job, state=Job.State.QUEUED, task=task, attempts=0, stage="", done=0, total=None)


def answer(job: Job, answers: Mapping[str, str]) -> None:
    """Say which products the rows in doubt are about, and have the changes worked out again."""
    edit(job, plan=job.plan | {"answers": {**job.plan.get("answers", {}), **answers}})
    queue(job)


def publish(job: Job, *, yes: bool = False) -> None:
    """Publish what a ready job has prepared. If the catalog has changed since, it is redone."""
    try:
        with history.exclusively(job.catalog_id):
            ready = Job.objects.filter(pk=job.pk, state=Job.State.READY, snapshot=job.snapshot)
            if not (job.snapshot and ready.delete()[0]):
                raise InputError("This update is no longer waiting to be published.")
            if job.snapshot.summary["warnings"] and not yes:
                raise InputError("This looks like a mistake. Say yes to publish it all the same.")
            history.publish(job.snapshot, Plan(**job.plan))
    except history.Outdated:
        queue(job)
        raise InputError("The catalog has changed meanwhile. Check the changes again.") from None


def correct(catalog: Catalog, corrections: Corrections) -> None:
    """Keep corrections for the next publication. A value of None withdraws one."""
    with transaction.atomic():
        for subject, value in corrections.items():
            catalog.corrections.filter(**subject._asdict()).delete()
            catalog.corrections.create(**subject._asdict(), value=value)


def cancel(catalog: Catalog, subjects: Iterable[Subject]) -> None:
    """Forget corrections that have not been published."""
    for subject in subjects:
        catalog.corrections.filter(**subject._asdict()).delete()


def refresh(catalog: Catalog, *, mine: bool) -> None:
    """Have the waiting corrections published, and the reviews mined with this release's engine."""
    with transaction.atomic():
        jobs = Job.objects.select_for_update().filter(catalog=catalog)
        if other := jobs.exclude(UNTOUCHED_JOB).exclude(task="refresh", state__in=EDITABLE).first():
            waits = "An update is waiting for you. Publish or discard it first."
            raise InputError(RUNNING if other.under_way else waits)
        jobs.delete()
        jobs.create(catalog=catalog, task="refresh", state=Job.State.QUEUED, plan={"mine": mine})
