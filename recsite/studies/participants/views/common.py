"""What all of a participant's pages share."""

from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from recsite.accounts.access import View
from recsite.catalog.storage.snapshots import CatalogSnapshot
from recsite.studies.models import Cohort, Participant
from recsite.studies.participants.recruiting import TurnedAway
from recsite.studies.participants.stages import stages_of


def participant_view(view: View) -> View:
    """Never cached, so that Back shows where the person now is, and never indexed."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            response = view(request, *args, **kwargs)
        except TurnedAway as refusal:
            context = {"heading": refusal.heading, "advice": refusal.advice}
            response = render(
                request, "studies/participants/notice.html", context, status=refusal.status
            )
        response["X-Robots-Tag"] = "noindex"
        return response

    return never_cache(guarded)


def find_participant(key: str) -> Participant:
    if found := Participant.objects.select_related("cohort__study").filter(key=key).first():
        return found
    advice = "The link is incomplete, or you withdrew and your data was erased."
    raise TurnedAway("There is nothing at this link", advice, 404)


def nouns(catalogs: dict[str, CatalogSnapshot]) -> str:
    return " or ".join(dict.fromkeys(snapshot.domain.noun for snapshot in catalogs.values()))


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
    """The real completion codes are for real participants alone."""
    rules = cohort.study.design.recruiting
    code, address = rules.codes[ending], rules.address(ending)
    if cohort.is_real:
        context |= {"code": code, "address": address}
    return cohort_page(request, "ended", cohort, has_completion=bool(code or address), **context)
