"""The shortlist, side by side."""

from collections import defaultdict
from typing import Any
from urllib.parse import urlencode

from django.http import QueryDict

from critiquing.preferences import Aspect, Facet
from explain.tradeoffs import differences
from recsite.shop.cards import scored_cards, verdicts
from recsite.shop.looks import Look
from recsite.shop.models import Event, Step
from recsite.shop.scene import Scene
from recsite.shop.wishes import misses

FEWEST_COMPARED, MOST_COMPARED = 2, 4
MOST_LEFT_BEHIND = 12

Row = dict[str, Any]


def compare(scene: Scene, query: QueryDict) -> Look:
    formatter, saved = scene.formatter, scene.turn.state.shortlist
    # A short list is made up with the leading results, so that there is something to compare.
    leaders = [product for product in scene.turn.page.shown if product not in saved]
    offered = [*saved, *leaders][: max(len(saved), FEWEST_COMPARED)]
    by_row = {str(formatter.products.row(product)): product for product in offered}
    picks = [row for row in dict.fromkeys(query.getlist("p")) if row in by_row]
    ids = [by_row[row] for row in (picks or list(by_row))[:MOST_COMPARED]]
    asked: dict[str, Any] = {"p": picks, "differences": "only" if query.get("differences") else ""}
    columns = [
        card | {"misses": misses(scene, card["item"].id)} for card in scored_cards(scene, ids)
    ]
    context = {
        "tab": "compare",
        "page": f"compare/?{urlencode(asked, doseq=True)}",
        "picks": urlencode({"p": picks}, doseq=True),
        "only_differences": asked["differences"],
        "columns": columns,
        "sections": _sections(scene, ids, bool(asked["differences"])) if ids else [],
        "too_many": len(picks) > MOST_COMPARED,
        "to_pick": [
            (formatter.item(each), each in ids) for each in saved if len(saved) > MOST_COMPARED
        ],
        "left_behind": [formatter.item(product) for product in _left_behind(scene)],
    }
    event = Event(kind=Event.Kind.COMPARISON, detail=asked | {"shown": ids})
    return Look("shop/compare.html", context, event)


def _sections(scene: Scene, ids: list[str], only_differences: bool) -> list[tuple[str, list[Row]]]:
    formatter, items, leaders = (
        scene.formatter,
        list(map(scene.formatter.item, ids)),
        _leaders(scene, ids),
    )

    def row(label: str, key: str, on: Aspect, cells: list[Any]) -> Row:
        leads = [product in leaders.get((key, on), ()) for product in ids]
        return {"label": label, "on": on, "cells": list(zip(items, cells, leads, strict=True))}

    values, opinions = [], []
    for key in formatter.domain.features:
        texts = [item.values.get(key, "") for item in items]
        if len(set(texts)) > 1 if only_differences else any(texts):
            values.append(row(formatter.labels[key], key, "value", texts))
    heard = [verdicts(scene, item, formatter.domain.keys) for item in items]
    for key in heard[0]:
        cells = [each[key] for each in heard]
        if (key, "opinion") in leaders if only_differences else any(cell.known for cell in cells):
            opinions.append(row(formatter.subjects[key], key, "opinion", cells))
    return [("Specifications", values), ("What reviewers say", opinions)]


def _leaders(scene: Scene, ids: list[str]) -> dict[Facet, set[str]]:
    """Wherever the products differ, those that beat another and that none beats."""
    ahead, behind = defaultdict[Facet, set[str]](set), defaultdict[Facet, set[str]](set)
    for other in ids:
        for product, tradeoffs in differences(
            scene.formatter.products, scene.settings, other, ids
        ).items():
            for each in tradeoffs:
                (ahead if each.better else behind)[each.feature, each.on].add(product)
    return {facet: products - behind[facet] for facet, products in ahead.items()}


def _left_behind(scene: Scene) -> list[str]:
    """Products saved on pages that were since undone, or left in another tab."""
    steps = Step.objects.filter(visit=scene.visit, kind="shortlist").order_by("number")
    last_word = {each["product"]: each["on"] for each in steps.values_list("action", flat=True)}
    saved = scene.turn.state.shortlist
    return [each for each, on in last_word.items() if on and each not in saved][-MOST_LEFT_BEHIND:]
