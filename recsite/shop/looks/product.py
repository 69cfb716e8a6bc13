"""Closer looks at one product."""

from django.http import Http404, QueryDict

from explain.options import options
from explain.tradeoffs import differences
from recsite.catalog import evidence as reviewers
from recsite.shop import panels, wishes
from recsite.shop.cards import card, marks, verdicts
from recsite.shop.looks import Look
from recsite.shop.models import Event
from recsite.shop.reasons import reasons, standouts
from recsite.shop.results import quick_critiques
from recsite.shop.scene import Scene

QUOTATIONS = 6
FIRST_REVIEWS = 3


def product(scene: Scene, query: QueryDict, row: int) -> Look:
    formatter, item, top = scene.formatter, scene.item_at(row), scene.turn.page.top
    heard = verdicts(scene, item, formatter.domain.keys)
    features = [
        {
            "label": formatter.labels[key],
            "help": feature.help,
            "value": item.values.get(key, ""),
            "has_value": feature.direction is not None,
            "usual": _usual_value(scene, key),
            "verdict": heard.get(key),
        }
        for key, feature in formatter.domain.features.items()
        if key in heard or key in item.values or key in formatter.valued
    ]
    context = {
        "page": f"product/{row}/",
        "card": card(scene, item) | {"misses": wishes.misses(scene, item.id)},
        "is_top": top == item.id,
        "dismissed": item.id in scene.turn.state.dismissed,
        "features": features,
        "quick": quick_critiques(scene, item),
        "bullets": reviewers.bullets(formatter.snapshot, item.id),
        "reviews": reviewers.reviews(formatter.snapshot, item.id, per_page=FIRST_REVIEWS),
        "topics": [each for each in heard.values() if each.total],
    }
    if top is not None and top != item.id:
        differing = differences(formatter.products, scene.settings, top, [item.id])[item.id]
        context |= {"top": formatter.item(top), "marks": marks(scene, item, top, differing)}
    return Look("shop/product.html", context, Event(kind=Event.Kind.PRODUCT, product=item.id))


def reviews(scene: Scene, query: QueryDict, row: int, feature: str = "") -> Look:
    item = scene.item_at(row)
    heard = verdicts(scene, item, scene.formatter.domain.keys)
    if feature and feature not in heard:
        raise Http404
    found = reviewers.reviews(
        scene.formatter.snapshot, item.id, feature=feature, page=query.get("page")
    )
    context = {
        "item": item,
        "reviews": found,
        "topic": heard.get(feature),
        "topics": [each for each in heard.values() if each.total],
    }
    event = Event(kind=Event.Kind.REVIEWS, product=item.id, feature=feature)
    event.detail = {"page": found.number}
    return Look("shop/reviews.html", context, event)


def evidence(scene: Scene, query: QueryDict, row: int, feature: str) -> Look:
    item = scene.item_at(row)
    heard = verdicts(scene, item, scene.formatter.domain.keys)
    if feature not in heard:
        raise Http404
    quotations = reviewers.quotations(scene.formatter.snapshot, item.id, [feature], QUOTATIONS)[
        feature
    ]
    offered = options(scene.formatter.snapshot, scene.settings, scene.turn, item.id)
    better = (
        each
        for each in offered
        if (each.wish.feature, each.wish.move) == (feature, "improve_opinion")
    )
    flagged = card(scene, item)["complaints"]
    context = {
        "item": item,
        "topic": heard[feature],
        "topics": [each for each in heard.values() if each.total],
        "complaint": next((each for each in flagged if each["key"] == feature), None),
        "sides": [
            ("gain", "In favour", [each for each in quotations if each.positive]),
            ("loss", "Against", [each for each in quotations if not each.positive]),
        ],
        "better": next((each for each in better if each.leaves), None),
    }
    event = Event(kind=Event.Kind.EVIDENCE, product=item.id, feature=feature)
    return Look("shop/evidence.html", context, event)


def critique(scene: Scene, query: QueryDict, row: int) -> Look:
    item = scene.item_at(row)
    context = {
        "item": item,
        "quick": quick_critiques(scene, item),
        "features": panels.critique_form(scene, item),
    }
    return Look(
        "shop/critique.html", context, Event(kind=Event.Kind.CRITIQUE_PANEL, product=item.id)
    )


def why(scene: Scene, query: QueryDict, row: int) -> Look:
    item, fit = scene.item_at(row), scene.fit
    breakdown = fit.breakdown(item.id)
    heard = verdicts(scene, item, scene.formatter.domain.keys)
    found = reasons(scene.formatter, breakdown)
    rows = [(each, item.values.get(each.key), heard.get(each.key)) for each in found]
    ahead = fit.meets & (fit.scores > fit.scores[row])
    context = {
        "item": item,
        "is_top": item.id == scene.turn.page.top,
        "anchored": item.id == scene.turn.state.anchor,
        "breakdown": breakdown,
        "reasons": rows,
        "card": standouts(found),
        "has_unknowns": not all(part.known for part in breakdown.parts),
        "place": int(ahead.sum()) + 1 if fit.meets[row] else None,
        "matches": scene.turn.page.matches,
        "misses": wishes.misses(scene, item.id),
    }
    return Look("shop/why.html", context, Event(kind=Event.Kind.WHY, product=item.id))


def _usual_value(scene: Scene, key: str) -> str:
    formatter = scene.formatter
    if key not in formatter.valued or formatter.domain.features[key].direction == "yes_no":
        return ""
    return formatter.format(key, formatter.quartiles[key][2])
