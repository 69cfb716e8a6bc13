"""What a participant does. Each verb is one transaction, and doing it twice changes nothing."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Concatenate, ParamSpec

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from recsite.catalog.models import StoredSnapshot
from recsite.catalog.storage import snapshots
from recsite.shop import visits
from recsite.shop.models import Erasure, Visit
from recsite.studies import lifecycle
from recsite.studies.design import catalogs
from recsite.studies.models import Answer, Cohort, Participant, Study, Task, Ticket
from recsite.studies.participants import assignment
from recsite.studies.participants.questionnaires import Questionnaire, offered
from recsite.studies.participants.recruiting import (
    Applicant,
    NoPlace,
    TurnedAway,
    check_new_to_series,
    returning,
)
from recsite.studies.participants.stages import Stage, stages_of

MOST_LOGGED = 500  # corrections by one person, or returns to one task
BEGUN = {"begun": "yes"}  # tells a form that was left empty from one that was never touched
P = ParamSpec("P")
Verb = Callable[Concatenate[Participant, P], None]


def check_entry(cohort: Cohort, applicant: Applicant) -> None:
    check_new_to_series(cohort, applicant)
    assignment.check_room(cohort)
    if applicant.ticket and Ticket.objects.filter(pk=applicant.ticket.pk, used=True).exists():
        raise TurnedAway("This link has been used", "Each link lets one person in, once.", 410)


@transaction.atomic
def enrol(cohort: Cohort, applicant: Applicant) -> Participant:
    """Store someone who has consented, unless they already are."""
    cohort = cohort.study.locked().cohort(cohort.kind)
    if participant := returning(cohort, applicant, ""):
        return participant
    check_entry(cohort, applicant)
    if applicant.ticket:
        Ticket.objects.filter(pk=applicant.ticket.pk).update(used=True)
    participant = _arrive(cohort)
    participant.claim, participant.proof = applicant.claim, applicant.proof
    participant.recruiter = applicant.recruiter
    _settle(participant)
    return participant


@transaction.atomic
def preview(study: Study, condition: int) -> Participant:
    """A stand-in at the scenario of a condition. It replaces that condition's last one."""
    cohort = study.locked().cohort(Cohort.Kind.PREVIEW)
    design = cohort.study.design
    participant = _arrive(cohort)
    participant.cell = [cell[0].condition for cell in design.cells].index(condition)
    participant.stage = [stage.kind for stage in stages_of(design)].index("scenario")
    lifecycle.erase(cohort.participants.filter(cell=participant.cell))
    participant.save()
    return participant


def stage_of(participant: Participant) -> Stage | None:
    """None once they have finished or been screened out."""
    if participant.status != Participant.Status.ACTIVE:
        return None
    return stages_of(participant.design)[participant.stage]


def task_of(participant: Participant, stage: Stage) -> Task:
    return participant.tasks.select_related("visit").get(position=stage.position)


def visit_of(participant: Participant, stage: Stage) -> Visit | None:
    """That of the stage's task or practice, once it has begun."""
    searches = participant.practices if stage.practice else participant.tasks
    found = searches.select_related("visit").filter(position=stage.position).first()
    return found.visit if found else None


def earlier_answers(participant: Participant, stage: Stage) -> dict[str, str]:
    """Those outside the stage on which its questions may depend."""
    if stage.kind == "background" or not any(each.only_if for each in stage.questions):
        return {}
    return dict(participant.answers.filter(position=0).values_list("question", "text"))


def catalogs_of(study: Study) -> dict[str, snapshots.CatalogSnapshot]:
    found = catalogs.snapshot_ids(study)
    if len(found) < len(study.design.catalogs):
        raise NoPlace("This study is not ready", "One of its catalogs is missing.", 409)
    return {slug: snapshots.load(found[slug]) for slug in study.design.catalogs}


def _ends_stage(store: Verb[P]) -> Verb[P]:
    """Store what the stage produced and move on, unless another request already has."""

    @transaction.atomic
    @wraps(store)
    def verb(participant: Participant, /, *args: P.args, **kwargs: P.kwargs) -> None:
        participant.cohort.study = participant.cohort.study.locked()
        if current := _still_here(participant).first():
            current.typed, current.sent = {}, {}
            store(current, *args, **kwargs)
            if current.status == Participant.Status.ACTIVE:
                current.stage += 1
            _settle(current)

    return verb


