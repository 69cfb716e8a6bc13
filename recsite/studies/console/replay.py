"""A participant's task, page by page."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from critiquing.types import InputError
from recsite.accounts.access import ConsoleRequest
from recsite.shop.formatting import formatter_of
from recsite.shop.models import Event, Step
from recsite.shop.replay import render_look, render_step
from recsite.studies.analysis.measures import efforts
from recsite.studies.console.common import study_page, study_view
from recsite.studies.models import Study, Task

ON_A_PAGE = (Event.Kind.SEEN, Event.Kind.UNFOLD, Event.Kind.CLOSE, Event.Kind.AWAY)
MOST_SHOWN = 200


@require_safe
@study_view
def replay(
    request: ConsoleRequest, study: Study, kind: str, number: int, position: int
) -> HttpResponse:
    participant = get_object_or_404(study.people(kind), number=number)
    task = get_object_or_404(participant.tasks, position=position)
    frame = _frame(task, request.GET.get("page"))
    return study_page(request, "replay", study, participant=participant, **frame)


def _frame(task: Task, number: str | None) -> dict[str, Any]:
    """One page of the visit: what opened it, how it looked, and what happened while it was up."""
    visit = task.visit
    looks = visit.events.exclude(kind__in=ON_A_PAGE)
    openings = sorted(
        n for log in (visit.steps, looks) for n in log.values_list("number", flat=True)
    )
    if task.final:
        openings.append(visit.length + 1)  # the decision, which is not in the visit's log
    page = Paginator(openings, 1).get_page(number)
    if not openings:
        return {"page": page}
    if task.final and not page.has_next():
        return {"page": page, "decision": _decision(task)}
    entry: Step | Event = visit.steps.filter(number=page[0]).first() or looks.get(number=page[0])
    meanwhile = visit.events.filter(number__gt=entry.number).order_by("number")
    if page.has_next():
        meanwhile = meanwhile.filter(number__lt=openings[page.number])
    events, catalog = list(meanwhile[:MOST_SHOWN]), formatter_of(visit.snapshot_id)
    product = entry.action.get("product") if isinstance(entry, Step) else entry.product
    return {
        "page": page,
        "entry": entry,
        "product": product and catalog.name(product),
        "seconds": (entry.created - visit.created).total_seconds(),
        **_drawn(entry),
        "seen": [catalog.name(event.product) for event in events if event.kind == Event.Kind.SEEN],
        "others": [event for event in events if event.kind != Event.Kind.SEEN],
    }


def _decision(task: Task) -> dict[str, Any]:
    """To keep the product chosen, or to switch, once the whole catalog was shown."""
    visit, catalog = task.visit, formatter_of(task.visit.snapshot_id)
    chosen = efforts([(visit.pk, visit.created)])[visit.pk].chosen or ""
    return {
        "switched": task.final != chosen,
        "chosen": catalog.name(chosen),
        "final": catalog.name(task.final),
        "time": task.decided,
    }


def _drawn(entry: Step | Event) -> dict[str, Any]:
    try:
        return {"shown": render_step(entry) if isinstance(entry, Step) else render_look(entry)}
    except InputError as error:  # as when its plug-in has gone
        return {"trouble": str(error)}
