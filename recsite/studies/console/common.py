"""What all the pages of one study share."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from critiquing.types import InputError
from recsite.accounts.access import ConsoleRequest, View, console_view
from recsite.studies.design import editing
from recsite.studies.models import Cohort, Study


def study_view(view: View) -> View:
    """Gives the view the user's own study. What it refuses becomes a message on the last page."""

    @wraps(view)
    def guarded(request: ConsoleRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        study = get_object_or_404(Study.objects.filter(request.user.owns()), slug=slug)
        try:
            return view(request, study, **kwargs)
        except InputError as error:
            messages.error(request, " ".join(message for _, message in editing.faults(error)))
            return redirect("studies:design", slug) if "part" in kwargs else redirect(study)

    return console_view(guarded)


def chosen_cohort(request: ConsoleRequest, study: Study) -> Cohort:
    return study.cohort(
        Cohort.Kind.PILOT if request.GET.get("who") == "pilot" else Cohort.Kind.REAL
    )


def study_page(
    request: ConsoleRequest, template: str, study: Study, **context: Any
) -> HttpResponse:
    context |= {"study": study, "design": study.design}
    return render(request, f"studies/console/{template}.html", context)
