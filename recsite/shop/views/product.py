"""Closer looks at one product."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from explain.options import options
from explain.tradeoffs import differences
from recsite.catalog import evidence as reviewers
from recsite.shop import wishes
from recsite.shop.cards import card, marks, verdicts
from recsite.shop.models import Event
from recsite.shop.reasons import reasons, standouts
from recsite.shop.results import misses, quick_critiques
from recsite.shop.scene import Scene, on_step

QUOTATIONS = 6
FIRST_REVIEWS = 3


@require_safe
@on_step
def product(request: HttpRequest, scene: Scene, row: int) -> HttpResponse:
    shelf, item, top = scene.shelf, scene.item_at(row), scene.turn.page.top
    scene.look(Event.Kind.PRODUCT, item)
    heard = verdicts(scene, item, shelf.domain.keys)
    features = [
        {
            "label": shelf.labels[key],
            "help": feature.help,
            "value": item.values.get(key, ""),
            "has_value": feature.direction is not None,
            "usual": _usual_value(scene, key),
            "verdict": heard.get(key),
        }
        for key, feature in shelf.domain.features.items()
        if key in heard or key in item.values or key in shelf.valued
    ]
    context = {
        "page": f"product/{row}/",
        "card": card(scene, item) | {"misses": misses(scene, item.id)},
        "is_top": top == item.id,
        "dismissed": item.id in scene.turn.state.dismissed,
        "features": features,
        "quick": quick_critiques(scene, item),
        "bullets": reviewers.bullets(shelf.loaded, item.id),
        "reviews": reviewers.reviews(shelf.loaded, item.id, per_page=FIRST_REVIEWS),
        "topics": [each for each in heard.values() if each.total],
    }
    if top is not None and top != item.id:
        differing = differences(shelf.products, scene.settings, top, [item.id])[item.id]
        context |= {"top": shelf.item(top), "marks": marks(scene, item, top, differing)}
    return scene.render(request, "shop/product.html", context)


@require_safe
@on_step
def reviews(request: HttpRequest, scene: Scene, row: int, feature: str = "") -> HttpResponse:
    item = scene.item_at(row)
    heard = verdicts(scene, item, scene.shelf.domain.keys)
    if feature and feature not in heard:
        raise Http404
    found = reviewers.reviews(
        scene.shelf.loaded, item.id, feature=feature, page=request.GET.get("page")
    )
    scene.look(Event.Kind.REVIEWS, item, feature, page=found.number)
    context = {
        "item": item,
        "reviews": found,
        "topic": heard.get(feature),
        "topics": [each for each in heard.values() if each.total],
    }
    return scene.render(request, "shop/reviews.html", context)


@require_safe
@on_step
def evidence(request: HttpRequest, scene: Scene, row: int, feature: str) -> HttpResponse:
    item = scene.item_at(row)
    heard = verdicts(scene, item, scene.shelf.domain.keys)
    if feature not in heard:
        raise Http404
    scene.look(Event.Kind.EVIDENCE, item, feature)
    quotations = reviewers.quotations(scene.shelf.loaded, item.id, [feature], QUOTATIONS)[feature]
    offered = options(scene.shelf.loaded.snapshot, scene.settings, scene.turn, item.id)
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
    return scene.render(request, "shop/evidence.html", context)


@require_safe
@on_step
def critique(request: HttpRequest, scene: Scene, row: int) -> HttpResponse:
    item = scene.item_at(row)
    scene.look(Event.Kind.CRITIQUE_PANEL, item)
    context = {
        "item": item,
        "quick": quick_critiques(scene, item),
        "features": wishes.critique_form(scene, item),
    }
    return scene.render(request, "shop/critique.html", context)


@require_safe
@on_step
def why(request: HttpRequest, scene: Scene, row: int) -> HttpResponse:
    item, fit = scene.item_at(row), scene.fit
    scene.look(Event.Kind.WHY, item)
    breakdown = fit.breakdown(item.id)
    heard = verdicts(scene, item, scene.shelf.domain.keys)
    found = reasons(scene.shelf, breakdown)
    rows = [(each, item.values.get(each.key), heard.get(each.key)) for each in found]
    ahead = fit.meets & (fit.scores > fit.scores[row])
    context = {
        "item": item,
        "is_top": item.id == scene.turn.page.top,
        "breakdown": breakdown,
        "reasons": rows,
        "card": standouts(found),
        "has_unknowns": not all(part.known for part in breakdown.parts),
        "place": int(ahead.sum()) + 1 if fit.meets[row] else None,
        "matches": scene.turn.page.matches,
        "misses": misses(scene, item.id),
    }
    return scene.render(request, "shop/why.html", context)


def _usual_value(scene: Scene, key: str) -> str:
    shelf = scene.shelf
    if key not in shelf.valued or shelf.domain.features[key].direction == "yes_no":
        return ""
    return shelf.format(key, shelf.quartiles[key][2])
