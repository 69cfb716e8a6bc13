"""The pages on which a shopper states what they want: the start page, and the panel."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.http import QueryDict
from django.utils.text import capfirst

from critiquing.domain import PRICE
from explain.needs.topics import is_topic
from explain.needs.uses import examples
from recsite.shop.context import ShopContext, StepContext
from recsite.shop.forms.fields import FieldError, search_text
from recsite.shop.forms.preferences import CHOOSABLE, ENDS, fields_of, setting_choices
from recsite.shop.models import Event
from recsite.shop.presenters import Presentation
from recsite.shop.presenters.parts.filters import round_figures
from recsite.shop.presenters.parts.wishes import WEIGHT_WORDS, chips, inferred_from

FIRST_CHOICES = 24  # the rarer values of a choice are folded away
MOST_FOUND = 8
MOSTLY_STATED = 0.6  # below this share, a limit comes with a warning


def start(shop: ShopContext, given: QueryDict, error: FieldError | None = None) -> Presentation:
    """The start page, with whatever was filled in before a search or a mistake."""
    if not shop.settings.ranks:
        return Presentation("shop/doorway.html", {}, Event(kind="preferences"))
    formatter, features = shop.formatter, shop.formatter.domain.features
    prices, search = formatter.quartiles.get(PRICE, []), search_text(given)
    budgets = round_figures(formatter, PRICE) if prices else []
    found = [formatter.products.ids[row] for row in formatter.names.find(search, MOST_FOUND)]
    values = {
        "error": error,
        "text": given.get("text", ""),
        "examples": shop.takes_words and examples(formatter.snapshot),
        "has_form": shop.settings.critiques or not shop.takes_words,
        "sign": formatter.sign,
        "budget": given.get(f"max.{PRICE}", ""),
        "price_range": [formatter.format(PRICE, price) for price in prices[::4]],
        "budgets": [
            (f"{price:f}".rstrip("0").rstrip("."), formatter.format(PRICE, price))
            for price in budgets
        ],
        "musts": _folded(
            [
                (key, capfirst(features[key].more or features[key].label), f"has.{key}" in given)
                for key in formatter.valued
                if features[key].direction == "yes_no"
            ]
        ),
        "choices": [
            _choice_fields(shop, key, "only", given)
            for key, names in formatter.choices.items()
            if key != "brand" and len(names) > 1
        ],
        "priorities": _folded(
            [
                (key, formatter.labels[key], features[key].help, f"weight.{key}" in given)
                for key in shop.weighed
            ]
        ),
        "kinds": list(_kinds(shop)),
        "search": search,
        "not_found": formatter.names.not_found(search),
        "found": [
            {"card": formatter.card(each), "picture": shop.picture_of(each)} for each in found
        ],
        "methods": [
            (
                name,
                label,
                setting_choices(name),
                given.get(name) or str(getattr(shop.settings, name)),
            )
            for name, label in CHOOSABLE.items()
            if shop.visit is None
        ],
    }
    event = Event(kind="list", detail={"q": search}) if search else Event(kind="preferences")
    return Presentation("shop/start.html", values, event)


def _folded(boxes: list[tuple[Any, ...]]) -> dict[str, list[tuple[Any, ...]]]:
    """The first boxes and any whose last item says that it is ticked, and then the rest."""
    rest = [box for box in boxes[FIRST_CHOICES:] if not box[-1]]
    return {"first": [box for box in boxes if box not in rest], "rest": rest}


def preferences(at: StepContext, query: QueryDict, error: FieldError | None = None) -> Presentation:
    """Every weight and limit as it stands or, after a mistake, as it was sent."""
    at.require(at.settings.critiques)
    formatter, state = at.formatter, at.turn.state
    given = query if error else fields_of(state.preferences)
    prefixes = tuple(f"{prefix}." for ends in ENDS.values() for prefix in ends)
    ends = {name: text for name, text in given.dict().items() if name.startswith(prefixes)}
    values = {
        "error": error,
        "features": [_feature_fields(at, key, given, ends) for key in at.weighed],
        "kept": ends,  # what has no field of its own
        "choices": [
            [_choice_fields(at, key, prefix, given) for prefix in ("only", "never")]
            for key, names in formatter.choices.items()
            if names
        ],
        "kinds": [(str(index), capfirst(kind.name)) for index, kind in enumerate(at.kinds)],
        "kind": given.get("kind"),
        "inferred_from": inferred_from(at),
        "bounds": [chip for chip in chips(at) if not chip.stated],
        "dismissed": [formatter.card(product) for product in state.dismissed],
    }
    return Presentation("shop/preferences.html", values, Event(kind="preferences"))


def _feature_fields(
    at: StepContext, key: str, given: QueryDict, ends: dict[str, Any]
) -> dict[str, Any]:
    formatter, feature = at.formatter, at.formatter.domain.features[key]
    weight, stated = given.get(f"weight.{key}"), at.turn.state.preferences.weights.get(key, 1)
    fields: dict[str, Any] = {
        "key": key,
        "label": formatter.labels[key],
        "names": [f"{prefix}.{key}" for prefix in ("weight", *ENDS["value"])],
        "inferred": "" if weight else f"{at.turn.page.weights[key]:.1f}",
        "is_topic": is_topic(key),
        "in_words": WEIGHT_WORDS[round(at.turn.page.weights[key])],
        "scale": [
            (f"{each:.3g}", WEIGHT_WORDS[round(each)], f"{each:.3g}" == weight)
            for each in sorted({*WEIGHT_WORDS, stated})
        ],
    }
    if not formatter.stating[key]:
        return fields
    if formatter.stating[key] < len(formatter.products) * MOSTLY_STATED:
        fields["stating"] = formatter.stating[key]
    low = ends.pop(f"min.{key}", "")
    if key in formatter.tiers:
        tiers = {f"{tier:.12g}": name for tier, name in formatter.tiers[key].items()}
        tiers |= {low: tiers.get(low, low)} if low else {}
        return fields | {"limit": "tier", "low": low, "tiers": tiers}
    high = ends.pop(f"max.{key}", "")
    if feature.direction == "yes_no":
        has = given.get(f"has.{key}", "yes" if low == "1" else "no" if high == "0" else "")
        return fields | {"limit": "yes_no", "has": has}
    unit = formatter.sign if key == PRICE else feature.unit
    return fields | {"limit": "range", "low": low, "high": high, "unit": unit}


def _choice_fields(shop: ShopContext, key: str, prefix: str, given: QueryDict) -> dict[str, Any]:
    counts, name = shop.formatter.choices[key], f"{prefix}.{key}"
    ticked = set(given.getlist(name))
    first = {*dict(counts.most_common(FIRST_CHOICES)), *ticked}
    boxes = [(each, str(counts[each]), each in ticked) for each in sorted(counts, key=str.casefold)]
    return {
        "key": key,
        "name": name,
        "label": shop.formatter.labels[key],
        "any": bool(ticked),
        "first": [box for box in boxes if box[0] in first],
        "rest": [box for box in boxes if box[0] not in first],
    }


def _kinds(shop: ShopContext) -> Iterator[tuple[str, str]]:
    """Each kind's name, and what it cares about more than the other kinds do."""
    domain = shop.formatter.domain
    for kind in shop.kinds:
        edge = kind.weights - np.mean([each.weights for each in shop.kinds], axis=0)
        columns = [column for column in np.argsort(-edge)[:2] if edge[column] > 0]
        yield capfirst(kind.name), shop.formatter.listed(domain.keys[each] for each in columns)
