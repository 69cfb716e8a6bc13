"""What a shopper wants, in words, and the forms in which they say it."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from django.utils.text import capfirst, get_text_list

from critiquing.domain import PRICE
from critiquing.preferences import Aspect, Bound
from explain.options import options
from recsite.shop.display import Item, Shelf
from recsite.shop.forms import ENDS
from recsite.shop.scene import Backdrop, Scene

MOST_CHOICES = 40
MOSTLY_STATED = 0.6  # below this share, a limit comes with a warning
WEIGHT_WORDS = {1: "Hardly matters", 2: "A little", 3: "Somewhat", 4: "A lot", 5: "Most of all"}


class Chip(NamedTuple):
    """A wish in force, and the button that drops it."""

    text: str
    do: str
    stated: bool


def facet_name(shelf: Shelf, key: str, on: Aspect) -> str:
    if on == "value":
        return shelf.domain.features[key].label
    return f"{'value-for-money' if key == PRICE else shelf.domain.features[key].label} reviews"


def describe(shelf: Shelf, bound: Bound) -> str:
    """A bound as a shopper would put it: "Up to $250", "Zoom 12x or more"."""
    key, low, high = bound.feature, bound.low, bound.high
    feature, name = shelf.domain.features[key], capfirst(facet_name(shelf, key, bound.on))
    if bound.on == "opinion":
        ends = [f"{low or 1:.1f}+" if high is None else f"{low or 1:.1f} to {high:.1f}"]
        return f"{name} {ends[0]} of 5"
    if feature.direction == "yes_no":
        if low is not None and low > 0:
            return capfirst(feature.more or f"with {feature.label}")
        if high is not None and high < 1:
            return capfirst(feature.less or f"without {feature.label}")
        return f"{name} stated"
    if tiers := shelf.tiers.get(key):
        low = None if low is None else min((tier for tier in tiers if tier >= low), default=low)
    least, most = (shelf.format(key, math.nan if end is None else end) for end in (low, high))
    if least and most:
        return f"{least} to {most}" if key == PRICE else f"{name} {least} to {most}"
    if key == PRICE:
        return f"Up to {most}" if most else f"From {least}"
    return f"{name} up to {most}" if most else f"{name} {least} or {'better' if tiers else 'more'}"


def chips(scene: Scene) -> list[Chip]:
    """Every limit, bound and dismissal."""
    shelf, state = scene.shelf, scene.turn.state
    stated = state.preferences
    found = [
        Chip(describe(shelf, limit), f"relax:{limit.feature}:{limit.on}", True)
        for limit in stated.limits
    ]
    for key in shelf.domain.choice_keys:
        only, never = (list(each.get(key, ())) for each in (stated.required, stated.ruled_out))
        said = [f"only {get_text_list(only)}"] * bool(only) + [
            f"not {get_text_list(never)}"
        ] * bool(never)
        if said:
            found.append(Chip(capfirst(", ".join(said)), f"relax:{key}:value", True))
    found += [
        Chip(describe(shelf, bound), f"loosen:{bound.feature}:{bound.on}", False)
        for bound in state.bounds
    ]
    if state.dismissed:
        found.append(Chip(f"{len(state.dismissed)} hidden", "recall", False))
    return found


def weights(scene: Scene) -> list[dict[str, Any]]:
    """Each weight in effect, the heaviest first, and whether it was stated."""
    effective, stated = scene.turn.page.weights, scene.turn.state.preferences.weights
    return [
        {
            "label": scene.shelf.labels[key],
            "weight": f"{effective[key]:.1f}",
            "source": "stated" if key in stated else "inferred",
        }
        for key in sorted(scene.weighed, key=lambda key: -effective[key])
    ]


def inferred_from(scene: Scene) -> str:
    """Where the weights that were not stated come from."""
    page, sources = scene.turn.page, []
    if page.kind is not None:
        sources.append(f"“{scene.kinds[page.kind].name}” reviewers")
    elif scene.kinds:
        sources.append("what reviewers care about")
    if scene.turn.state.lessons.count and scene.settings.learner != "none":
        sources.append("your choices so far")
    return " and ".join(sources)


def start_form(backdrop: Backdrop) -> dict[str, Any]:
    """A budget, the things that a product must have, what matters, and kinds of buyer."""
    shelf = backdrop.shelf
    features = shelf.domain.features
    prices = shelf.quartiles.get(PRICE, [])
    budgets = dict.fromkeys(_rounded(price) for price in prices[1:-1] if price > 0)
    return {
        "sign": shelf.sign,
        "price_range": [shelf.format(PRICE, price) for price in prices[::4]],
        "budgets": [
            (f"{price:f}".rstrip("0").rstrip("."), shelf.format(PRICE, price)) for price in budgets
        ],
        "musts": [
            (key, capfirst(features[key].more or features[key].label))
            for key in shelf.valued
            if features[key].direction == "yes_no"
        ],
        "priorities": [(key, shelf.labels[key], features[key].help) for key in backdrop.weighed],
        "kinds": list(_kinds(backdrop)),
    }


def preferences_form(scene: Scene) -> dict[str, Any]:
    """Every weight and limit as it stands."""
    shelf, stated = scene.shelf, scene.turn.state.preferences
    ends = {
        f"{prefix}.{limit.feature}": f"{end:.12g}"
        for limit in stated.limits
        for prefix, end in zip(ENDS[limit.on], (limit.low, limit.high), strict=True)
        if end is not None
    }
    return {
        "features": [_feature_fields(scene, key, ends) for key in scene.weighed],
        "kept": ends,  # what has no field of its own
        "choices": [_choice_fields(scene, key) for key, names in shelf.choices.items() if names],
        "kinds": [capfirst(kind.name) for kind in scene.kinds],
        "kind": stated.kind,
        "inferred_from": inferred_from(scene),
        "bounds": [chip for chip in chips(scene) if not chip.stated],
        "dismissed": [shelf.item(product) for product in scene.turn.state.dismissed[-20:]],
    }


def critique_form(scene: Scene, item: Item) -> list[dict[str, Any]]:
    """For each feature, what can be asked of it and how many products that leaves."""
    shelf, rows = scene.shelf, {}
    for option in options(shelf.loaded.snapshot, scene.settings, scene.turn, item.id):
        key = option.wish.feature
        if key in scene.weighed:
            row = rows.setdefault(key, _critique_row(shelf, item, key))
            drops = get_text_list([describe(shelf, bound) for bound in option.drops], "and")
            move = option.wish.move
            label = "Better reviews" if move == "improve_opinion" else capfirst(option.label)
            row["options"].append((move, label, option.leaves, drops))
    return list(rows.values())


def _critique_row(shelf: Shelf, item: Item, key: str) -> dict[str, Any]:
    feature = shelf.domain.features[key]
    by_amount = key in item.values and feature.direction != "yes_no" and key not in shelf.tiers
    return {
        "key": key,
        "label": shelf.labels[key],
        "value": item.values.get(key, ""),
        "by_amount": by_amount,
        "unit": shelf.sign if key == PRICE else feature.unit,
        "options": [],
    }


def _feature_fields(scene: Scene, key: str, ends: dict[str, str]) -> dict[str, Any]:
    shelf, feature = scene.shelf, scene.shelf.domain.features[key]
    weight = scene.turn.state.preferences.weights.get(key)
    scale = sorted({*WEIGHT_WORDS, weight or 1})
    fields: dict[str, Any] = {
        "key": key,
        "label": shelf.labels[key],
        "help": feature.help,
        "inferred": f"{scene.turn.page.weights[key]:.1f}" if weight is None else "",
        "scale": [(f"{each:g}", WEIGHT_WORDS[round(each)], each == weight) for each in scale],
    }
    if not shelf.stating[key]:
        return fields
    if shelf.stating[key] < len(shelf.products) * MOSTLY_STATED:
        fields["stating"] = shelf.stating[key]
    low = ends.pop(f"min.{key}", "")
    if key in shelf.tiers:
        tiers = {f"{tier:.12g}": name for tier, name in shelf.tiers[key].items()}
        tiers |= {low: tiers.get(low, low)} if low else {}
        return fields | {"limit": "tier", "low": low, "tiers": tiers}
    high = ends.pop(f"max.{key}", "")
    if feature.direction == "yes_no":
        has = "yes" if low and float(low) > 0 else "no" if high and float(high) < 1 else ""
        return fields | {"limit": "yes_no", "has": has}
    unit = shelf.sign if key == PRICE else feature.unit
    return fields | {"limit": "range", "low": low, "high": high, "unit": unit}


def _choice_fields(scene: Scene, key: str) -> dict[str, Any]:
    stated, counts = scene.turn.state.preferences, scene.shelf.choices[key]
    only, never = stated.required.get(key, ()), stated.ruled_out.get(key, ())
    names = sorted({*dict(counts.most_common(MOST_CHOICES)), *only, *never}, key=str.casefold)
    return {
        "key": key,
        "label": scene.shelf.labels[key],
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
    domain = backdrop.shelf.domain
    for kind in backdrop.kinds:
        edge = kind.weights - np.mean([each.weights for each in backdrop.kinds], axis=0)
        columns = [column for column in np.argsort(-edge)[:2] if edge[column] > 0]
        labels = [domain.features[domain.keys[column]].label for column in columns]
        yield capfirst(kind.name), get_text_list(labels, "and")


def _rounded(price: float) -> float:
    """A figure near this that a person would name as a budget."""
    unit = 10 ** math.floor(math.log10(price)) / 2
    return round(price / unit) * unit
