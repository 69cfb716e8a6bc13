"""The ways in and out of a study. Nothing is stored, not even a session, before consent."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from recsite.accounts.throttle import View, creates_visitors
from recsite.catalog.storage.snapshots import CatalogSnapshot
from recsite.shop import access
from recsite.studies.models import Cohort, Participant
from recsite.studies.participants import participation, recruiting
from recsite.studies.participants.answering import worded
from recsite.studies.participants.recruiting import TurnedAway

WITHDRAWN = "withdrawn"  # what a session holds in place of the erased participant's key


def participant_view(view: View) -> Callable[..., HttpResponse]:
    """Never cached, so that Back shows where the person now is, and never indexed."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            response = view(request, *args, **kwargs)
        except TurnedAway as refusal:
            context = {"heading": refusal.heading, "advice": refusal.advice}
            response = render(request, "studies/path/notice.html", context, status=refusal.status)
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


def ending(cohort: Cohort, name: str) -> dict[str, Any]:
    """What a last page shows. The real codes are for real participants alone."""
    design = cohort.study.design
    code, address = design.recruiting.codes[name], design.recruiting.address(name)
    context = {"design": design, "cohort": cohort, "has_completion": bool(code or address)}
    return context | ({"code": code, "address": address} if cohort.is_real else {})


@require_http_methods(["GET", "HEAD", "POST"])
@participant_view
@creates_visitors
def entrance(request: HttpRequest, key: str, ticket: str = "") -> HttpResponse:
    cohort = _cohort(key)
    get_token(request)  # which makes the browser's secret, if it has none yet
    caller = recruiting.identify(cohort, ticket, request.GET.dict(), request.META["CSRF_COOKIE"])
    remembered = request.session.get(cohort.key, "")
    if participant := recruiting.returning(cohort, caller, remembered):
        return redirect(participant)
    if remembered == WITHDRAWN and cohort.is_real and not caller.ticket:
        # They have seen a condition, and could otherwise draw another.
        raise TurnedAway("You have withdrawn", "You cannot take part a second time.", 410)
    catalogs = participation.catalogs_of(cohort.study)
    if request.POST.get("consent") == "yes":
        return redirect(participation.enrol(cohort, caller))
    participation.check_entry(cohort, caller)
    design = cohort.study.design
    context = {
        "design": design,
        "cohort": cohort,
        "consent": worded(design.consent, nouns(catalogs)),
        "made_up": [snapshot.domain.noun for snapshot in catalogs.values() if snapshot.fictional],
    }
    return render(request, "studies/path/consent.html", context)


@require_safe
@participant_view
def left(request: HttpRequest, key: str, how: str) -> HttpResponse:
    context = ending(_cohort(key, previews=True), "declined") | {"how": how}
    return render(request, "studies/path/ended.html", context)


@require_http_methods(["GET", "POST"])
@participant_view
def withdraw(request: HttpRequest, key: str) -> HttpResponse:
    if request.method == "GET":
        participant = find_participant(key)
        cohort = participant.cohort
        context = {"design": cohort.study.design, "cohort": cohort, "participant": participant}
        return render(request, "studies/path/withdraw.html", context)
    if not Participant.objects.filter(key=key).exists() and "cohort" in request.POST:
        cohort = _cohort(request.POST["cohort"], previews=True)  # the second of a double click
    else:
        participant = find_participant(key)
        participation.withdraw(participant)
        cohort = participant.cohort
    if request.session.get(cohort.key) == key:
        request.session[cohort.key] = WITHDRAWN
        access.release(request)
    return redirect(reverse("studies:withdrawn", args=[cohort.key]))


def _cohort(key: str, previews: bool = False) -> Cohort:
    cohorts = Cohort.objects.select_related("study")
    if not previews:
        cohorts = cohorts.exclude(kind=Cohort.Kind.PREVIEW)
    return get_object_or_404(cohorts, key=key if key.isalnum() else "")
