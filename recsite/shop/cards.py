"""A product beside the top candidate and in its reviewers' eyes.

Whatever a page shows of mined opinions passes through here, and is empty where they are hidden.
"""

from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import capfirst

from critiquing.cache import cached
from critiquing.domain import PRICE
from critiquing.products import Products
from explain.fit import POINTS
from explain.titles import phrase
from explain.tradeoffs import all_tradeoffs
from explain.turns import Tradeoff
from explain.verdicts import complaints
from recsite.shop.display import KEPT_ITEMS, Item
from recsite.shop.scene import Backdrop, Scene

LIKED, DISLIKED = 70, 45  # the percent of reviews in favour
BUTTON = '<button name="do" id="save-{0}" aria-describedby="name-{0}"'
SAVE = BUTTON + ' value="save:{0}" class="quiet save">Save</button>'
UNSAVE = BUTTON + ' value="unsave:{0}" class="quiet save on">Saved</button>'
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
    formatter, found = backdrop.formatter, {}
    opinions, usual = formatter.products.opinions, _usual_percent(formatter.products)
    for key in keys:
        place = item.row, formatter.domain.column(key)
        positive, total = int(opinions.positive[place]), int(opinions.count[place])
        percent = round(100 * positive / max(total, 1))
        found[key] = Verdict(
            key=key,
            label=formatter.subjects[key],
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
    backdrop: Backdrop, ids: Sequence[str], saved: Container[str] = ()
) -> list[dict[str, Any]]:
    """What a page shows of each product, whatever else is on it."""
    formatter = backdrop.formatter
    flagged = complaints(formatter.products, ids) if backdrop.shows_opinions else {}
    return [
        {
            "item": item,
            "row": mark_safe(str(item.row)),
            "name": item.name,
            "price": item.price or NO_PRICE,
            "picture": backdrop.picture(item),
            "saved": item.id in saved,
            "save": mark_safe((UNSAVE if item.id in saved else SAVE).format(item.row)),
            "complaints": [
                {
                    "key": each.feature,
                    "label": formatter.subjects[each.feature].lower(),
                    "percent": round(100 * each.share),
                    "usual": round(100 * each.usual_share),
                }
                for each in flagged.get(item.id, ())
            ],
        }
        for item in map(formatter.item, ids)
    ]


def card(scene: Scene, item: Item) -> dict[str, Any]:
    return cards(scene, [item.id], scene.turn.state.shortlist)[0]


def scored_cards(scene: Scene, ids: Sequence[str]) -> list[dict[str, Any]]:
    """Cards with each product's fit, out of 100, and whether it meets every wish."""
    found = cards(scene, ids, scene.turn.state.shortlist)
    for each in found:
        row = each["item"].row
        each |= {"fit": f"{POINTS * scene.fit.scores[row]:.0f}", "meets": scene.fit.meets[row]}
    return found


def offers(scene: Scene, ids: Sequence[str]) -> dict[str, list[str]]:
    """Each product's row of the results, as the markup before and after its differences.

    Rows are most of a page, so they are kept. Their links are relative to the step's address.
    """
    kept, saved = _kept_offers(scene.formatter.products), scene.turn.state.shortlist
    keys = {
        each: (each, each in saved, scene.remote_pictures, scene.shows_opinions) for each in ids
    }
    found = {product: kept.get(key) or [] for product, key in keys.items()}
    if missing := [product for product in ids if not found[product]]:
        if len(kept) > KEPT_ITEMS:
            kept.clear()
        markup = render_to_string("shop/parts/offers.html", {"cards": cards(scene, missing, saved)})
        for product, row in zip(missing, markup.split("</li>"), strict=False):
            halves = f"{row}</li>".split("<!--differences-->")
            found[product] = kept[keys[product]] = [mark_safe(half) for half in halves]
    return found


@cached()
def _kept_offers(products: Products) -> dict[tuple[str, bool, bool, bool], list[str]]:
    return {}


def marks(scene: Scene, item: Item, against: str, tradeoffs: Iterable[Tradeoff]) -> SafeString:
    """Differences in words. One in opinion is a link to its evidence."""
    formatter, phrases, found = scene.formatter, _words(scene.formatter.products), []
    for tradeoff in tradeoffs:
        key, tone = tradeoff.feature, "gain" if tradeoff.better else "loss"
        words = phrases[key, tradeoff.on, tradeoff.better]
        if tradeoff.on == "opinion":
            address = f"{scene.here}product/{item.row}/evidence/{key}/"
            found.append(f'<a href="{address}" class="mark {tone}" data-sheet>{words}</a>')
            continue
        if key == PRICE:
            prices = formatter.products.values[:, formatter.domain.column(PRICE)]
            gap = abs(float(prices[item.row] - prices[formatter.products.row(against)]))
            words += f" by {escape(formatter.format(PRICE, round(gap) if gap >= 5 else gap))}"
        found.append(f'<span class="mark {tone}">{words}</span>')
    # A page has a hundred of these, too many for a template's loop. Keys are plain identifiers.
    return mark_safe(" ".join(found))


@cached()
def _words(products: Products) -> dict[tuple[str, str, bool], str]:
    return {
        (each.feature, each.on, each.better): escape(capfirst(phrase(products.domain, each)))
        for each in all_tradeoffs(products)
    }


@cached()
def _usual_percent(products: Products) -> list[int]:
    """For each feature, counting shared reviews once."""
    rows, opinions = np.unique(products.family), products.opinions
    shares = opinions.positive[rows].sum(axis=0) / np.maximum(opinions.count[rows].sum(axis=0), 1)
    return [round(100 * share) for share in shares.tolist()]
