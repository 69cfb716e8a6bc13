"""The ways into a visit, and the way to erase one's own."""

from functools import wraps
from typing import Any

from django import conf
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from explain.conversation import advance
from recsite.accounts.access import View
from recsite.accounts.throttle import creates_visitors
from recsite.catalog.models import Catalog
from recsite.shop import access, visits
from recsite.shop.context import ShopContext
from recsite.shop.formatting import formatter_of
from recsite.shop.forms.buttons import read_start, token_of
from recsite.shop.forms.fields import FieldError, search_text
from recsite.shop.forms.preferences import read_settings
from recsite.shop.forms.sharing import still_valid
from recsite.shop.models import Event, Visit
from recsite.shop.presenters import preferences
from recsite.shop.presenters.results import step_page
from recsite.shop.replay import still
from recsite.shop.views.responses import explains_refusals, leave, respond, see_other
from recsite.shop.views.steps import in_visit, reads_or_posts


def passes_on_searches(view: View) -> View:
    """The search box is in the start page's form, so that a search keeps all that was filled in."""

    @wraps(view)
    def passing(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        sent, search = request.POST.copy(), search_text(request.POST)
        # Enter in the box presses the form's first button, which is not Search.
        is_new = sent.get("do") == "start" and search not in ("", sent.get("searched"))
        if sent.get("do") != "search" and not is_new:
            return view(request, *args, **kwargs)
        for name in ("csrfmiddlewaretoken", "token", "do", "searched"):
            sent.pop(name, None)
        sent["q"] = search
        if not sent.get("text"):
            return see_other(f"{request.path}?{sent.urlencode()}#search")
        # What a shopper typed of their needs is kept out of addresses, which servers log.
        request.method, request.GET = "GET", sent  # type: ignore[assignment]
        return view(request, *args, **kwargs)

    return passing


@require_safe
@never_cache
@access.public
def home(request: HttpRequest) -> HttpResponse:
    catalogs = Catalog.objects.visible_to(request.user).order_by("fictional", "name")
    counts = ("published__product_count", "published__review_count")
    latest = access.history(request).order_by("-created").values("key", "snapshot__catalog__name")
    context = {
        "catalogs": catalogs.values("slug", "name", "fictional", "listed", "date", *counts),
        "latest": latest.first(),
    }
    return render(request, "shop/home.html", context)


@reads_or_posts
@access.public
@passes_on_searches
@creates_visitors
@explains_refusals
def start(request: HttpRequest, slug: str) -> HttpResponse:
    shop = _shop(request, slug)
    if request.method != "POST":
        shown = preferences.start(shop, request.GET)
        earlier = access.history(request).filter(snapshot__catalog=shop.catalog)
        if latest := earlier.order_by("created").last():
            shown.values.update(latest=latest, saved_before=len(visits.shortlist(latest)))
        return respond(request, shop, shown)
    try:
        action = read_start(request.POST, shop.formatter)
    except FieldError as error:
        return respond(request, shop, preferences.start(shop, request.POST, error), status=400)
    settings = read_settings(request.POST, shop.settings)
    token = token_of(request, action, slug, settings.model_dump())
    exportable = not request.session.get("opted_out")
    step = visits.begin(shop.formatter.snapshot.id, settings, action, token, exportable)
    access.grant(request, step.visit)
    if shop.formatter.names.not_found(search := search_text(request.POST)):
        # Until now there was no visit to log it in.
        failed = Event(kind="list", detail={"q": search}, token=visits.digest(token))
        visits.report(step.visit, [failed])
    return leave(request, step.get_absolute_url())


@reads_or_posts
@in_visit
@passes_on_searches
@explains_refusals
def visit(request: HttpRequest, visit: Visit) -> HttpResponse:
    """The step last seen or, until there is one, the start page."""
    shop = ShopContext.of_visit(visit)
    if request.method == "POST":
        try:
            action = read_start(request.POST, shop.formatter)
        except FieldError as error:
            return respond(request, shop, preferences.start(shop, request.POST, error), status=400)
        step, _ = visits.act(visit, None, action, token_of(request, action, visit.key))
        return leave(request, step.get_absolute_url())
    if latest := visits.last_seen(visit):
        return see_other(latest.get_absolute_url())
    shown = preferences.start(shop, request.GET)
    visits.look(visit, None, shown.event)
    return respond(request, shop, shown)


@require_safe
@access.public
@explains_refusals
def shared(request: HttpRequest, slug: str) -> HttpResponse:
    """Someone's results, worked out afresh from the address. Nothing is stored until asked."""
    shop = _shop(request, slug)
    snapshot = shop.formatter.snapshot
    fields = still_valid(request.GET, snapshot.info)
    shop.settings = read_settings(fields, shop.settings)
    action = read_start(QueryDict(f"{fields.urlencode()}&do=start"), shop.formatter)
    at = shop.at(advance(snapshot, shop.settings, None, action), None, ())
    shown = step_page(at)
    values = {"preview": still(at, shown), "copied": list(fields.lists())}
    return respond(request, shop, shown._replace(template="shop/shared.html", values=values))


@reads_or_posts
@never_cache
@access.public
def privacy(request: HttpRequest) -> HttpResponse:
    history = access.history(request)
    if request.method != "POST":
        context = {"visits": history.count(), "opted_out": request.session.get("opted_out")}
        context |= {"erased": "erased" in request.GET, "retention": conf.settings.RETENTION_DAYS}
        return render(request, "shop/privacy.html", context)
    match request.POST.get("do"):
        case "erase":
            visits.erase_for_good(history)
            return see_other(f"{request.path}?erased")
        case "opt_out" | "opt_in" as choice:
            request.session["opted_out"] = choice == "opt_out"
            history.update(exportable=choice == "opt_in")
    return see_other(request.path)


def _shop(request: HttpRequest, slug: str) -> ShopContext:
    catalog = get_object_or_404(Catalog.objects.visible_to(request.user), slug=slug)
    formatter = formatter_of(catalog.published_id or 0)
    return ShopContext(catalog, formatter, formatter.snapshot.settings, None)
