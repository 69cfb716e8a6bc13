"""What the page of a step holds: the results or, once a product is chosen, the closing page."""

import re
from typing import Any

from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import capfirst, get_text_list

from critiquing.cache import cached
from critiquing.domain import PRICE
from critiquing.products import Products
from explain.options import quick_options
from explain.titles import title_parts
from explain.tradeoffs import differences
from explain.turns import Category, Obstacle, Tradeoff
from explain.verdicts import outcome
from recsite.shop import visits, wishes
from recsite.shop.cards import card, marks, offers, verdicts
from recsite.shop.display import Item
from recsite.shop.forms import shared_fields
from recsite.shop.reasons import reasons, standouts
from recsite.shop.scene import Scene

UNFOLDED = 3
ROW_IDS = re.compile(r'("(?:name|save)-\d+)"')
MISSED = ' <span class="mark missed">Misses {}</span>'
VERDICTS_ON_TOP = 6
ASKED_FOR = 4  # a feature with a limit or a critique is shown as if it weighed at least this
UNSTATED = ' <span class="mark unknown">{} not stated</span>'


def page_of(scene: Scene) -> tuple[str, dict[str, Any]]:
    """The template of a scene's own page, and what it shows."""
    if scene.turn.state.chosen is not None:
        return "shop/chosen.html", _closing(scene, scene.turn.state.chosen)
    return "shop/results.html", _results(scene)


def spotlight(scene: Scene, item: Item) -> dict[str, Any]:
    """A product's specifications, and its reviews on what matters most to this shopper."""
    formatter, state, weights = scene.formatter, scene.turn.state, scene.turn.page.weights
    asked = {bound.feature for bound in (*state.preferences.limits, *state.bounds)}
    keys = sorted(
        formatter.domain.keys, key=lambda key: -max(weights[key], ASKED_FOR * (key in asked))
    )
    heard = [each for each in verdicts(scene, item, keys).values() if each.known]
    return {
        **card(scene, item),
        **standouts(reasons(formatter, scene.fit.breakdown(item.id))),
        "misses": wishes.misses(scene, item.id),
        "facts": [
            (formatter.labels[key], item.values.get(key, ""))
            for key in formatter.domain.keys
            if key != PRICE and (key in formatter.valued or key in item.values)
        ],
        "verdicts": heard[:VERDICTS_ON_TOP],
    }


def quick_critiques(scene: Scene, item: Item) -> list[dict[str, str]]:
    offered = quick_options(scene.formatter.snapshot, scene.settings, scene.turn, item.id)
    return [
        {
            "do": f"critique:{item.row}:{each.wish.feature}:{each.wish.move}",
            "label": capfirst(each.label),
            "leaves": f"{each.leaves:,}",
            "drops": wishes.describe_all(scene.formatter, each.drops),
        }
        for each in offered
    ]


def _results(scene: Scene) -> dict[str, Any]:
    formatter, page = scene.formatter, scene.turn.page
    chips = wishes.chips(scene)
    context = {
        "tab": "results",
        "matches": page.matches,
        "chips": chips,
        "weights": wishes.weights(scene),
        "inferred_from": wishes.inferred_from(scene),
        "dropped": wishes.describe_all(formatter, page.dropped),
        "obstacles": [_obstacle(obstacle, chips) for obstacle in page.obstacles],
        "share": _share_link(scene),
    }
    if page.top is None:
        return context
    rows = _rows(scene, page.top, page.shown[1:])

    placed: set[str] = set()

    def group(number: int, products: tuple[str, ...], unfolded: int) -> dict[str, Any]:
        # The published rule can put a product in several groups, and ids must stay unique.
        markup = [
            ROW_IDS.sub(rf'\1-{number}"', rows[product]) if product in placed else rows[product]
            for product in products
        ]
        placed.update(products)
        unfolded += len(products) == unfolded + 1  # a fold is no shorter than one row
        return {
            "number": str(number),
            "rows": mark_safe("".join(markup[:unfolded])),
            "folded": mark_safe("".join(markup[unfolded:])),
            "more": str(len(products) - unfolded),
        }

    top = formatter.item(page.top)
    return context | {
        "top": spotlight(scene, top),
        "eyebrow": _standing(scene),
        "quick": quick_critiques(scene, top) if page.matches else [],
        "categories": [
            _title(scene, category) | group(number, category.products, UNFOLDED)
            for number, category in enumerate(page.categories)
        ],
        "others": group(
            len(page.categories), page.others, UNFOLDED if page.categories else len(page.others)
        ),
    }


