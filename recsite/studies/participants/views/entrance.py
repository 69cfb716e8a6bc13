"""The ways in and out of a study. Nothing is stored, not even a session, before consent."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from recsite.accounts.throttle import creates_visitors
from recsite.shop import access
from recsite.studies.models import Cohort, Participant
from recsite.studies.participants import participation, recruiting
from recsite.studies.participants.questionnaires import worded
from recsite.studies.participants.recruiting import PROLIFIC, Applicant, NoPlace, TurnedAway
from recsite.studies.participants.views.common import (
    WITHDRAWN,
    cohort_page,
    find_participant,
    last_page,
    nouns,
    participant_view,
)


@require_http_methods(["GET", "HEAD", "POST"])
@participant_view
@creates_visitors
def entrance(request: HttpRequest, key: str, ticket: str = "") -> HttpResponse:
    cohort = _cohort(key)
    applicant = _applicant(request, cohort, ticket)
    remembered = request.session.get(cohort.key, "")
    if participant := recruiting.returning(cohort, applicant, remembered):
        return redirect(participant)
    withdrew_here = applicant.anonymous and remembered == WITHDRAWN
    withdrew_here |= _mark(applicant.claim) in request.COOKIES
    if cohort.is_real and (withdrew_here or recruiting.is_barred(cohort, applicant)):
        # They have seen a condition, and could otherwise draw another.
        raise NoPlace("You have withdrawn", "You cannot take part a second time.", 410)
    catalogs = participation.catalogs_of(cohort.study)
    amended = request.POST.get("version") not in (None, str(cohort.study.design_version))
    if request.POST.get("consent") == "yes" and not amended:
        return redirect(participation.enrol(cohort, applicant))
    participation.check_entry(cohort, applicant)
    consent = worded(cohort.study.design.consent, nouns(cohort.study))
    made_up = [snapshot.domain.noun for snapshot in catalogs.values() if snapshot.fictional]
    who = {name: request.GET[name] for name in PROLIFIC if name in request.GET}
    decline = reverse("studies:declined", args=[key], query={"ticket": ticket} if ticket else who)
    return cohort_page(
        request,
        "consent",
        cohort,
        consent=consent,
        made_up=made_up,
        decline=decline,
        amended=amended,
    )


@require_safe
@participant_view
def declined(request: HttpRequest, key: str) -> HttpResponse:
    """Someone who has agreed in another tab has data here, and is offered its erasure."""
    cohort = _cohort(key)
    try:
        applicant = _applicant(request, cohort, request.GET.get("ticket", ""))
    except TurnedAway:
        applicant = Applicant("", "", anonymous=True)
    if participant := recruiting.returning(cohort, applicant, request.session.get(cohort.key, "")):
        return cohort_page(request, "withdraw", cohort, participant=participant, declining=True)
    return last_page(request, cohort, "declined", how="declined")


@require_safe
@participant_view
def withdrawn(request: HttpRequest, key: str) -> HttpResponse:
    return last_page(request, _cohort(key, previews=True), "declined", how="withdrawn")


@require_http_methods(["GET", "POST"])
@participant_view
def withdraw(request: HttpRequest, key: str) -> HttpResponse:
    if request.method == "GET":
        participant = find_participant(key)
        return cohort_page(request, "withdraw", participant.cohort, participant=participant)
    claim = None
    if not Participant.objects.filter(key=key).exists() and "cohort" in request.POST:
        cohort = _cohort(request.POST["cohort"], previews=True)  # the second of a double click
    else:
        participant = find_participant(key)
        recruiting.bar_submission(participant)
        participation.withdraw(participant)
        cohort, claim = participant.cohort, participant.claim
    if request.session.get(cohort.key) == key:
        request.session[cohort.key] = WITHDRAWN
        access.release(request)
    response = redirect("studies:withdrawn", cohort.key)
    if claim and cohort.study.design.recruiting.method == "prolific":
        age, path = settings.SESSION_COOKIE_AGE, cohort.get_absolute_url()
        response.set_cookie(_mark(claim), "1", age, path=path, httponly=True, samesite="Lax")
    return response


def _mark(claim: str) -> str:
    """The cookie of a Prolific member who withdrew. The server keeps nothing of their id."""
    return f"withdrew_{claim[:16]}"


def _applicant(request: HttpRequest, cohort: Cohort, ticket: str) -> Applicant:
    get_token(request)  # which makes the browser's secret, if it has none yet
    ticket = ticket if ticket.isalnum() else ""
    return recruiting.identify(cohort, ticket, request.GET.dict(), request.META["CSRF_COOKIE"])


def _cohort(key: str, previews: bool = False) -> Cohort:
    cohorts = Cohort.objects.select_related("study")
    if not previews:
        cohorts = cohorts.exclude(kind=Cohort.Kind.PREVIEW)
    return get_object_or_404(cohorts, key=key if key.isalnum() else "")
