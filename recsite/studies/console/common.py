"""What all the pages of one study share."""

import time
from datetime import timedelta
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from critiquing.types import InputError
from recsite.accounts.access import ConsoleRequest, View, console_view
from recsite.studies import coauthors
from recsite.studies.design import editing
from recsite.studies.models import DOUBLE_CLICK, Cohort, SentForm, Study, sha256

READERS_MAY_POST = ("results", "export", "preview", "copy")
READERS_MAY_NOT_OPEN = ("edit", "factors", "tickets")
ONLY_READS = "You may only read this study. Its owner can let you edit it."
LONGEST_ACTION = timedelta(minutes=2)


def study_view(view: View) -> View:
    """Gives the view one of the user's studies. What it refuses becomes a message."""
    act = acts_once(view)

    @wraps(view)
    def guarded(request: ConsoleRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        study = get_object_or_404(coauthors.studies_of(request.user), slug=slug)
        try:
            if _is_for_editors(request) and coauthors.role_of(request.user, study) == "reader":
                raise InputError(ONLY_READS)
            response: HttpResponseBase = act(request, study, **kwargs)
        except InputError as error:
            messages.error(request, " ".join(message for _, message in editing.faults(error)))
            return redirect("studies:design", slug) if "part" in kwargs else redirect(study)
        return response

    return console_view(guarded)


def acts_once(view: View) -> View:
    """A form that is sent twice leads both times to where the first led.

    Each page has a CSRF token of its own, so only the same press on the same page is a repeat.
    """

    @wraps(view)
    def once(request: ConsoleRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        response: HttpResponseBase
        if "csrfmiddlewaretoken" not in request.POST:
            response = view(request, *args, **kwargs)
            return response
        files = list(map(str, request.FILES.values()))
        digest = sha256(ascii([request.user.pk, request.path, request.POST.urlencode(), files]))
        if location := _claim(digest):
            return redirect(location)
        sent = SentForm.objects.filter(digest=digest)
        try:
            response = view(request, *args, **kwargs)
            if response.has_header("Location"):
                sent.update(location=response["Location"], expires=timezone.now() + DOUBLE_CLICK)
        finally:
            sent.filter(location="").delete()
        return response

    return once


def chosen_cohort(request: ConsoleRequest, study: Study) -> Cohort:
    return study.cohort(
        Cohort.Kind.PILOT if request.GET.get("who") == "pilot" else Cohort.Kind.REAL
    )


def study_page(
    request: ConsoleRequest, template: str, study: Study, **context: Any
) -> HttpResponse:
    role = coauthors.role_of(request.user, study)
    context |= {"study": study, "design": study.design, "role": role, "can_edit": role != "reader"}
    return render(request, f"studies/console/{template}.html", context)


def whole_number(text: str, of_what: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise InputError(f"Say how many {of_what}, as a whole number.")
    return int(text)


def _is_for_editors(request: ConsoleRequest) -> bool:
    page = request.resolver_match and request.resolver_match.url_name
    if request.method == "POST":
        return page not in READERS_MAY_POST or "recruiter_ids" in request.POST
    return page in READERS_MAY_NOT_OPEN


def _claim(digest: str) -> str:
    """Nothing if this request is the one to act, or else, once it is known, where the other led."""
    while True:
        now = timezone.now()
        SentForm.objects.filter(expires__lt=now).delete()
        sent, is_new = SentForm.objects.get_or_create({"expires": now + LONGEST_ACTION}, pk=digest)
        if is_new or sent.location:
            return sent.location
        time.sleep(0.1)
