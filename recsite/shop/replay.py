"""Pages that are drawn with no shopper in front of them."""

import logging
import re

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from explain.actions import Start
from explain.conversation import advance
from recsite.catalog.models import Catalog
from recsite.shop.display import shelf
from recsite.shop.models import Step
from recsite.shop.results import page_of
from recsite.shop.scene import Scene, scene_of

WARMED_CATALOGS = 3

logger = logging.getLogger(__name__)


def render_step(step: Step) -> SafeString:
    """A step as its shopper saw it, read-only. The caller has checked who is asking."""
    return render_still(scene_of(step))


def render_still(scene: Scene) -> SafeString:
    """A scene's page with its buttons disabled and its links undone."""
    template, context = page_of(scene)
    still = {"layout": "shop/layouts/still.html", "still": True, "share": ""}
    page = render_to_string(template, scene.context() | context | still)
    # All else on the page is escaped, so only our own links can match.
    return mark_safe(re.sub(r'<a href="[^"]*"', "<a", page))


def warm_up() -> None:
    """Import, load and compile now what the first shopper would otherwise wait for."""
    catalogs = Catalog.objects.filter(listed=True, published__isnull=False).order_by("pk")
    for catalog in catalogs[:WARMED_CATALOGS]:
        try:
            display = shelf(catalog.published_id or 0)
            settings = display.loaded.settings
            turn = advance(display.loaded.snapshot, settings, None, Start())
            render_still(Scene(catalog, display, settings, None, turn))
        except Exception:
            # One unreadable catalog must not keep the others, or the console, from starting.
            logger.exception("The catalog %s cannot be shown.", catalog.slug)
