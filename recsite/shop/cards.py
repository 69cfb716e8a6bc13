"""A product beside the top candidate and in its reviewers' eyes.

Whatever a page shows of mined opinions passes through here, and is empty where they are hidden.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import capfirst

from critiquing.domain import PRICE
from critiquing.facets import level, remembered
from critiquing.preferences import Aspect
from critiquing.products import Products
from explain.titles import phrase
from explain.tradeoffs import differences
from explain.turns import Tradeoff
from explain.verdicts import complaints
from recsite.shop.display import Item
from recsite.shop.scene import Backdrop, Scene

LIKED, DISLIKED = 70, 45  # the percent of reviews in favour
NO_PRICE = mark_safe('<span class="unknown">No price</span>')


class Verdict(NamedTuple):
    """What reviewers think of one feature of one product."""

    key: str
    label: str
    known: bool  # whether there are enough of them to go by
    positive: int
    negative: int
    total: int
    percent: int
    usual: int  # the same percentage, over the catalog
    score: str
    tone: str


def verdicts(backdrop: Backdrop, item: Item, keys: Iterable[str]) -> dict[str, Verdict]:
    if not backdrop.shows_opinions:
        return {}
    shelf, found = backdrop.shelf, {}
    opinions, usual = shelf.products.opinions, _usual_percent(shelf.products)
    for key in keys:
        place = item.row, shelf.domain.column(key)
        positive, total = int(opinions.positive[place]), int(opinions.count[place])
        percent = round(100 * positive / max(total, 1))
        found[key] = Verdict(
            key=key,
            label=shelf.subjects[key],
            known=bool(opinions.known[place]),
            positive=positive,
            negative=total - positive,
            total=total,
            percent=percent,
            usual=usual[place[1]],
            score=f"{opinions.mean[place]:.1f}",
            tone="liked" if percent >= LIKED else "disliked" if percent <= DISLIKED else "mixed",
        )
    return found


def cards(
    scene: Scene, ids: Sequence[str], against: str | None = None
) -> dict[str, dict[str, Any]]:
    """All that a product's row or heading shows, with its differences from another product."""
    shelf, state = scene.shelf, scene.turn.state
    differing = differences(shelf.products, scene.settings, against, ids) if against else {}
    flagged = complaints(shelf.products, ids) if scene.shows_opinions else {}
    found = {}
    for product in ids:
        item = shelf.item(product)
        found[product] = {
            "item": item,
            "row": mark_safe(str(item.row)),
            "name": item.name,
            "byline": item.byline,
            "price": item.price or NO_PRICE,
            "picture": scene.picture(item),
            "saved": product in state.shortlist,
            "marks": marks(scene, item, against, differing[product]) if against else "",
            "complaints": [
                {
                    "key": each.feature,
                    "label": shelf.subjects[each.feature].lower(),
                    "count": each.count,
                    "percent": round(100 * each.share),
                    "usual": round(100 * each.usual_share),
                }
                for each in flagged.get(product, ())
            ],
        }
    return found


def marks(scene: Scene, item: Item, against: str, tradeoffs: Iterable[Tradeoff]) -> SafeString:
    """Differences in words. One in opinion is a link to its evidence."""
    shelf, found = scene.shelf, []
    for tradeoff in tradeoffs:
        key, tone = tradeoff.feature, "gain" if tradeoff.better else "loss"
        words = _words(shelf.products, key, tradeoff.on, tradeoff.better)
        if tradeoff.on == "opinion":
            address = f"{scene.here}product/{item.row}/evidence/{key}/"
            found.append(f'<a href="{address}" class="mark {tone}" data-sheet>{words}</a>')
            continue
        if key == PRICE:
            prices = level(shelf.products, PRICE, "value")
            gap = abs(float(prices[item.row] - prices[shelf.products.row(against)]))
            words += f" by {escape(shelf.format(PRICE, round(gap) if gap >= 5 else gap))}"
        found.append(f'<span class="mark {tone}">{words}</span>')
    # A page has a hundred of these, too many for a template's loop. Keys are plain identifiers.
    return mark_safe(" ".join(found))


@remembered(most=400)
def _words(products: Products, key: str, on: Aspect, better: bool) -> str:
    return escape(capfirst(phrase(products.domain, Tradeoff(feature=key, on=on, better=better))))


@remembered()
def _usual_percent(products: Products) -> list[int]:
    """For each feature, counting shared reviews once."""
    rows, opinions = np.unique(products.family), products.opinions
    shares = opinions.positive[rows].sum(axis=0) / np.maximum(opinions.count[rows].sum(axis=0), 1)
    return [round(100 * share) for share in shares.tolist()]
