"""The sortable, paged list of every product."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.core.paginator import Paginator
from django.http import QueryDict

from critiquing.facets import level
from critiquing.types import Floats, Ints
from recsite.catalog import evidence
from recsite.shop.cards import scored_cards
from recsite.shop.forms import search_text
from recsite.shop.looks import Look
from recsite.shop.models import Event
from recsite.shop.scene import Scene

PER_PAGE = 20
MOST_FOUND = 500
# No feature's key begins with @, and a sort that begins with a minus is descending.
NAME, FIT, STARS = "@name", "@fit", "@stars"


def everything(scene: Scene, query: QueryDict) -> Look:
    formatter = scene.formatter
    labels = {
        NAME: "Name",
        FIT: "Fit",
        **{key: formatter.labels[key] for key in formatter.valued},
        STARS: "Stars",
    }
    sort = query.get("sort", "")
    asked = {
        "q": search_text(query),
        "only": "matches" if query.get("only") else "",
        "sort": sort if sort.removeprefix("-") in labels else f"-{FIT}",
    }
    rows = _listed(scene, asked["q"], bool(asked["only"]))
    paged = Paginator(range(len(rows)), PER_PAGE).get_page(query.get("page"))
    rows = _first(scene, asked["sort"], rows, paged.end_index())[paged.start_index() - 1 :]
    ids = [formatter.products.ids[row] for row in rows]
    cards = scored_cards(scene, ids)
    for card in cards:
        card["cells"] = [
            (formatter.labels[key], card["item"].values.get(key)) for key in formatter.valued
        ]
    context = {
        "tab": "all",
        "page": f"all/?{urlencode(asked | {'page': paged.number})}",
        "asked": asked,
        "query": urlencode(asked),
        "rows": cards,
        "paged": paged,
        "matches": scene.turn.page.matches,
        "columns": [_column(scene, asked, key, label) for key, label in labels.items()],
    }
    event = Event(kind=Event.Kind.LIST, detail=asked | {"page": paged.number, "shown": ids})
    return Look("shop/everything.html", context, event)


def _listed(scene: Scene, search: str, only_matches: bool) -> Ints:
    products = scene.formatter.products
    rows = np.arange(len(products))
    if search:
        found = evidence.search(scene.formatter.snapshot, search, MOST_FOUND)
        rows = np.array([products.row(card.id) for card in found], dtype=int)
    return rows[scene.fit.meets[rows]] if only_matches else rows


def _first(scene: Scene, sort: str, rows: Ints, count: int) -> Ints:
    """The first rows in an order, with unknown values last. Only those are sorted."""
    if not count:
        return rows[:0]
    values = _values(scene, sort.removeprefix("-"))[rows].astype(float)
    keys = np.nan_to_num(-values if sort.startswith("-") else values, nan=np.inf)
    early = np.flatnonzero(keys <= np.partition(keys, count - 1)[count - 1])
    return rows[early[np.argsort(keys[early], kind="stable")[:count]]]


def _values(scene: Scene, key: str) -> Floats | Ints:
    if key == FIT:
        return scene.fit.scores + scene.fit.meets
    if key == NAME:
        return scene.formatter.alphabetical
    products = scene.formatter.products
    return products.opinions.stars if key == STARS else level(products, key, "value")


def _column(scene: Scene, asked: dict[str, str], key: str, label: str) -> dict[str, Any]:
    """A heading, which sorts its column with the best first, or else reverses it."""
    feature = scene.formatter.domain.features.get(key)
    best_first = key if key == NAME or (feature and feature.direction == "less") else f"-{key}"
    order, reverse = {key: ("ascending", f"-{key}"), f"-{key}": ("descending", key)}.get(
        asked["sort"], ("", best_first)
    )
    return {
        "label": label,
        "order": order,
        "sort": asked["sort"] if order else best_first,
        "query": urlencode(asked | {"sort": reverse}),
    }
