"""What a shopper wants, in words."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.utils.text import capfirst, get_text_list

from critiquing.domain import PRICE
from critiquing.facets import level
from critiquing.preferences import Bound, Facet, Preferences
from critiquing.ranking.matching import within
from recsite.shop.context import StepContext
from recsite.shop.formatting import Card, Formatter

UNKNOWN = {"value": " (not stated)", "opinion": " (too few reviews)"}


class Chip(NamedTuple):
    """A wish in force, and the button that drops it."""

    text: str
    do: str
    stated: bool


def describe(formatter: Formatter, bound: Bound) -> str:
    """A bound as a shopper would put it: "Up to $250", "Zoom 12x or more"."""
    key, low, high = bound.feature, bound.low, bound.high
    feature, name = formatter.domain.features[key], formatter.labels[key]
    if bound.on == "opinion":
        span = (
            f"{low or 1:.1f} of 5 or more" if high is None else f"{low or 1:.1f} to {high:.1f} of 5"
        )
        return f"{formatter.subjects[key]} reviews {span}"
    if feature.direction == "yes_no":
        if low is not None and low > 0:
            return capfirst(feature.more or f"with {feature.label}")
        if high is not None and high < 1:
            return capfirst(feature.less or f"without {feature.label}")
        return f"{name} stated"
    if tiers := formatter.tiers.get(key):
        low = None if low is None else min((tier for tier in tiers if tier >= low), default=low)
    least, most = (formatter.format(key, math.nan if end is None else end) for end in (low, high))
    if least and most:
        return f"{least} to {most}" if key == PRICE else f"{name} {least} to {most}"
    if key == PRICE:
        return f"Up to {most}" if most else f"From {least}"
    return f"{name} up to {most}" if most else f"{name} {least} or {'better' if tiers else 'more'}"


def describe_all(formatter: Formatter, bounds: Iterable[Bound]) -> str:
    return get_text_list([f"“{describe(formatter, bound)}”" for bound in bounds], "and")


def chips(at: StepContext) -> list[Chip]:
    """Every limit and bound, the product to stay near, and the dismissals."""
    formatter, state = at.formatter, at.turn.state
    stated = state.preferences
    found = [
        Chip(describe(formatter, limit), f"relax:{limit.feature}:{limit.on}", True)
        for limit in stated.limits
    ]
    for key in formatter.domain.choice_keys:
        if said := _choice_wish(stated, key):
            found.append(Chip(said, f"relax:{key}:value", True))
    found += [
        Chip(describe(formatter, bound), f"loosen:{bound.feature}:{bound.on}", False)
        for bound in state.bounds
    ]
    if state.reference.product:
        found.append(Chip(f"Like the {formatter.name(state.reference.product)}", "widen", False))
    if state.dismissed:
        found.append(Chip(f"{len(state.dismissed)} hidden", "recall", False))
    return found


def weights(at: StepContext) -> list[dict[str, Any]]:
    """Each weight in effect, the heaviest first, and whether it was stated."""
    effective, stated = at.turn.page.weights, at.turn.state.preferences.weights
    return [
        {
            "label": at.formatter.labels[key],
            "weight": f"{effective[key]:.1f}",
            "source": "stated" if key in stated else "inferred",
        }
        for key in sorted(at.weighed, key=lambda key: -effective[key])
    ]


def inferred_from(at: StepContext) -> str:
    """Where the weights that were not stated come from."""
    page, sources = at.turn.page, []
    if at.turn.state.preferences.weights.keys() >= set(at.weighed):
        return ""
    if page.kind is not None:
        sources.append(f"reviewers like you (the “{at.kinds[page.kind].name}” kind)")
    elif at.kinds:
        sources.append("what reviewers care about")
    if at.turn.state.lessons.count and at.settings.learner != "none":
        sources.append("your choices so far")
    return " and ".join(sources)


def misses(at: StepContext, card: Card, facets: Iterable[Facet]) -> list[str]:
    """In words, the wishes on these facets that a product breaks or is not known to meet."""
    products, state, found = at.formatter.products, at.turn.state, []
    for key, on in facets:
        if key in products.choices:
            found.append(f"“{_choice_wish(state.preferences, key)}”")
            continue
        bounds = (
            each for each in (*state.preferences.limits, *state.bounds) if each.facet == (key, on)
        )
        broken = next(each for each in bounds if not within(products, each)[card.row])
        unknown = math.isnan(level(products, key, on)[card.row])
        found.append(f"“{describe(at.formatter, broken)}”{UNKNOWN[on] if unknown else ''}")
    return found


def is_over_budget(at: StepContext, card: Card) -> bool:
    budgets = (
        each.high for each in at.turn.state.preferences.limits if each.facet == (PRICE, "value")
    )
    products = at.formatter.products
    return any(
        high is not None and level(products, PRICE, "value")[card.row] > high for high in budgets
    )


def _choice_wish(stated: Preferences, key: str) -> str:
    sides = (("only", stated.required.get(key)), ("not", stated.ruled_out.get(key)))
    return capfirst(
        ", ".join(f"{word} {get_text_list(list(names))}" for word, names in sides if names)
    )
