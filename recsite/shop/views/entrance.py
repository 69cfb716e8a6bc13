"""The ways into a visit, and the way to erase one's own."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from explain.conversation import advance
from recsite.accounts.throttle import creates_visitors
from recsite.catalog import evidence
from recsite.catalog.models import Catalog
from recsite.shop import access, forms, panels, visits
from recsite.shop.display import formatter_of
from recsite.shop.models import Event, Visit
from recsite.shop.replay import render_results
from recsite.shop.scene import Backdrop, Scene, backdrop_of, in_visit, leave, see_other
from recsite.shop.views.steps import explains_refusals, reads_or_posts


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
@creates_visitors
@explains_refusals
def start(request: HttpRequest, slug: str) -> HttpResponse:
    backdrop = _backdrop(request, slug)
    if request.method != "POST":
        methods = [
            (name, label, choices, getattr(backdrop.settings, name))
            for name, (label, choices) in forms.METHODS.items()
        ]
        return _start_page(request, backdrop, {"methods": methods})
    action = forms.read_start(request.POST, backdrop.formatter)
    settings = forms.read_settings(request.POST, backdrop.settings)
    token = forms.token_of(request, action, slug, settings.model_dump())
    exportable = not request.session.get("opted_out")
    step = visits.begin(backdrop.formatter.snapshot.id, settings, action, token, exportable)
    access.grant(request, step.visit)
    return leave(request, step.get_absolute_url())


@reads_or_posts
@in_visit
@explains_refusals
def visit(request: HttpRequest, visit: Visit) -> HttpResponse:
    """The latest step or, until there is one, the page that asks for preferences."""
    if request.method == "POST":
        action = forms.read_start(request.POST, formatter_of(visit.snapshot_id))
        step, _ = visits.act(visit, None, action, forms.token_of(request, action, visit.key))
        return leave(request, step.get_absolute_url())
    if latest := visit.steps.order_by("number").last():
        return see_other(latest.get_absolute_url())
    if search := forms.search_text(request.GET):
        visits.look(visit, None, Event(kind=Event.Kind.LIST, detail={"q": search}))
    else:
        visits.look(visit, None, Event(kind=Event.Kind.PREFERENCES))
    return _start_page(request, backdrop_of(visit), {})


@require_safe
@access.public
@explains_refusals
def shared(request: HttpRequest, slug: str) -> HttpResponse:
    """Someone's results, worked out afresh from the address. Nothing is stored until asked."""
    backdrop = _backdrop(request, slug)
    fields = request.GET.copy()
    fields["do"] = "start"
    backdrop.settings = forms.read_settings(fields, backdrop.settings)
    if fields.get("product") not in backdrop.formatter.snapshot.info:
        fields.pop("product", None)  # the catalog has moved on since the link was made
    action = forms.read_start(fields, backdrop.formatter)
    turn = advance(backdrop.formatter.snapshot, backdrop.settings, None, action)
    preview = render_results(Scene(**vars(backdrop), turn=turn))
    copied = [(name, texts) for name, texts in fields.lists() if forms.is_shared(name)]
    return backdrop.render(request, "shop/shared.html", {"preview": preview, "copied": copied})


@reads_or_posts
@never_cache
@access.public
def privacy(request: HttpRequest) -> HttpResponse:
    history = access.history(request)
    if request.method != "POST":
        context = {"visits": history.count(), "opted_out": request.session.get("opted_out")}
        return render(request, "shop/privacy.html", context | {"erased": "erased" in request.GET})
    match request.POST.get("do"):
        case "erase":
            visits.erase(history)
            return see_other(f"{request.path}?erased")
        case "opt_out" | "opt_in" as choice:
            request.session["opted_out"] = choice == "opt_out"
            history.update(exportable=choice == "opt_in")
    return see_other(request.path)


def _backdrop(request: HttpRequest, slug: str) -> Backdrop:
    catalog = get_object_or_404(Catalog.objects.visible_to(request.user), slug=slug)
    display = formatter_of(catalog.published_id or 0)
    return Backdrop(catalog, display, display.snapshot.settings, None)


def _start_page(request: HttpRequest, backdrop: Backdrop, context: dict[str, Any]) -> HttpResponse:
    search = forms.search_text(request.GET)
    found = [
        backdrop.formatter.item(card.id)
        for card in evidence.search(backdrop.formatter.snapshot, search, 8)
    ]
    context |= {
        "address": request.path,
        "search": search,
        "found": [{"item": item, "picture": backdrop.picture(item)} for item in found],
    }
    return backdrop.render(request, "shop/start.html", panels.start_form(backdrop) | context)