def _rows(scene: Scene, top: str, ids: tuple[str, ...]) -> dict[str, str]:
    """The markup of each alternative, with its differences from the top candidate."""
    formatter = scene.formatter
    differing = differences(formatter.products, scene.settings, top, ids)
    comparable = [
        key for key in formatter.valued if key != PRICE and key in formatter.item(top).values
    ]
    rows = {}
    for product, (before, after) in offers(scene, ids).items():
        item = formatter.item(product)
        said = marks(scene, item, top, differing[product])
        # Or a product that states little would seem to lose nothing.
        if unstated := tuple(key for key in comparable if key not in item.values):
            said += _unstated(formatter.products, unstated)
        if not scene.turn.page.matches:
            said += format_html(MISSED, ", ".join(wishes.misses(scene, product)))
        rows[product] = f"{before}{said}{after}"
    return rows


@cached(most=256)
def _unstated(products: Products, keys: tuple[str, ...]) -> SafeString:
    labels = [products.domain.features[key].label for key in keys]
    return format_html(UNSTATED, capfirst(get_text_list(labels, "and")))


def _standing(scene: Scene) -> str:
    """Why the top candidate is on top."""
    page, domain = scene.turn.page, scene.formatter.domain
    if page.top == scene.turn.state.anchor:
        return "Your starting point" if scene.step else "Top of this search"
    if page.matches > 1:
        return f"Your best match of {page.matches:,} {domain.name}"
    return "Your only match" if page.matches else "The closest"


def _title(scene: Scene, category: Category) -> dict[str, str]:
    """The stored sentence, and the same in a shopper's words."""
    gains, losses = title_parts(scene.formatter.domain, category.tradeoffs)
    return {
        "title": category.title,
        "gains": capfirst(get_text_list(gains, "and")),
        "losses": get_text_list(losses, "and"),
    }


def _obstacle(obstacle: Obstacle, chips: list[wishes.Chip]) -> dict[str, Any]:
    remedy, do = obstacle.remedy, "recall"
    if remedy.type == "relax":
        do = f"{'loosen' if remedy.keep_stated else 'relax'}:{remedy.feature}:{remedy.on}"
    # Relaxing a limit also drops what critiques have made of the same thing.
    dropped = [chip.text for chip in chips if chip.do in (do, do.replace("relax:", "loosen:", 1))]
    return {"do": do, "wishes": dropped, "frees": obstacle.frees}


def _share_link(scene: Scene) -> str:
    if scene.hosted or not scene.catalog.listed or not scene.step or not scene.turn.page.matches:
        return ""
    fields = shared_fields(scene.formatter, scene.settings, scene.turn)
    return f"{reverse('shop:shared', args=[scene.catalog.slug])}?{fields.urlencode()}"


def _closing(scene: Scene, chosen: str) -> dict[str, Any]:
    formatter, item = scene.formatter, scene.formatter.item(chosen)
    first_step = scene.visit.steps.order_by("number").first() if scene.visit else None
    first = visits.turn_of(first_step) if first_step else scene.turn
    result = outcome(formatter.snapshot, scene.settings, first, scene.turn)
    context = {"tab": "results", "card": spotlight(scene, item)}
    if result.against is None:
        return context
    rival = formatter.item(result.against)
    return context | {
        "rival": rival,
        "rival_was_first": result.against == first.page.top,
        "ledger": [
            (heading, [_change(scene, item, rival, each) for each in tradeoffs])
            for heading, tradeoffs in (("gained", result.gained), ("gave up", result.given_up))
        ],
    }


def _change(scene: Scene, item: Item, rival: Item, tradeoff: Tradeoff) -> tuple[str, ...]:
    """A difference in words, and the figures of the two products."""
    key = tradeoff.feature
    figures = (
        each.values[key]
        if tradeoff.on == "value"
        else f"{verdicts(scene, each, [key])[key].percent}% like it"
        for each in (item, rival)
    )
    return marks(scene, item, rival.id, [tradeoff]), *figures
