"""A participant's own link, which always shows the stage that they are at."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from recsite.catalog.storage.snapshots import CatalogSnapshot
from recsite.shop import access
from recsite.studies.models import Cohort, Participant
from recsite.studies.participants import participation
from recsite.studies.participants.questionnaires import Questionnaire, worded
from recsite.studies.participants.stages import Stage
from recsite.studies.participants.views.common import (
    find_participant,
    last_page,
    nouns,
    participant_view,
    stage_page,
)
from recsite.studies.participants.views.switching import switching


@require_http_methods(["GET", "POST"])
@participant_view
def take_part(request: HttpRequest, key: str) -> HttpResponse:
    participant = find_participant(key)
    stage = participation.stage_of(participant)
    _hold(request, participant, stage)
    if request.method == "POST" and request.POST.get("stage") != str(participant.stage):
        return redirect(participant)  # a second click, or a tab that was left behind
    if stage is None:
        return _ended(request, participant)
    views = {"scenario": _scenario, "task": _task, "switching": switching}
    return views.get(stage.kind, _questions)(request, participant, stage)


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


def _questions(request: HttpRequest, participant: Participant, stage: Stage) -> HttpResponse:
    points, noun = participant.design.points, nouns(_catalogs(participant, stage))
    skippable = participant.cohort.kind == Cohort.Kind.PREVIEW
    form = Questionnaire(request.POST or None, stage.questions, points, noun, skippable)
    if form.is_valid():
        participation.answer(participant, stage, form.answers())
        return redirect(participant)
    return stage_page(request, "questions", participant, stage=stage, form=form)


def _scenario(request: HttpRequest, participant: Participant, stage: Stage) -> HttpResponse:
    (snapshot,) = _catalogs(participant, stage).values()
    scenario = participant.design.scenario_of(participant.cell or 0, stage.position)
    text = worded(scenario.text, snapshot.domain.noun)
    if request.method == "GET":
        return stage_page(request, "scenario", participant, stage=stage, text=text)
    participation.begin_task(participant, stage, snapshot.id, text)
    if task := participant.tasks.select_related("visit").filter(position=stage.position).first():
        access.grant(request, task.visit)
    return redirect(task.visit if task else participant)


def _task(request: HttpRequest, participant: Participant, stage: Stage) -> HttpResponse:
    visit = participation.task_of(participant, stage).visit
    if visit.closed:
        participation.end_task(participant)
        return redirect(participant)
    access.grant(request, visit)
    return stage_page(request, "scenario", participant, stage=stage, text=visit.task, visit=visit)


def _ended(request: HttpRequest, participant: Participant) -> HttpResponse:
    cohort = participant.cohort
    how = "done" if participant.status == Participant.Status.FINISHED else "screened_out"
    debrief = worded(cohort.study.design.debrief, nouns(participation.catalogs_of(cohort.study)))
    return last_page(request, cohort, how, participant=participant, how=how, debrief=debrief)


def _catalogs(participant: Participant, stage: Stage) -> dict[str, CatalogSnapshot]:
    """The catalog of the stage's task or, outside any task, all of the study's."""
    study = participant.cohort.study
    catalogs = participation.catalogs_of(study)
    if not stage.position:
        return catalogs
    slug = study.design.scenario_of(participant.cell or 0, stage.position).catalog
    return {slug: catalogs[slug]}
