"""The ways in which the shop answers."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers

from critiquing.types import InputError
from recsite.shop.context import ShopContext
from recsite.shop.forms.fields import FieldError
from recsite.shop.models import new_key
from recsite.shop.presenters import Presentation

# By the element that htmx is to fill. A request without one gets the whole page.
LAYOUTS = {"stage": "shop/layouts/stage.html", "sheet": "shop/layouts/sheet.html"}


def respond(
    request: HttpRequest, shop: ShopContext, shown: Presentation, status: int = 200
) -> HttpResponse:
    """The whole page or, to htmx, the part that it asked for."""
    layout = LAYOUTS.get(request.headers.get("HX-Target", ""), "shop/layouts/page.html")
    frame = {"layout": layout, "address": request.path, "csrf": get_token(request)}
    values = shop.values() | frame | {"token": new_key(), "request": request} | shown.values
    response = HttpResponse(render_to_string(shown.template, values), status=status)
    if layout == LAYOUTS["stage"] and request.method == "GET":
        response["HX-Replace-Url"] = request.get_full_path()  # after a redirect
    add_never_cache_headers(response)
    if shop.remote_pictures:
        response._csp_update = {"img-src": ["https:", "http:"]}  # type: ignore[attr-defined]
    return response


def leave(request: HttpRequest, url: str) -> HttpResponse:
    """Load another page in full, even from a request that asked for a part."""
    if "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Redirect": url})
    return see_other(url)


def see_other(url: str) -> HttpResponse:
    response = redirect(url)
    response.status_code = 303
    return response


def explains_refusals(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Say what is wrong with a request: in a line for the page's script, or else on a page."""

    @wraps(view)
    def explained(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except InputError as error:
            if "HX-Request" not in request.headers:
                return render(request, "shop/refused.html", {"problem": error}, status=400)
            at_field = {"X-Field": error.field} if isinstance(error, FieldError) else {}
            return HttpResponse(str(error), "text/plain; charset=utf-8", 400, headers=at_field)

    return explained
