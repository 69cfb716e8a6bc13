"""Pages that are drawn with no shopper in front of them."""

import logging
import re
from typing import Any
from urllib.parse import urlencode

from django.conf import settings as django_settings
from django.http import QueryDict
from django.template.loader import get_template, render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from explain.actions import Start
from explain.conversation import advance
from recsite.catalog.models import Catalog
from recsite.shop import panels
from recsite.shop.cards import offers
from recsite.shop.display import formatter_of
from recsite.shop.looks import Looking, chart, comparison, listing, product
from recsite.shop.models import Event, Step
from recsite.shop.results import page_of
from recsite.shop.scene import Scene, scene_of

WARMED_CATALOGS = 3
WARMED_PRODUCTS = 300
LOOKS: dict[str, Looking] = {
    Event.Kind.PREFERENCES: panels.preferences,
    Event.Kind.PRODUCT: product.product,
    Event.Kind.CRITIQUE_PANEL: product.critique,
    Event.Kind.EVIDENCE: product.evidence,
    Event.Kind.REVIEWS: product.reviews,
    Event.Kind.WHY: product.why,
    Event.Kind.COMPARISON: comparison.compare,
    Event.Kind.LIST: listing.everything,
    Event.Kind.CHART: chart.chart,
}

logger = logging.getLogger(__name__)


def render_step(step: Step) -> SafeString:
    """A step as its shopper saw it, read-only. The caller has checked who is asking."""
    return render_results(scene_of(step))


def render_look(event: Event) -> SafeString | None:
    """The page that an event opened, in the same way. None if it opened no page of a step."""
    if event.step is None or (event.kind not in LOOKS and event.kind != Event.Kind.RESULTS):
        return None
    scene = scene_of(event.visit.steps.get(number=event.step))
    if event.kind == Event.Kind.RESULTS:
        return render_results(scene)
    arguments: dict[str, int | str] = {}
    if event.product:
        arguments["row"] = scene.formatter.products.row(event.product)
    if event.feature:
        arguments["feature"] = event.feature
    look = LOOKS[event.kind](scene, QueryDict(urlencode(event.detail, doseq=True)), **arguments)
    return _still(scene, look.template, look.context)


def render_results(scene: Scene) -> SafeString:
    return _still(scene, *page_of(scene))


def _still(scene: Scene, template: str, context: dict[str, Any]) -> SafeString:
    """A page with its controls disabled and its links undone."""
    still = {"layout": "shop/layouts/still.html", "still": True, "share": ""}
    page = render_to_string(template, scene.context() | context | still)
    # All else on the page is escaped, so only our own links can match.
    return mark_safe(re.sub(r'<a href="[^"]*"', "<a", page))


def warm_up() -> None:
    """Import, load and compile now what the first shopper would otherwise wait for."""
    reverse("shop:home")  # imports every view
    templates = django_settings.BASE_DIR / "templates"
    for path in templates.glob("shop/**/*.html"):
        get_template(path.relative_to(templates).as_posix())
    catalogs = Catalog.objects.filter(listed=True, published__isnull=False).order_by("pk")
    for catalog in catalogs[:WARMED_CATALOGS]:
        try:
            display = formatter_of(catalog.published_id or 0)
            settings = display.snapshot.settings
            turn = advance(display.snapshot, settings, None, Start())
            scene = Scene(catalog, display, settings, None, turn)
            render_results(scene)
            panels.start_form(scene)
            offers(scene, [display.products.ids[row] for row in scene.fit.order(WARMED_PRODUCTS)])
        except Exception:
            # One unreadable catalog must not keep the others, or the console, from starting.
            logger.exception("The catalog %s cannot be shown.", catalog.slug)
