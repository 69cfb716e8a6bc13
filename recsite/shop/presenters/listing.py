"""The sortable, paged list of every product."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.core.paginator import Paginator
from django.http import QueryDict

from critiquing.facets import level
from critiquing.types import Floats, Ints
from recsite.shop.context import StepContext
from recsite.shop.forms.fields import search_text
from recsite.shop.models import Event
from recsite.shop.presenters import Presentation
from recsite.shop.presenters.offers import ranked_offers

PER_PAGE = 20
MOST_FOUND = 500
# No feature's key begins with @, and a sort that begins with a minus is descending.
NAME, FIT, STARS = "@name", "@fit", "@stars"


def everything(at: StepContext, query: QueryDict) -> Presentation:
    formatter = at.formatter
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
    rows = _listed(at, asked["q"], bool(asked["only"]))
    paged = Paginator(range(len(rows)), PER_PAGE).get_page(query.get("page"))
    rows = _first(at, asked["sort"], rows, paged.end_index())[paged.start_index() - 1 :]
    ids = [formatter.products.ids[row] for row in rows]
    offers = [
        (each, [(formatter.labels[key], each.card.values.get(key)) for key in formatter.valued])
        for each in ranked_offers(at, ids)
    ]
    values = {
        "tab": "all",
        "page": f"all/?{urlencode(asked | {'page': paged.number})}",
        "asked": asked,
        "query": urlencode(asked),
        "offers": offers,
        "paged": paged,
        "matches": at.turn.page.matches,
        "columns": [_column(at, asked, key, label) for key, label in labels.items()],
    }
    event = Event(kind="list", detail=asked | {"page": paged.number, "shown": ids})
    return Presentation("shop/everything.html", values, event)


def _listed(at: StepContext, search: str, only_matches: bool) -> Ints:
    rows = np.arange(len(at.formatter.products))
    if search:
        rows = np.array(at.formatter.names.find(search, MOST_FOUND), dtype=int)
    return rows[at.ranking.meets[rows]] if only_matches else rows


def _first(at: StepContext, sort: str, rows: Ints, count: int) -> Ints:
    """The first rows in an order, with unknown values last. Only those are sorted."""
    if not count:
        return rows[:0]
    values = _values(at, sort.removeprefix("-"))[rows].astype(float)
    keys = np.nan_to_num(-values if sort.startswith("-") else values, nan=np.inf)
    early = np.flatnonzero(keys <= np.partition(keys, count - 1)[count - 1])
    return rows[early[np.argsort(keys[early], kind="stable")[:count]]]


def _values(at: StepContext, key: str) -> Floats | Ints:
    if key == FIT:
        return at.ranking.scores + at.ranking.meets
    if key == NAME:
        return at.formatter.alphabetical
    products = at.formatter.products
    return products.opinions.stars if key == STARS else level(products, key, "value")


def _column(at: StepContext, asked: dict[str, str], key: str, label: str) -> dict[str, Any]:
    """A heading, which sorts its column with the best first, or else reverses it."""
    feature = at.formatter.domain.features.get(key)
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
