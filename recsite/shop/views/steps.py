"""A step's own page, the actions that are taken from it, and the browser's reports."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from critiquing.types import InputError
from recsite.shop import access, forms, visits
from recsite.shop.looks import Looking
from recsite.shop.models import Event, Step
from recsite.shop.reports import read_batch
from recsite.shop.results import page_of
from recsite.shop.scene import Scene, backdrop_of, leave, on_step, scene_of, see_other

reads_or_posts = require_http_methods(["GET", "HEAD", "POST"])
# The pages of a step that one stays on after saving a product.
STAYING = re.compile(r"(product/\d+|all|compare)/(\?[\w%=&+.~*-]*)?", re.ASCII)


def explains_refusals(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Say what is wrong with a request: in a line for the page's script, or else on a page."""

    @wraps(view)
    def explained(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except InputError as error:
            if "HX-Request" in request.headers:
                return HttpResponse(str(error), "text/plain; charset=utf-8", status=400)
            return render(request, "shop/refused.html", {"problem": error}, status=400)

    return explained


@reads_or_posts
@on_step
@explains_refusals
def results(request: HttpRequest, step: Step) -> HttpResponse:
    if request.method == "POST":
        return _act(request, step)
    visits.look(step.visit, step, Event(kind=Event.Kind.RESULTS))
    scene = scene_of(step)
    return scene.render(request, *page_of(scene))


def view_of(looking: Looking) -> Callable[..., HttpResponse]:
    """Serve a look at a step, and log it."""

    @require_safe
    @on_step
    @explains_refusals
    def view(request: HttpRequest, step: Step, **arguments: Any) -> HttpResponse:
        scene = scene_of(step)
        template, context, event = looking(scene, request.GET, **arguments)
        visits.look(step.visit, step, event)
        return scene.render(request, template, context)

    return view


def _act(request: HttpRequest, parent: Step) -> HttpResponse:
    visit, before = parent.visit, backdrop_of(parent.visit)
    action = forms.read_action(request.POST, before.formatter)
    token = forms.token_of(request, action, visit.key, parent.number)
    step, turn = visits.act(visit, parent, action, token)
    if visit.closed:
        return leave(request, visit.exit_url)
    after = Scene(before.catalog, before.formatter, before.settings, visit, turn, step)
    page = request.POST.get("page", "")
    if action.type == "shortlist" and STAYING.fullmatch(page):
        return see_other(f"{after.here}{page}")
    if "HX-Request" not in request.headers:
        return see_other(after.here)
    response = after.render(request, *page_of(after))
    response["HX-Replace-Url" if action.type == "shortlist" else "HX-Push-Url"] = after.here
    return response


@require_POST
@explains_refusals
def report(request: HttpRequest, key: str) -> HttpResponse:
    """Open to a visit that is over, since its last batch leaves as its last page does."""
    visit = access.visit_or_404(request, key)
    visits.report(visit, read_batch(request.POST.get("batch", ""), visit))
    return HttpResponse(status=204)
