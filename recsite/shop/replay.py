"""Pages as their shopper saw them, read-only. The caller has checked who is asking."""

import re
import zlib
from urllib.parse import urlencode

from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from recsite.shop import visits
from recsite.shop.context import StepContext
from recsite.shop.models import Event, Step
from recsite.shop.presenters import (
    Presentation,
    Presenter,
    chart,
    comparison,
    listing,
    preferences,
    product,
    questions,
    reviews,
)
from recsite.shop.presenters.results import step_page

LOOKS: dict[str, Presenter] = {
    Event.Kind.RESULTS: lambda at, query: step_page(at),
    Event.Kind.PREFERENCES: preferences.preferences,
    Event.Kind.PRODUCT: product.product,
    Event.Kind.CRITIQUE_PANEL: product.critique,
    Event.Kind.WHY: product.why,
    Event.Kind.EVIDENCE: reviews.evidence,
    Event.Kind.REVIEWS: reviews.reviews,
    Event.Kind.QUESTION: questions.ask,
    Event.Kind.COMPARISON: comparison.compare,
    Event.Kind.LIST: listing.everything,
    Event.Kind.CHART: chart.chart,
}


def render_step(step: Step) -> SafeString:
    at = StepContext.of_step(step, step.state["shortlist"])
    return still(at, step_page(at))


def render_look(event: Event) -> SafeString | None:
    """The page that an event opened, if any: as it was kept, or else drawn again."""
    if event.kept_page:
        return mark_safe(zlib.decompress(event.kept_page).decode())
    if event.step is None or event.kind not in LOOKS:
        return None
    visit = event.visit
    at = StepContext.of_step(
        visit.steps.get(number=event.step), visits.shortlist(visit, event.number)
    )
    arguments: dict[str, int | str] = {}
    if event.product:
        arguments["row"] = at.formatter.products.row(event.product)
    if event.feature:
        arguments["feature"] = event.feature
    query = QueryDict(urlencode(event.detail, doseq=True))
    return still(at, LOOKS[event.kind](at, query, **arguments))


def keep(at: StepContext, shown: Presentation) -> None:
    """Put a look's page in its event, since a later release might work it out otherwise."""
    shown.event.kept_page = zlib.compress(still(at, shown).encode())


def still(at: StepContext, shown: Presentation) -> SafeString:
    """A page with its controls disabled and its links undone."""
    frame = {"layout": "shop/layouts/still.html", "still": True, "share": ""}
    page = render_to_string(shown.template, at.values() | shown.values | frame)
    # All else on the page is escaped, so only our own links can match.
    return mark_safe(re.sub(r'<a href="[^"]*"', "<a", page))
