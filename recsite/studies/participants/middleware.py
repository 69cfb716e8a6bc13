"""Lets a browser back into the public shop when its participant is gone or done."""

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import resolve

from recsite.accounts.access import View
from recsite.shop import access
from recsite.studies.models import Participant


def release_the_departed(get_response: View) -> View:
    """Erasing a pilot, or withdrawing in another browser, cannot reach this one's session."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response: HttpResponse = get_response(request)
        if response.status_code != 403 or request.method != "GET":
            return response
        link, _ = request.session.get("confined", ("", 0))
        active = Participant.objects.filter(status=Participant.Status.ACTIVE)
        if not link.startswith("/take-part/") or active.filter(**resolve(link).kwargs).exists():
            return response
        access.release(request)
        return HttpResponseRedirect(request.get_full_path())

    return middleware
