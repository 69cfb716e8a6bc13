"""A participant's own link, which always shows the stage that they are at."""

from datetime import timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from recsite.shop import access
from recsite.studies.models import Cohort, Participant
from recsite.studies.participants import participation
from recsite.studies.participants.questionnaires import worded
from recsite.studies.participants.stages import Stage
from recsite.studies.participants.views.answering import questions
from recsite.studies.participants.views.common import (
    find_participant,
    last_page,
    noun_of,
    nouns,
    participant_view,
    scenario_of,
    stage_page,
)
from recsite.studies.participants.views.switching import switching

JUST_ENDED = timedelta(minutes=10)
SHORTEST_WAIT = 8  # seconds
WORDS_A_SECOND = 3


@require_http_methods(["GET", "POST"])
@participant_view
def take_part(request: HttpRequest, key: str) -> HttpResponse:
    participant = find_participant(key)
    stage = participation.stage_of(participant)
    _hold(request, participant, stage)
    if request.method == "POST" and request.POST.get("stage") != str(participant.stage):
        # A second click, or a tab that was left behind.
        return (
            HttpResponse(status=204) if request.POST.get("do") == "save" else redirect(participant)
        )
    if stage is None:
        return _ended(request, participant)
    views = {"scenario": _scenario, "task": _task, "switching": switching}
    return views.get(stage.kind, questions)(request, participant, stage)


def _hold(request: HttpRequest, participant: Participant, stage: Stage | None) -> None:
    """Remember them in this browser, and keep it out of the public shop until they are done."""
    cohort = participant.cohort
    if cohort.kind == Cohort.Kind.PREVIEW:
        return
    if request.session.get(cohort.key) != participant.key:
        request.session[cohort.key] = participant.key
    if stage:
        access.confine(request, participant.get_absolute_url())
    else:
        access.release(request)


def _scenario(request: HttpRequest, participant: Participant, stage: Stage) -> HttpResponse:
    scenario = scenario_of(participant, stage)
    snapshot = participation.catalogs_of(participant.cohort.study)[scenario.catalog]
    text = worded(scenario.text, snapshot.domain.noun)
    if request.method == "GET":
        return _task_page(request, participant, stage, text=text)
    shown = f"Practice: {text}" if stage.practice else text
    participation.begin_task(participant, stage, snapshot.id, shown)
    if visit := participation.visit_of(participant, stage):
        access.grant(request, visit)
    return redirect(visit or participant)


def _task(request: HttpRequest, participant: Participant, stage: Stage) -> HttpResponse:
    visit = participation.visit_of(participant, stage)
    if not visit or visit.closed:
        participation.end_task(participant)
        return redirect(participant)
    access.grant(request, visit)
    pausing = visit.get_absolute_url() in request.headers.get("Referer", "")
    participation.mark_time(participant, stage, "paused" if pausing else "returned")
    if "resume" in request.GET:
        return redirect(visit)
    return _task_page(request, participant, stage, text=visit.task, visit=visit)


def _task_page(
    request: HttpRequest, participant: Participant, stage: Stage, **context: Any
) -> HttpResponse:
    condition = participant.design.condition_of(participant.cell or 0, stage.position)
    context["instructions"] = worded(condition.instructions, noun_of(participant, stage))
    return stage_page(request, "scenario", participant, stage=stage, **context)


def _ended(request: HttpRequest, participant: Participant) -> HttpResponse:
    """Just after the end it returns by itself, once there has been time to read the debrief."""
    cohort, now = participant.cohort, timezone.now()
    how = "done" if participant.status == Participant.Status.FINISHED else "screened_out"
    debrief = worded(participant.design.debrief, nouns(cohort.study)) if how == "done" else ""
    returns = now - (participant.ended or now) < JUST_ENDED and "stay" not in request.GET
    wait = SHORTEST_WAIT + len(debrief.split()) // WORDS_A_SECOND if returns else 0
    context = {"participant": participant, "how": how, "debrief": debrief, "wait": wait}
    return last_page(request, cohort, how, **context)
