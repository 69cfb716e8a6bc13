"""The forms in which a shopper says what they want."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from django.http import QueryDict
from django.utils.text import capfirst, get_text_list

from critiquing.domain import PRICE
from explain.options import options
from recsite.shop.display import Formatter, Item
from recsite.shop.forms import ENDS
from recsite.shop.looks import Look
from recsite.shop.models import Event
from recsite.shop.scene import Backdrop, Scene
from recsite.shop.wishes import chips, describe_all, inferred_from

MOST_CHOICES = 40
MOST_HIDDEN = 20
MOSTLY_STATED = 0.6  # below this share, a limit comes with a warning
WEIGHT_WORDS = {1: "Hardly matters", 2: "A little", 3: "Somewhat", 4: "A lot", 5: "Most of all"}


def start_form(backdrop: Backdrop) -> dict[str, Any]:
    """A budget, the things that a product must have, what matters, and kinds of buyer."""
    formatter = backdrop.formatter
    features = formatter.domain.features
    prices = formatter.quartiles.get(PRICE, [])
    budgets = dict.fromkeys(_rounded(price) for price in prices[1:-1] if price > 0)
    return {
        "sign": formatter.sign,
        "price_range": [formatter.format(PRICE, price) for price in prices[::4]],
        "budgets": [
            (f"{price:f}".rstrip("0").rstrip("."), formatter.format(PRICE, price))
            for price in budgets
        ],
        "musts": [
            (key, capfirst(features[key].more or features[key].label))
            for key in formatter.valued
            if features[key].direction == "yes_no"
        ],
        "priorities": [
            (key, formatter.labels[key], features[key].help) for key in backdrop.weighed
        ],
        "kinds": list(_kinds(backdrop)),
    }


def preferences(scene: Scene, query: QueryDict) -> Look:
    """Every weight and limit as it stands."""
    formatter, stated = scene.formatter, scene.turn.state.preferences
    ends = {
        f"{prefix}.{limit.feature}": f"{end:.12g}"
        for limit in stated.limits
        for prefix, end in zip(ENDS[limit.on], (limit.low, limit.high), strict=True)
        if end is not None
    }
    context = {
        "features": [_feature_fields(scene, key, ends) for key in scene.weighed],
        "kept": ends,  # what has no field of its own
        "choices": [
            _choice_fields(scene, key) for key, names in formatter.choices.items() if names
        ],
        "kinds": [capfirst(kind.name) for kind in scene.kinds],
        "kind": stated.kind,
        "inferred_from": inferred_from(scene),
        "bounds": [chip for chip in chips(scene) if not chip.stated],
        "dismissed": [
            formatter.item(product) for product in scene.turn.state.dismissed[-MOST_HIDDEN:]
        ],
    }
    return Look("shop/preferences.html", context, Event(kind=Event.Kind.PREFERENCES))


def critique_form(scene: Scene, item: Item) -> list[dict[str, Any]]:
    """For each feature, what can be asked of it and how many products that leaves."""
    formatter = scene.formatter
    rows: dict[str, dict[str, Any]] = {}
    for option in options(formatter.snapshot, scene.settings, scene.turn, item.id):
        key = option.wish.feature
        if key in scene.weighed:
            row = rows.setdefault(key, _critique_row(formatter, item, key))
            drops = describe_all(formatter, option.drops)
            move = option.wish.move
            label = "Better reviews" if move == "improve_opinion" else capfirst(option.label)
            row["options"].append((move, label, option.leaves, drops))
    return list(rows.values())


def _critique_row(formatter: Formatter, item: Item, key: str) -> dict[str, Any]:
    feature = formatter.domain.features[key]
    by_amount = key in item.values and feature.direction != "yes_no" and key not in formatter.tiers
    return {
        "key": key,
        "label": formatter.labels[key],
        "value": item.values.get(key, "Not stated" if feature.direction else ""),
        "by_amount": by_amount,
        "unit": formatter.sign if key == PRICE else feature.unit,
        "options": [],
    }


def _feature_fields(scene: Scene, key: str, ends: dict[str, str]) -> dict[str, Any]:
    formatter, feature = scene.formatter, scene.formatter.domain.features[key]
    weight = scene.turn.state.preferences.weights.get(key)
    scale = sorted({*WEIGHT_WORDS, weight or 1})
    fields: dict[str, Any] = {
        "key": key,
        "label": formatter.labels[key],
        "help": feature.help,
        "inferred": f"{scene.turn.page.weights[key]:.1f}" if weight is None else "",
        "scale": [(f"{each:g}", WEIGHT_WORDS[round(each)], each == weight) for each in scale],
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
        has = "yes" if low and float(low) > 0 else "no" if high and float(high) < 1 else ""
        return fields | {"limit": "yes_no", "has": has}
    unit = formatter.sign if key == PRICE else feature.unit
    return fields | {"limit": "range", "low": low, "high": high, "unit": unit}


def _choice_fields(scene: Scene, key: str) -> dict[str, Any]:
    stated, counts = scene.turn.state.preferences, scene.formatter.choices[key]
    only, never = stated.required.get(key, ()), stated.ruled_out.get(key, ())
    names = sorted({*dict(counts.most_common(MOST_CHOICES)), *only, *never}, key=str.casefold)
    return {
        "key": key,
        "label": scene.formatter.labels[key],
        "sides": [
            (prefix, words, bool(chosen), [(name, counts[name], name in chosen) for name in names])
            for prefix, words, chosen in (
                ("only", "Only these", only),
                ("never", "Not these", never),
            )
        ],
    }


def _kinds(backdrop: Backdrop) -> Iterator[tuple[str, str]]:
    """Each kind's name, and what it cares about more than the other kinds do."""
    domain = backdrop.formatter.domain
    for kind in backdrop.kinds:
        edge = kind.weights - np.mean([each.weights for each in backdrop.kinds], axis=0)
        columns = [column for column in np.argsort(-edge)[:2] if edge[column] > 0]
        labels = [domain.features[domain.keys[column]].label for column in columns]
        yield capfirst(kind.name), get_text_list(labels, "and")


def _rounded(price: float) -> float:
    """A figure near this that a person would name as a budget."""
    unit = 10 ** math.floor(math.log10(price)) / 2
    return round(price / unit) * unit
