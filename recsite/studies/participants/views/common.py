"""What all of a participant's pages share."""

from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from recsite.accounts.access import View
from recsite.studies.design.schema import Scenario
from recsite.studies.models import Cohort, Participant, Study
from recsite.studies.participants import participation
from recsite.studies.participants.recruiting import NoPlace, TurnedAway
from recsite.studies.participants.stages import Stage, stages_of

WITHDRAWN = "withdrawn"  # what a session holds in place of the erased participant's key


def participant_view(view: View) -> View:
    """Never cached, so that Back shows where the person now is, and never indexed."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            response = view(request, *args, **kwargs)
        except TurnedAway as refusal:
            response = _notice(request, refusal, kwargs["key"])
        response["X-Robots-Tag"] = "noindex"
        return response

    return never_cache(guarded)


def _notice(request: HttpRequest, refusal: TurnedAway, key: str) -> HttpResponse:
    """The key is a cohort's or a participant's. Only their browser knows an erased one's cohort."""
    remembered = [name for name, value in request.session.items() if value in (key, WITHDRAWN)]
    cohorts = Cohort.objects.select_related("study")
    cohort = (
        cohorts.filter(key=key).first()
        or cohorts.filter(participants__key=key).first()
        or cohorts.filter(key__in=remembered).last()
    )
    context: dict[str, Any] = {"heading": refusal.heading, "advice": refusal.advice}
    if cohort:
        context |= {"cohort": cohort, "design": cohort.study.design}
        if isinstance(refusal, NoPlace) and cohort.study.design.recruiting.method == "prolific":
            context |= _way_back(cohort, "turned_away")
    return render(request, "studies/participants/notice.html", context, status=refusal.status)


def find_participant(key: str) -> Participant:
    if found := Participant.objects.select_related("cohort__study").filter(key=key).first():
        return found
    advice = "The link is incomplete, or you withdrew and your data was erased."
    raise TurnedAway("There is nothing at this link", advice, 404)


def nouns(study: Study) -> str:
    catalogs = participation.catalogs_of(study)
    return " or ".join(
        dict.fromkeys(catalogs[slug].domain.noun for slug in study.design.task_catalogs)
    )


def scenario_of(participant: Participant, stage: Stage) -> Scenario:
    if stage.practice:
        return participant.design.practice[0]
    return participant.design.scenario_of(participant.cell or 0, stage.position)


def noun_of(participant: Participant, stage: Stage) -> str:
    """The kind of product of the stage's task or, outside any task, all of the study's."""
    study = participant.cohort.study
    if not stage.position:
        return nouns(study)
    return participation.catalogs_of(study)[scenario_of(participant, stage).catalog].domain.noun


def cohort_page(
    request: HttpRequest, template: str, cohort: Cohort, **context: Any
) -> HttpResponse:
    context |= {"cohort": cohort, "design": cohort.study.design}
    return render(request, f"studies/participants/{template}.html", context)


def stage_page(
    request: HttpRequest, template: str, participant: Participant, **context: Any
) -> HttpResponse:
    """A page that shows how far they have come."""
    context["stages"] = len(stages_of(participant.design))
    return cohort_page(request, template, participant.cohort, participant=participant, **context)


def last_page(request: HttpRequest, cohort: Cohort, ending: str, **context: Any) -> HttpResponse:
    return cohort_page(request, "ended", cohort, **_way_back(cohort, ending), **context)


def _way_back(cohort: Cohort, ending: str) -> dict[str, Any]:
    """The real completion codes are for real participants alone."""
    rules = cohort.study.design.recruiting
    code, address = rules.code(ending), rules.address(ending)
    if not cohort.is_real:
        return {"has_completion": bool(code or address)}
    prolific = rules.method == "prolific"
    return {
        "code": code,
        "address": address,
        "recruiter": "Prolific" if prolific else "the recruiting site",
        "should_return": prolific and ending in ("declined", "turned_away"),
    }
