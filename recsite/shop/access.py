"""Which visits a browser may open."""

import time
from functools import wraps
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from recsite.accounts.access import View
from recsite.shop.models import Grant, Visit, new_key

CONFINEMENT_SECONDS = 24 * 3600


def grant(request: HttpRequest, visit: Visit) -> None:
    """Let this browser open the visit."""
    browser = request.session.setdefault("browser", new_key())
    Grant.objects.bulk_create([Grant(browser=browser, visit=visit)], ignore_conflicts=True)


def visit_or_404(request: HttpRequest, key: str) -> Visit:
    """A visit that this browser may open. Anyone else cannot even tell that it exists."""
    return get_object_or_404(Visit, key=key, grants__browser=request.session.get("browser", ""))


def history(request: HttpRequest) -> QuerySet[Visit]:
    """The visits that this browser began by itself."""
    return Visit.objects.filter(grants__browser=request.session.get("browser", ""), exit_url="")


def confine(request: HttpRequest, return_url: str) -> None:
    """Keep this browser to its hosted visits. It lapses, since people walk away from tasks."""
    url, until = request.session.get("confined", ("", 0))
    if url != return_url or until < time.time() + CONFINEMENT_SECONDS / 2:
        request.session["confined"] = (return_url, time.time() + CONFINEMENT_SECONDS)


def release(request: HttpRequest) -> None:
    request.session.pop("confined", None)


def refusal(request: HttpRequest) -> HttpResponse | None:
    """What a confined browser gets in place of the public shop."""
    url, until = request.session.get("confined", ("", 0))
    if until < time.time():
        return None
    return render(request, "shop/confined.html", {"return_url": url}, status=403)


def public(view: View) -> View:
    """For a page of the shop that belongs to no visit."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return refusal(request) or view(request, *args, **kwargs)

    return guarded
