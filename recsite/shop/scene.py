"""What a page of a visit is drawn from, and the frames that it can be sent in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from critiquing.domain import PRICE
from explain.fit import Fit
from explain.settings import Settings
from explain.turns import Turn
from recsite.catalog.models import Catalog
from recsite.shop import access, queries, visits
from recsite.shop.display import Formatter, Item, formatter_of
from recsite.shop.models import Step, Visit, new_key

# By the element that htmx is to fill. A request without one gets the whole page.
LAYOUTS = {"stage": "shop/layouts/stage.html", "sheet": "shop/layouts/sheet.html"}
# What every form sends: the guard against forgery, and a token that is new with each page.
FIELDS = (
    '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
    '<input type="hidden" name="token" value="{}">'
)


@dataclass
class Backdrop:
    """A catalog, as it is shown under some settings."""

    catalog: Catalog
    formatter: Formatter
    settings: Settings
    visit: Visit | None

    @cached_property
    def hosted(self) -> bool:
        return bool(self.visit and self.visit.hosted)

    @cached_property
    def shows_opinions(self) -> bool:
        return self.settings.shows_opinions and self.formatter.snapshot.mined

    @cached_property
    def remote_pictures(self) -> bool:
        return self.catalog.remote_pictures and not self.hosted

    @cached_property
    def kinds(self) -> list[Any]:
        """The kinds of buyer that reviewers fall into."""
        if not self.settings.rank_with_reviews:
            return []
        return list(self.formatter.snapshot.recommender(self.settings.recommender).kinds)

    @cached_property
    def weighed(self) -> list[str]:
        """The features whose weight can move the ranking."""
        uses_opinions = (
            self.settings.rank_with_reviews and self.formatter.products.opinions.known.any()
        )
        return list(self.formatter.domain.keys) if uses_opinions else self.formatter.valued

    def item_at(self, row: int) -> Item:
        if not 0 <= row < len(self.formatter.products):
            raise Http404
        return self.formatter.item(self.formatter.products.ids[row])

    def picture(self, item: Item) -> SafeString:
        return self.formatter.picture(item.id, self.remote_pictures)

    def context(self) -> dict[str, Any]:
        snapshot = self.formatter.snapshot
        return {
            "catalog": self.catalog,
            "snapshot": snapshot,
            "noun": snapshot.domain.noun,
            "nouns": snapshot.domain.name,
            "visit": self.visit,
            "hosted": self.hosted,
            "task": self.visit.task if self.visit else "",
            "shows_opinions": self.shows_opinions,
        }

    def render(self, request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
        """The whole page or, to htmx, the part that it asked for."""
        layout = LAYOUTS.get(request.headers.get("HX-Target", ""), "shop/layouts/page.html")
        csrf = get_token(request)
        frame = {"layout": layout, "csrf": csrf, "fields": format_html(FIELDS, csrf, new_key())}
        response = HttpResponse(render_to_string(template, self.context() | frame | context))
        if layout == LAYOUTS["stage"] and request.method == "GET":
            response["HX-Replace-Url"] = request.get_full_path()  # after a redirect
        add_never_cache_headers(response)
        if self.remote_pictures:
            response._csp_update = {"img-src": ["https:", "http:"]}  # type: ignore[attr-defined]
        return response


@dataclass
class Scene(Backdrop):
    """One turn of a conversation. It has no step if it is only the preview of a shared link."""

    turn: Turn
    step: Step | None = None

    @cached_property
    def fit(self) -> Fit:
        return Fit.of(self.formatter.snapshot, self.settings, self.turn)

    @cached_property
    def here(self) -> str:
        """The step's address, from which those of its pages follow."""
        return self.step.get_absolute_url() if self.step else ""

    def context(self) -> dict[str, Any]:
        return super().context() | {
            "here": mark_safe(self.here),
            "step": self.step,
            "undo": self.step and self.step.undo and self.step.address_of(self.step.undo),
            "saved_count": len(self.turn.state.shortlist),
            "has_prices": PRICE in self.formatter.valued,
        }


def backdrop_of(visit: Visit) -> Backdrop:
    display = formatter_of(visit.snapshot_id)
    catalog = queries.catalog(display.snapshot.catalog_id)
    return Backdrop(catalog, display, visits.settings_of(visit), visit)


def scene_of(step: Step) -> Scene:
    return Scene(**vars(backdrop_of(step.visit)), turn=visits.turn_of(step), step=step)


def leave(request: HttpRequest, url: str) -> HttpResponse:
    """Load another page in full, even from a request that asked for a part."""
    if "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Redirect": url})
    return see_other(url)


def see_other(url: str) -> HttpResponse:
    response = redirect(url)
    response.status_code = 303
    return response


def in_visit(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Hand a view its visit, if this browser may open it and it is not over."""

    @wraps(view)
    def guarded(request: HttpRequest, key: str, **arguments: Any) -> HttpResponse:
        visit = access.visit_or_404(request, key)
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


def on_step(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Hand a view the step that its address names."""

    @in_visit
    @wraps(view)
    def staged(request: HttpRequest, visit: Visit, number: int, **arguments: Any) -> HttpResponse:
        # Going back to a page must not undo the saving that was done on it.
        step = queries.step_at(visit, number, or_later=request.method == "GET")
        if step is None:
            raise Http404
        if step.number != number:
            rest = request.get_full_path().split("/", 4)[-1]  # after /visit/KEY/NUMBER/
            return redirect(step.get_absolute_url() + rest)
        return view(request, step, **arguments)

    return staged
