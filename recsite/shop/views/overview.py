"""Looks at the whole search: what is wanted, what is saved, and everything on offer."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from critiquing.domain import PRICE
from critiquing.facets import level
from critiquing.types import Ints
from explain.tradeoffs import differences
from recsite.catalog import evidence
from recsite.shop import wishes
from recsite.shop.cards import cards, verdicts
from recsite.shop.chart import plot
from recsite.shop.forms import search_text
from recsite.shop.models import Event
from recsite.shop.results import misses
from recsite.shop.scene import Scene, on_step

PER_PAGE = 20
MOST_COMPARED = 4
MOST_FOUND = 500
MOST_LISTED = 24


@require_safe
@on_step
def preferences(request: HttpRequest, scene: Scene) -> HttpResponse:
    scene.look(Event.Kind.PREFERENCES)
    return scene.render(request, "shop/preferences.html", wishes.preferences_form(scene))


@require_safe
@on_step
def everything(request: HttpRequest, scene: Scene) -> HttpResponse:
    shelf, fit, search = scene.shelf, scene.fit, search_text(request.GET)
    columns = {
        "@name": "Name",
        "@fit": "Fit",
        **{key: shelf.labels[key] for key in shelf.valued},
        "@stars": "Stars",
    }
    sort = request.GET.get("sort", "")
    sort = sort if sort.removeprefix("-") in columns else "-@fit"
    only_matches = "only" in request.GET
    listed = fit.meets.copy() if only_matches else np.ones_like(fit.meets)
    if search:
        found = [
            shelf.products.row(card.id)
            for card in evidence.search(shelf.loaded, search, MOST_FOUND)
        ]
        listed &= np.isin(np.arange(len(listed)), found)
    pages = Paginator(_sorted(scene, sort, np.flatnonzero(listed)), PER_PAGE)  # type: ignore[arg-type,var-annotated]
    current = pages.get_page(request.GET.get("page"))
    ids = [shelf.products.ids[row] for row in current.object_list]
    asked = {"q": search, "only": "matches" * only_matches}
    scene.look(Event.Kind.LIST, sort=sort, page=current.number, search=search, shown=ids)
    rows = cards(scene, ids, scene.turn.state.shortlist)
    for card in rows:
        item = card["item"]
        card["fit"] = f"{100 * fit.scores[item.row]:.0f}"
        card["meets"] = fit.meets[item.row]
        card["cells"] = [(shelf.labels[key], item.values.get(key, "")) for key in shelf.valued]

    def query(**changes: Any) -> str:
        return urlencode(
            {name: text for name, text in (asked | {"sort": sort} | changes).items() if text}
        )

    context = {
        "tab": "all",
        "page": f"all/?{query(page=current.number)}",
        "rows": rows,
        "paged": current,
        "query": query(),
        "search": search,
        "sort": sort,
        "only_matches": only_matches,
        "matches": scene.turn.page.matches,
        "columns": [
            {
                "label": label,
                "key": key,
                "first": _first_sort(scene, key),
                "query": query(
                    sort={key: f"-{key}", f"-{key}": key}.get(sort, _first_sort(scene, key))
                ),
                "sorted": {key: "ascending", f"-{key}": "descending"}.get(sort),
            }
            for key, label in columns.items()
        ],
    }
    return scene.render(request, "shop/everything.html", context)


@require_safe
@on_step
def compare(request: HttpRequest, scene: Scene) -> HttpResponse:
    shelf, page = scene.shelf, scene.turn.page
    saved = list(scene.turn.state.shortlist)
    # A short list is made up with the leading matches, so that there is something to compare.
    leaders = [product for product in page.shown if product not in saved]
    offered = {
        str(shelf.products.row(product)): product
        for product in saved + leaders[: max(0, 2 - len(saved))]
    }
    picked = [offered[row] for row in dict.fromkeys(request.GET.getlist("p")) if row in offered]
    ids = (picked or list(offered.values()))[:MOST_COMPARED]
    only_differences = "differences" in request.GET
    scene.look(Event.Kind.COMPARISON, shown=ids, only_differences=only_differences)
    columns = cards(scene, ids, scene.turn.state.shortlist)
    for card in columns:
        card["fit"] = f"{100 * scene.fit.scores[card['item'].row]:.0f}"
        card["misses"] = misses(scene, card["item"].id)
    picks = urlencode([("p", shelf.products.row(product)) for product in picked[:MOST_COMPARED]])
    context = {
        "tab": "compare",
        "page": f"compare/?{picks}{'&differences' * only_differences}",
        "picks": picks,
        "columns": columns,
        "sections": _compared(scene, ids, only_differences) if ids else [],
        "only_differences": only_differences,
        "too_many": len(picked) > MOST_COMPARED,
        "saved": [(shelf.item(product), product in ids) for product in saved]
        if len(saved) > MOST_COMPARED
        else [],
        "left_behind": [shelf.item(product) for product in _saved_elsewhere(scene)],
    }
    return scene.render(request, "shop/compare.html", context)


@require_safe
@on_step
def chart(request: HttpRequest, scene: Scene) -> HttpResponse:
    if PRICE not in scene.shelf.valued:
        raise Http404
    rows = scene.fit.best_buys()
    ids = [scene.shelf.products.ids[row] for row in rows[-MOST_LISTED:]]
    scene.look(Event.Kind.CHART, shown=ids)
    buys = cards(scene, ids, scene.turn.state.shortlist)
    for card in buys:
        card["fit"] = f"{100 * scene.fit.scores[card['item'].row]:.0f}"
    context = {"tab": "chart", "buys": buys, "plot": plot(scene, rows[-MOST_LISTED:])}
    return scene.render(request, "shop/chart.html", context)


def _first_sort(scene: Scene, key: str) -> str:
    """A column is first sorted with its best at the top."""
    feature = scene.shelf.domain.features.get(key)
    return key if key == "@name" or (feature and feature.direction == "less") else f"-{key}"


def _sorted(scene: Scene, sort: str, rows: Ints) -> Ints:
    """Unknown values come last, whichever way the rest are sorted."""
    products, key = scene.shelf.products, sort.removeprefix("-")
    match key:
        case "@fit":
            values = scene.fit.scores + scene.fit.meets
        case "@name":
            values = scene.shelf.alphabetical
        case "@stars":
            values = products.opinions.stars
        case _:
            values = level(products, key, "value")
    return rows[np.argsort(values[rows] if sort == key else -values[rows], kind="stable")]


def _compared(
    scene: Scene, ids: list[str], only_differences: bool
) -> list[tuple[str, list[dict[str, Any]]]]:
    """Rows of values, then of opinions. A cell leads if it beats another and none beats it."""
    shelf, items = scene.shelf, [scene.shelf.item(product) for product in ids]
    beats: dict[tuple[str, str], set[str]] = {}
    beaten: dict[tuple[str, str], set[str]] = {}
    for other in ids:
        for product, tradeoffs in differences(shelf.products, scene.settings, other, ids).items():
            for each in tradeoffs:
                (beats if each.better else beaten).setdefault((each.feature, each.on), set()).add(
                    product
                )

    def row(label: str, key: str, on: str, cells: list[Any]) -> dict[str, Any]:
        leaders = beats.get((key, on), set()) - beaten.get((key, on), set())
        marked = [(item, cell, item.id in leaders) for item, cell in zip(items, cells, strict=True)]
        return {"label": label, "on": on, "cells": marked}

    values, opinions = [], []
    for key in shelf.domain.features:
        texts = [item.values.get(key, "") for item in items]
        if len(set(texts)) > 1 if only_differences else any(texts):
            values.append(row(shelf.labels[key], key, "value", texts))
    heard = [verdicts(scene, item, shelf.domain.keys) for item in items]
    for key in heard[0]:
        cells = [each[key] for each in heard]
        if (key, "opinion") in beats if only_differences else any(cell.known for cell in cells):
            opinions.append(row(shelf.subjects[key], key, "opinion", cells))
    return [("Specifications", values), ("What reviewers say", opinions)]


def _saved_elsewhere(scene: Scene) -> list[str]:
    """Products saved on pages that were since undone or left in another tab."""
    steps = scene.visit.steps.filter(kind="shortlist").order_by("number") if scene.visit else None
    last_word = (
        {each["product"]: each["on"] for each in steps.values_list("action", flat=True)}
        if steps is not None
        else {}
    )
    saved = scene.turn.state.shortlist
    return [product for product, on in last_word.items() if on and product not in saved][
        -MOST_LISTED:
    ]
