"""The whole catalog, as shown after a task. It knows nothing of conditions or of the ranking."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from critiquing.facets import level
from critiquing.types import Ints
from recsite.catalog import evidence
from recsite.catalog.storage.snapshots import CatalogSnapshot
from recsite.shop import visits
from recsite.shop.formatting import Formatter, formatter_of
from recsite.shop.models import Event, Visit
from recsite.studies.models import Participant, Task
from recsite.studies.participants import participation
from recsite.studies.participants.stages import Stage
from recsite.studies.participants.views.common import stage_page

PER_PAGE = 300
LONGEST_SEARCH = 100


def switching(request: HttpRequest, participant: Participant, stage: Stage) -> HttpResponse:
    task = participation.task_of(participant, stage)
    visit, catalog = task.visit, formatter_of(task.visit.snapshot_id)
    chosen = visit.steps.filter(kind="choose").values_list("action", flat=True)[0]["product"]
    if request.method == "POST":
        return _respond(request, participant, task, catalog.snapshot, chosen)
    if "reviews" in request.GET:
        return _reviews(request, participant, visit, catalog.snapshot)
    orders = {"": "Name"} | {
        sign + key: f"{catalog.labels[key]}, {end} first"
        for key in catalog.valued
        for sign, end in (("", "lowest"), ("-", "highest"))
    }
    order = request.GET["order"] if request.GET.get("order") in orders else ""
    search = "".join(filter(str.isprintable, request.GET.get("search", "")[:LONGEST_SEARCH]))
    page = Paginator(_rows(catalog, search, order), PER_PAGE).get_page(request.GET.get("page"))
    _log_look(visit, Event.Kind.LIST, page=page.number, search=search, order=order)
    headers = [catalog.labels[key] for key in catalog.valued]
    (yours, your_values), *listed = (
        (card, [(catalog.labels[key], card.values.get(key, "")) for key in catalog.valued])
        for card in map(catalog.card, [chosen, *(catalog.products.ids[row] for row in page)])
    )
    context = {"snapshot": catalog.snapshot, "headers": headers, "listed": listed}
    if selected := _product(catalog.snapshot, participant.typed.get("product", "")):
        context["selected"] = catalog.card(selected)
    context |= {"yours": yours, "your_values": your_values}
    context |= {"page": page, "search": search, "order": order, "orders": orders}
    return stage_page(request, "switching", participant, **context)


def _respond(
    request: HttpRequest,
    participant: Participant,
    task: Task,
    snapshot: CatalogSnapshot,
    chosen: str,
) -> HttpResponse:
    """Every button sends the selection, so that none drops it."""
    given, row = request.POST, request.POST.get("product", "")
    selected = _product(snapshot, row)
    if final := {"keep": chosen, "switch": selected}.get(given.get("decision", "")):
        participation.keep_or_switch(participant, task, final)
        return redirect(participant)
    if selected:
        participation.remember(participant, {"product": row})
    if given.get("do") == "save":
        return HttpResponse(status=204)
    wanted = ["reviews"] if "reviews" in given else ["search", "order", "page", "decision"]
    query = {name: given[name][:LONGEST_SEARCH] for name in wanted if given.get(name)}
    return redirect(reverse("studies:take_part", args=[participant.key], query=query))


def _rows(catalog: Formatter, search: str, order: str) -> Ints:
    """The products that the search finds, by name unless another order is asked for."""
    rows = np.argsort(catalog.alphabetical)
    if order:
        values = level(catalog.products, order.lstrip("-"), "value")
        rows = np.lexsort((catalog.alphabetical, -values if order.startswith("-") else values))
    if search:
        rows = rows[np.isin(rows, catalog.names.find(search, limit=len(rows)))]
    return rows


def _reviews(
    request: HttpRequest, participant: Participant, visit: Visit, snapshot: CatalogSnapshot
) -> HttpResponse:
    if not (product := _product(snapshot, request.GET["reviews"])):
        raise Http404
    page = evidence.reviews(snapshot, product, page=request.GET.get("page"))
    _log_look(visit, Event.Kind.REVIEWS, product, page=page.number)
    last_list = visit.events.filter(kind=Event.Kind.LIST, step=None).order_by("number").last()
    left_at = last_list.detail if last_list else {}
    query = {name: left_at[name] for name in ("search", "order", "page") if left_at.get(name)}
    row, name = snapshot.products.row(product), snapshot.info[product].name
    back = reverse("studies:take_part", args=[participant.key], query=query, fragment=f"row-{row}")
    context = {"snapshot": snapshot, "page": page, "name": name, "back": back}
    return stage_page(request, "reviews", participant, **context)


def _product(snapshot: CatalogSnapshot, row: str) -> str:
    ids = snapshot.products.ids
    return ids[int(row)] if row.isdecimal() and len(row) < 10 and int(row) < len(ids) else ""


def _log_look(visit: Visit, kind: Event.Kind, product: str = "", **detail: Any) -> None:
    detail["during"] = "switching"
    visits.look(visit, None, Event(kind=kind, product=product, detail=detail))
