"""Importing, loading and compiling at start-up what the first shopper would otherwise wait for."""

import logging

from django.conf import settings
from django.template.loader import get_template
from django.urls import reverse

from explain.actions import Start
from explain.conversation import advance
from explain.needs.uses import examples
from recsite.catalog.models import Catalog
from recsite.shop.context import ShopContext
from recsite.shop.formatting import formatter_of
from recsite.shop.presenters.results import step_page
from recsite.shop.replay import still

WARMED_CATALOGS = 3

logger = logging.getLogger(__name__)


def warm_up() -> None:
    reverse("shop:home")  # imports every view
    templates = settings.BASE_DIR / "templates"
    for path in templates.glob("shop/**/*.html"):
        get_template(path.relative_to(templates).as_posix())
    catalogs = Catalog.objects.filter(listed=True, published__isnull=False).order_by("pk")
    for catalog in catalogs[:WARMED_CATALOGS]:
        try:
            formatter = formatter_of(catalog.published_id or 0)
            snapshot = formatter.snapshot
            text = snapshot.domain.noun if snapshot.settings.own_words else ""
            examples(snapshot)
            start = Start(product=snapshot.products.ids[0], text=text)
            turn = advance(snapshot, snapshot.settings, None, start)
            at = ShopContext(catalog, formatter, snapshot.settings, None).at(turn, None, ())
            still(at, step_page(at))
        except Exception:
            # One unreadable catalog must not keep the others, or the console, from starting.
            logger.exception("The catalog %s cannot be shown.", catalog.slug)
