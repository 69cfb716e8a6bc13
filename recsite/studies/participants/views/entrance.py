"""The ways in and out of a study. Nothing is stored, not even a session, before consent."""

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from recsite.accounts.throttle import creates_visitors
from recsite.shop import access
from recsite.studies.models import Cohort, Participant
from recsite.studies.participants import participation, recruiting
from recsite.studies.participants.questionnaires import worded
from recsite.studies.participants.recruiting import TurnedAway
from recsite.studies.participants.views.common import (
    cohort_page,
    find_participant,
    last_page,
    nouns,
    participant_view,
)

WITHDRAWN = "withdrawn"  # what a session holds in place of the erased participant's key


@require_http_methods(["GET", "HEAD", "POST"])
@participant_view
@creates_visitors
def entrance(request: HttpRequest, key: str, ticket: str = "") -> HttpResponse:
    cohort = _cohort(key)
    get_token(request)  # which makes the browser's secret, if it has none yet
    applicant = recruiting.identify(cohort, ticket, request.GET.dict(), request.META["CSRF_COOKIE"])
    remembered = request.session.get(cohort.key, "")
    if participant := recruiting.returning(cohort, applicant, remembered):
        return redirect(participant)
    if remembered == WITHDRAWN and cohort.is_real and not applicant.ticket:
        # They have seen a condition, and could otherwise draw another.
        raise TurnedAway("You have withdrawn", "You cannot take part a second time.", 410)
    catalogs = participation.catalogs_of(cohort.study)
    if request.POST.get("consent") == "yes":
        return redirect(participation.enrol(cohort, applicant))
    participation.check_entry(cohort, applicant)
    consent = worded(cohort.study.design.consent, nouns(catalogs))
    made_up = [snapshot.domain.noun for snapshot in catalogs.values() if snapshot.fictional]
    return cohort_page(request, "consent", cohort, consent=consent, made_up=made_up)


@require_safe
@participant_view
def left(request: HttpRequest, key: str, how: str) -> HttpResponse:
    return last_page(request, _cohort(key, previews=True), "declined", how=how)


@require_http_methods(["GET", "POST"])
@participant_view
def withdraw(request: HttpRequest, key: str) -> HttpResponse:
    if request.method == "GET":
        participant = find_participant(key)
        return cohort_page(request, "withdraw", participant.cohort, participant=participant)
    if not Participant.objects.filter(key=key).exists() and "cohort" in request.POST:
        cohort = _cohort(request.POST["cohort"], previews=True)  # the second of a double click
    else:
        participant = find_participant(key)
        participation.withdraw(participant)
        cohort = participant.cohort
    if request.session.get(cohort.key) == key:
        request.session[cohort.key] = WITHDRAWN
        access.release(request)
    return redirect("studies:withdrawn", cohort.key)


def _cohort(key: str, previews: bool = False) -> Cohort:
    cohorts = Cohort.objects.select_related("study")
    if not previews:
        cohorts = cohorts.exclude(kind=Cohort.Kind.PREVIEW)
    return get_object_or_404(cohorts, key=key if key.isalnum() else "")
