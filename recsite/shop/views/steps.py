"""A step's own page, the actions that are taken from it, looks at it, and browsers' reports."""

import re
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from recsite.accounts.access import View
from recsite.shop import access, replay, visits
from recsite.shop.context import ShopContext, StepContext
from recsite.shop.forms.buttons import read_action, token_of
from recsite.shop.forms.fields import FieldError
from recsite.shop.models import Step, Visit
from recsite.shop.observations import read_batch
from recsite.shop.presenters import Presenter
from recsite.shop.presenters.listing import last_query
from recsite.shop.presenters.preferences import preferences
from recsite.shop.presenters.results import step_page
from recsite.shop.views.responses import explains_refusals, leave, respond, see_other

reads_or_posts = require_http_methods(["GET", "HEAD", "POST"])
# The pages of a step that one stays on after saving a product.
STAYING = re.compile(r"(product/\d+|all|compare)/(\?[\w%=&+.~*-]*)?", re.ASCII)


def in_visit(view: View) -> View:
    """Hand a view its visit, if this browser may open it and it is not over."""

    @wraps(view)
    def guarded(request: HttpRequest, key: str, **arguments: Any) -> HttpResponse:
        try:
            visit = access.visit_or_404(request, key)
        except Http404:
            return render(request, "shop/missing.html", status=404)
        if not visit.hosted and (refused := access.refusal(request)):
            return refused
        try:
            if not visit.closed:
                return view(request, visit, **arguments)
        except visits.Closed:
            if not visit.hosted:
                raise Http404 from None
        return leave(request, visit.exit_url)

    return guarded


@reads_or_posts
@in_visit
@explains_refusals
def results(request: HttpRequest, visit: Visit, number: int) -> HttpResponse:
    step = get_object_or_404(visit.steps, number=number)
    if request.method == "POST":
        return _act(request, step)
    at = StepContext.of_step(step, visits.shortlist(visit))
    if not (at.settings.ranks or at.turn.state.chosen):
        return see_other(f"{at.here}all/?{last_query(visit)}")
    shown = step_page(at)
    visits.look(visit, step, shown.event)
    return respond(request, at, shown)


def look_at(presenter: Presenter) -> View:
    """Serve a look at a step, and log it."""

    @require_safe
    @in_visit
    @explains_refusals
    def view(request: HttpRequest, visit: Visit, number: int, **arguments: Any) -> HttpResponse:
        step = get_object_or_404(visit.steps, number=number)
        at = StepContext.of_step(step, visits.shortlist(visit))
        shown = presenter(at, request.GET, **arguments)
        if visit.hosted:
            replay.keep(at, shown)
        visits.look(visit, step, shown.event)
        return respond(request, at, shown)

    return view


def _act(request: HttpRequest, parent: Step) -> HttpResponse:
    visit, shop = parent.visit, ShopContext.of_visit(parent.visit)
    try:
        action = read_action(request.POST, shop.formatter)
    except FieldError as error:
        if "HX-Request" in request.headers or request.POST["do"] != "restate":
            raise
        at = shop.at(visits.turn_of(parent), parent, visits.shortlist(visit))
        return respond(request, at, preferences(at, request.POST, error), status=400)
    step, turn = visits.act(
        visit, parent, action, token_of(request, action, visit.key, parent.number)
    )
    if visit.closed:
        return leave(request, visit.exit_url)
    at, page = shop.at(turn, step, turn.state.shortlist), request.POST.get("page", "")
    if action.type == "shortlist" and STAYING.fullmatch(page):
        return see_other(f"{at.here}{page}")
    if "HX-Request" not in request.headers or not (at.settings.ranks or turn.state.chosen):
        return see_other(at.here)
    response = respond(request, at, step_page(at))
    response["HX-Replace-Url" if action.type == "shortlist" else "HX-Push-Url"] = at.here
    return response


@require_POST
@explains_refusals
def report(request: HttpRequest, key: str) -> HttpResponse:
    """Open to a visit that is over, since its last batch leaves as its last page does."""
    visit = access.visit_or_404(request, key)
    visits.report(visit, read_batch(request.POST.get("batch", ""), visit))
    return HttpResponse(status=204)
