"""Sending simulated participants through a study, and watching them go."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from recsite.accounts.access import ConsoleRequest
from recsite.studies import computing
from recsite.studies.console.common import study_page, study_view, whole_number
from recsite.studies.models import Pilot, Study


@require_http_methods(["GET", "HEAD", "POST"])
@study_view
def pilot(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method != "POST":
        return study_page(request, "pilot", study, **pilot_context(study))
    if "do" in request.POST:
        Pilot.objects.filter(study=study).steer(request.POST["do"])
    else:
        number = whole_number(request.POST.get("participants", ""), "participants to send")
        computing.order_pilot(study, number)
    return redirect(request.path)


def pilot_context(study: Study) -> dict[str, Any]:
    latest = Pilot.objects.filter(study=study).first()
    return {"pilot": latest, "most_piloted": computing.MOST_PILOTED}