def remember(participant: Participant, typed: dict[str, str]) -> None:
    """Keep an unfinished form for when they come back. It is no answer yet."""
    _still_here(participant).update(typed=typed | BEGUN)


@transaction.atomic
def send(participant: Participant, stage: Stage, form: Questionnaire, last: Questionnaire) -> None:
    """Keep answers until they are confirmed, and log how they differ from the `last` sent."""
    participant.cohort.study.locked()
    typed = form.typed | BEGUN
    if not _still_here(participant).exclude(sent=typed).update(typed=typed, sent=typed):
        return
    if participant.sent and participant.corrections.count() < MOST_LOGGED:
        for key in (each.key for each in stage.questions):
            before, after = last.answers.get(key, ""), form.answers.get(key, "")
            if before != after:
                participant.corrections.create(
                    position=stage.position, question=key, before=before, after=after
                )


@_ends_stage
def answer(participant: Participant, stage: Stage, answers: Mapping[str, str]) -> None:
    now, position = timezone.now(), stage.position
    Answer.objects.bulk_create(
        Answer(participant=participant, position=position, question=key, text=text, created=now)
        for key, text in answers.items()
    )
    screens = (
        each for each in stage.questions if each.check == "screening" and each.key in answers
    )
    if not all(each.passes(answers[each.key], participant.design.points) for each in screens):
        participant.status, participant.ended = Participant.Status.SCREENED_OUT, now


@_ends_stage
def begin_task(participant: Participant, stage: Stage, snapshot_id: int, text: str) -> None:
    settings = participant.design.condition_of(participant.cell or 0, stage.position).settings
    link = participant.get_absolute_url()
    visit = visits.create_visit(StoredSnapshot(pk=snapshot_id), settings, exit_url=link, task=text)
    searches = participant.practices if stage.practice else participant.tasks
    searches.create(position=stage.position, visit=visit)


@transaction.atomic
def mark_time(participant: Participant, stage: Stage, kind: str) -> None:
    """Note that they `paused` their task, or `returned` to it."""
    participant.cohort.study.locked()
    task = participant.tasks.filter(position=stage.position).first()
    if task and len(task.resumed) < MOST_LOGGED:
        task.resumed.append((timezone.now().timestamp(), kind))
        task.save(update_fields=["resumed"])


@_ends_stage
def end_task(participant: Participant) -> None:
    """The visit has stored the choice already."""


@_ends_stage
def keep_or_switch(participant: Participant, task: Task, product: str) -> None:
    participant.tasks.filter(pk=task.pk).update(final=product, decided=timezone.now())


@transaction.atomic
def withdraw(participant: Participant) -> None:
    """Erase the person, and add one to a count."""
    cohort = participant.cohort.study.locked().cohort(participant.cohort.kind)
    person = cohort.participants.filter(pk=participant.pk)
    for cell in map(str, person.values_list("cell", flat=True)):
        cohort.withdrawn[cell] = cohort.withdrawn.get(cell, 0) + 1
        cohort.save(update_fields=["withdrawn"])
        lifecycle.erase(person)
        Erasure.record(participant.key)


def _still_here(participant: Participant) -> QuerySet[Participant]:
    """Their row, unless another request has moved them on."""
    people = participant.cohort.participants
    return people.filter(pk=participant.pk, stage=participant.stage, status="active")


def _arrive(cohort: Cohort) -> Participant:
    cohort.arrived += 1
    cohort.save(update_fields=["arrived"])
    return Participant(
        cohort=cohort, number=cohort.arrived, design_version=cohort.study.design_version
    )


def _settle(participant: Participant) -> None:
    """Save someone at a new stage. A cell is given only when needed, so after any screening."""
    stages = stages_of(participant.design)
    while participant.stage < len(stages) and _asks_nothing(participant, stages[participant.stage]):
        participant.stage += 1
    if participant.stage == len(stages):
        participant.over_quota = assignment.is_over_quota(participant)
        participant.status, participant.ended = Participant.Status.FINISHED, timezone.now()
    elif participant.cell is None and stages[participant.stage].position:
        assignment.assign(participant)
    participant.save()


def _asks_nothing(participant: Participant, stage: Stage) -> bool:
    if not stage.questions or not all(each.only_if for each in stage.questions):
        return False
    return not offered(participant.design, stage.questions, earlier_answers(participant, stage))
