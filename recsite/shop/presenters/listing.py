"""The list of every product, to search, filter and sort."""

from urllib.parse import urlencode

import numpy as np
from django.core.paginator import Paginator
from django.http import QueryDict

from critiquing.facets import level
from critiquing.types import Bools, Floats, Ints
from recsite.shop.context import StepContext
from recsite.shop.forms.fields import search_text
from recsite.shop.models import Event, Visit
from recsite.shop.presenters import Presentation
from recsite.shop.presenters.parts.filters import Filters
from recsite.shop.presenters.parts.offers import ranked_offers

PER_PAGE = 24
# No feature's key begins with @, and a sort that begins with a minus is descending.
NAME, FIT, STARS, REVIEWS = "@name", "@fit", "@stars", "@reviews"


def everything(at: StepContext, query: QueryDict) -> Presentation:
    at.require(at.settings.critiques or not at.settings.ranks)
    formatter, sorts = at.formatter, _sorts(at)
    search, sort = search_text(query), query.get("sort", "")
    sort = sort if sort in sorts else next(iter(sorts))
    only_matches = bool(query.get("only")) and at.settings.ranks
    filters = Filters(formatter, query, _listed(at, search, only_matches))
    asked = {"q": search, "only": "matches" * only_matches, "sort": sort} | filters.fields
    rows: Ints = np.flatnonzero(filters.passing)
    paged = Paginator(range(len(rows)), PER_PAGE).get_page(query.get("page"))
    rows = _first(at, sort, rows, paged.end_index())[paged.start_index() - 1 :]
    ids = [formatter.products.ids[row] for row in rows.tolist()]
    values = {
        "tab": "all",
        "page": f"all/?{urlencode(asked | {'page': paged.number}, doseq=True)}",
        "asked": asked,
        "query": urlencode(asked, doseq=True),
        "offers": ranked_offers(at, ids),
        "paged": paged,
        "matches": at.turn.page.matches,
        "sorts": sorts,
        "not_found": formatter.names.not_found(search),
        "filters": list(filters.groups()),
        "in_force": filters.in_force(),
    }
    event = Event(kind="list", detail=asked | {"page": paged.number, "shown": ids})
    return Presentation("shop/everything.html", values, event)


def last_query(visit: Visit) -> str:
    """The search, filters, order and page of the list as it was last seen."""
    looks = visit.events.filter(kind=Event.Kind.LIST).order_by("number")
    detail = looks.values_list("detail", flat=True).last() or {}
    return urlencode({name: each for name, each in detail.items() if name != "shown"}, doseq=True)


def _sorts(at: StepContext) -> dict[str, str]:
    """Each order in words, the usual one first."""
    sorts = {f"-{FIT}": "Best fit for you"} if at.settings.ranks else {}
    sorts |= {f"-{REVIEWS}": "Most reviews", f"-{STARS}": "Most stars"}
    for key in at.formatter.valued:
        if at.formatter.domain.features[key].direction != "yes_no":
            label = at.formatter.labels[key]
            sorts |= {key: f"{label}: low to high", f"-{key}": f"{label}: high to low"}
    return sorts | {NAME: "Name"}


def _listed(at: StepContext, search: str, only_matches: bool) -> Bools:
    listed = np.full(len(at.formatter.products), not search)
    listed[at.formatter.names.find(search, len(listed))] = True
    return listed & at.ranking.meets if only_matches else listed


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
    counted: dict[str, Floats | Ints] = {
        STARS: products.opinions.stars,
        REVIEWS: products.opinions.reviews,
    }
    return counted[key] if key in counted else level(products, key, "value")
