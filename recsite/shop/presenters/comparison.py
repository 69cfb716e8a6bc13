"""The shortlist, side by side."""

from collections import defaultdict
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
from django.http import QueryDict

from critiquing.preferences import Aspect, Facet
from explain.categories.tradeoffs import differences
from recsite.catalog.storage import snapshots
from recsite.shop.context import StepContext
from recsite.shop.formatting import Card
from recsite.shop.models import Event
from recsite.shop.presenters import Presentation
from recsite.shop.presenters.parts.offers import ranked_offers
from recsite.shop.presenters.parts.opinions import opinions_of

FEWEST_COMPARED, MOST_COMPARED = 2, 4


class Line(NamedTuple):
    """One value or opinion, across the products."""

    label: str
    on: Aspect
    cells: list[tuple[Card, Any, bool]]  # with whether it is the best


def compare(at: StepContext, query: QueryDict) -> Presentation:
    formatter, saved = at.formatter, at.shortlist
    picks, ids = compared(at, query)
    asked: dict[str, Any] = {"p": picks, "differences": "only" if query.get("differences") else ""}
    values = {
        "tab": "compare",
        "page": f"compare/?{urlencode(asked, doseq=True)}",
        "picks": urlencode({"p": picks}, doseq=True),
        "picked": picks,
        "only_differences": asked["differences"],
        "offers": ranked_offers(at, ids),
        "sections": _sections(at, ids, bool(asked["differences"])) if ids else [],
        "too_many": len(picks) > MOST_COMPARED,
        "to_pick": [
            (formatter.card(each), each in ids) for each in saved if len(saved) > MOST_COMPARED
        ],
    }
    event = Event(kind="comparison", detail=asked | {"shown": ids})
    return Presentation("shop/compare.html", values, event)


def compared(at: StepContext, query: QueryDict) -> tuple[list[str], list[str]]:
    """The rows that the address picks, and the products that are compared."""
    products, page = at.formatter.products, at.turn.page
    # A short list is made up with the leading results, so that there is something to compare.
    usual = list(dict.fromkeys([*at.shortlist, *page.shown]))
    offered = filter(None, [*usual, at.turn.state.reference.product])
    by_row = {str(products.row(product)): product for product in offered}
    picks = [row for row in dict.fromkeys(query.getlist("p")) if row in by_row]
    ids = [by_row[row] for row in picks] or usual[: max(len(at.shortlist), FEWEST_COMPARED)]
    return picks, ids[:MOST_COMPARED]


def _sections(
    at: StepContext, ids: list[str], only_differences: bool
) -> list[tuple[str, list[Line]]]:
    formatter, leaders = at.formatter, _leaders(at, ids)
    cards = list(map(formatter.card, ids))

    def line(label: str, key: str, on: Aspect, cells: list[Any]) -> Line:
        leads = [at.settings.ranks and product in leaders.get((key, on), ()) for product in ids]
        if on == "opinion":  # a firmer opinion can beat a third product where a higher one cannot
            highest = max((cell.score for cell in cells if cell.known), default="")
            leads = [led and cell.score == highest for led, cell in zip(leads, cells, strict=True)]
        return Line(label, on, list(zip(cards, cells, leads, strict=True)))

    values, opinions = [], []
    for key in formatter.domain.features:
        texts = [card.values.get(key, "") for card in cards]
        if len(set(texts)) > 1 if only_differences else any(texts):
            values.append(line(formatter.labels[key], key, "value", texts))
    heard = [opinions_of(at, card, formatter.domain.keys) for card in cards]
    for key in heard[0]:
        cells = [each[key] for each in heard]
        if (key, "opinion") in leaders if only_differences else any(cell.known for cell in cells):
            opinions.append(line(formatter.subjects[key], key, "opinion", cells))
    listings, others = snapshots.specifications(formatter.snapshot, ids), []
    for label in dict.fromkeys(label for each in ids for label in listings[each]):
        texts = [listings[each].get(label, "") for each in ids]
        if len(set(texts)) > 1 or not only_differences:
            others.append(line(label, "", "value", texts))
    return [
        ("Specifications", values),
        ("What reviewers say", opinions),
        ("More from the listings", others),
    ]


def _leaders(at: StepContext, ids: list[str]) -> dict[Facet, set[str]]:
    """Wherever the products differ, those that beat another and that none beats."""
    products = at.formatter.products
    rows = np.array([products.row(product) for product in ids])
    ahead, behind = defaultdict[Facet, set[str]](set), defaultdict[Facet, set[str]](set)
    for other in rows:
        found = differences(products, other, rows, at.settings.shows_opinions)
        for product, tradeoffs in zip(ids, found, strict=True):
            for key, on, better in tradeoffs:
                (ahead if better else behind)[key, on].add(product)
    return {facet: products - behind[facet] for facet, products in ahead.items()}
