"""What a study does to its participants' requests to the shop, which knows nothing of studies."""

import re

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import resolve

from critiquing.plugins import installed
from critiquing.types import InputError
from explain.settings import REGISTRIES
from recsite.accounts.access import View
from recsite.shop import access
from recsite.shop.views.responses import explains_refusals
from recsite.studies.design import methods
from recsite.studies.models import Participant

STEP = re.compile(r"/visit/[^/]+/\d+/")


def release_the_departed(get_response: View) -> View:
    """Erasing a pilot, or withdrawing in another browser, cannot reach this one's session."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response: HttpResponse = get_response(request)
        if response.status_code != 403 or request.method != "GET":
            return response
        if (active := _participants(request)) is None or active.exists():
            return response
        access.release(request)
        return HttpResponseRedirect(request.get_full_path())

    return middleware


def hold_for_changed_plugins(get_response: View) -> View:
    """Nobody's next page is made by other code than the study has on record."""

    @explains_refusals
    def hold(request: HttpRequest) -> HttpResponse:
        raise InputError("This study is paused, and nothing is lost. Please try again later.")

    def middleware(request: HttpRequest) -> HttpResponse:
        is_action = request.method == "POST" and STEP.fullmatch(request.path_info)
        if is_action and any(each.group and installed(each.group) for each in REGISTRIES.values()):
            for participant in _participants(request) or ():
                if participant.cohort.is_real and methods.replaced(participant.cohort.study):
                    return hold(request)
        return get_response(request)

    return middleware


def _participants(request: HttpRequest) -> QuerySet[Participant] | None:
    """The active one that this browser is confined as, if any. None outside a study."""
    link, _ = request.session.get("confined", ("", 0))
    if not link.startswith("/take-part/"):
        return None
    return Participant.objects.filter(status=Participant.Status.ACTIVE, **resolve(link).kwargs)
