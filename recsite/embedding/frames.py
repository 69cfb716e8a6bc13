"""The shop's own views inside another site's page, where there may be no cookies.

A frame's addresses are the shop's, after `/embed/SLUG/TOKEN`. The token does the work of both
cookies: it holds the visits, and a forged form cannot know it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.core.handlers.exception import convert_exception_to_response
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import get_script_prefix, resolve, reverse, set_script_prefix
from django.utils.cache import add_never_cache_headers
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from django_htmx.http import trigger_client_event

from recsite.catalog.models import Catalog
from recsite.embedding import products, tokens
from recsite.embedding.models import OptOut
from recsite.embedding.skus import sku_of
from recsite.shop import access
from recsite.shop.formatting import formatter_of
from recsite.shop.models import Visit


@require_safe
@never_cache
def entrance(request: HttpRequest, slug: str) -> HttpResponseBase:
    catalog = _listed(slug)
    address = reverse("embedding:frame", args=[slug, tokens.new_token(), ""])
    query = request.GET.urlencode()
    return _framable(redirect(f"{address}?{query}" if query else address), catalog)


@csrf_exempt
def frame(request: HttpRequest, slug: str, token: str, rest: str) -> HttpResponseBase:
    # Whoever has a visit may still erase it once the catalog is made private.
    catalog = get_object_or_404(Catalog, slug=slug) if rest == "privacy/" else _listed(slug)
    holder = tokens.digest_of(token, slug)
    if not (catalog.listed or Visit.objects.filter(grants__browser=holder).exists()):
        raise Http404
    request.frame = catalog  # type: ignore[attr-defined]
    with _addresses_under(request.path.removesuffix(rest)):
        if not (response := access.refusal(request)):
            with _held_by(request, holder):
                serve = convert_exception_to_response(lambda _: _serve(request, catalog, rest))
                response = serve(request)  # type: ignore[assignment]
    assert response
    add_never_cache_headers(response)
    response["X-Robots-Tag"] = "noindex"
    return _framable(response, catalog)


def _listed(slug: str) -> Catalog:
    return get_object_or_404(Catalog.objects.visible_to(AnonymousUser()), slug=slug)


def _serve(request: HttpRequest, catalog: Catalog, rest: str) -> HttpResponse:
    if not rest:
        if "sku" in request.GET:
            return products.in_a_frame(request, catalog)
        return redirect("shop:start", catalog.slug)
    match = resolve(f"/{rest}")
    if match.namespace != "shop" or match.kwargs.get("slug", catalog.slug) != catalog.slug:
        raise Http404
    response = match.func(request, **match.kwargs)
    if request.POST.get("do", "").startswith("choose:") and response.status_code == 200:
        _tell_of_the_choice(response, access.visit_or_404(request, match.kwargs["key"]))
    return response


def _tell_of_the_choice(response: HttpResponse, visit: Visit) -> None:
    """Only the answer to the action tells, so that Back and reloading fill no cart."""
    if step := visit.choice():
        formatter = formatter_of(visit.snapshot_id)
        card = formatter.card(step.action["product"])
        told = {"id": card.id, "sku": sku_of(formatter.snapshot, card.id)}
        trigger_client_event(response, "chosen", told | {"name": card.name, "url": card.url})


@contextmanager
def _addresses_under(prefix: str) -> Iterator[None]:
    usual = get_script_prefix()
    set_script_prefix(prefix)
    try:
        yield
    finally:
        set_script_prefix(usual)


@contextmanager
def _held_by(request: HttpRequest, holder: str) -> Iterator[None]:
    """Give the shop a session that the token stands for, and nothing of the browser's own."""
    usual = request.session, request.user
    opted_out = OptOut.objects.filter(holder=holder).exists()
    held: Any = {"browser": holder, "opted_out": opted_out or request.session.get("opted_out")}
    before = held["opted_out"]
    request.session, request.user, request.META["CSRF_COOKIE"] = held, AnonymousUser(), holder
    try:
        yield
    finally:
        request.session, request.user = usual
        request.META["CSRF_COOKIE_NEEDS_UPDATE"] = False
    if held["opted_out"] and not before:
        OptOut.objects.get_or_create(holder=holder)
    elif before and not held["opted_out"]:
        OptOut.objects.filter(holder=holder).delete()


def _framable(response: Any, catalog: Catalog) -> HttpResponseBase:
    """By the listed origins, and by the console for its preview."""
    origins = catalog.origins.values_list("address", flat=True)
    response._csp_replace = {"frame-ancestors": ["'self'", *origins]}
    response.xframe_options_exempt = True
    return response
