"""What a shopper wants, in words."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.utils.text import capfirst, get_text_list

from critiquing.domain import PRICE
from critiquing.facets import level
from critiquing.preferences import DEFAULT_WEIGHT, Bound, Facet, Preferences
from critiquing.ranking.matching import within
from explain.needs.english import CURRENCIES
from explain.needs.topics import is_topic
from explain.opinions.engines.rules.phrases import plural
from recsite.shop.context import StepContext
from recsite.shop.formatting import Card, Formatter

WEIGHT_WORDS = {1: "hardly matters", 2: "minor", 3: "middling", 4: "important", 5: "top priority"}
NOTICEABLE = 2  # an inferred weight that is worth a word
MOST_INFERRED = 3
MOST_OFFERED = 12  # values of a choice that are worth listing
UNKNOWN = {"value": " (not stated)", "opinion": " (too few reviews)"}


class Chip(NamedTuple):
    """A wish in force, and the button that drops it."""

    text: str
    do: str
    stated: bool
    feature: str = ""  # where it can be changed, in the panel of priorities and limits
    weight: str = ""  # in words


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
    """Every priority, limit and bound, the product to stay near, and the dismissals."""
    formatter, state = at.formatter, at.turn.state
    stated = state.preferences
    found = [
        Chip(formatter.labels[key], f"forget:{key}", True, key, WEIGHT_WORDS[round(weight)])
        for key, weight in sorted(stated.weights.items(), key=lambda each: -each[1])
        # A shared link states every weight, and the middling ones are not worth a chip.
        if weight > DEFAULT_WEIGHT or weight.is_integer() or is_topic(key)
    ]
    found += [
        Chip(describe(formatter, limit), f"relax:{limit.feature}:{limit.on}", True, limit.feature)
        for limit in stated.limits
    ]
    for key in formatter.domain.choice_keys:
        if said := _choice_wish(stated, key):
            found.append(Chip(said, f"relax:{key}:value", True, key))
    found += [
        Chip(_from_critique(at, bound), f"loosen:{bound.feature}:{bound.on}", False)
        for bound in state.bounds
        if not any(
            limit.facet == bound.facet and _is_within(limit, bound) for limit in stated.limits
        )
    ]
    if state.reference.product:
        found.append(Chip(f"Like the {formatter.name(state.reference.product)}", "widen", False))
    if state.dismissed:
        found.append(Chip(f"{len(state.dismissed)} hidden", "recall", False))
    return found


def also_counted(at: StepContext) -> str:
    """The heaviest of the features whose weights are inferred."""
    effective, stated = at.turn.page.weights, at.turn.state.preferences.weights
    inferred = [key for key in at.weighed if key not in stated and effective[key] >= NOTICEABLE]
    return at.formatter.listed(sorted(inferred, key=lambda key: -effective[key])[:MOST_INFERRED])


def heard(at: StepContext) -> dict[str, Any] | None:
    """What the shopper typed for this page, and those of its words that no chip shows."""
    understood, step = at.turn.page.understood, at.step
    if understood is None or step is None:
        return None
    origin = step if step.origin == step.number else step.visit.steps.get(number=step.origin)
    formatter, currency = at.formatter, at.formatter.snapshot.currency
    read_as = understood.read_as | {
        understood.assumed[limit.feature]: f"“{describe(formatter, limit)}”"
        for limit in understood.preferences.limits
        if limit.feature in understood.assumed
    }

    def quoted(words: Iterable[str]) -> str:
        return get_text_list([f"“{word}”" for word in words], "and")

    return {
        "text": origin.action["text"],
        "in_vain": not (
            understood.asks_anything or understood.unoffered or understood.other_currency
        ),
        "read_as": ", ".join(f"“{typed}” as {meant}" for typed, meant in read_as.items()),
        "currency": CURRENCIES.get(currency, currency) if understood.other_currency else "",
        "offered": [
            (plural(formatter.domain.features[key].label), get_text_list(names, "and"))
            for key in understood.unoffered
            if 0 < len(names := sorted(set(formatter.products.choices[key]) - {""})) <= MOST_OFFERED
        ],
        "unsaid": quoted(understood.unsaid),
        "unused": quoted(word for word in understood.unused if word not in understood.unsaid),
    }


def unpriced(at: StepContext) -> int:
    """How many products a budget leaves out for having no price."""
    has_budget = any(each.facet == (PRICE, "value") for each in at.turn.state.preferences.limits)
    return len(at.formatter.products) - at.formatter.stating[PRICE] if has_budget else 0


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


def budget_left(at: StepContext, card: Card) -> float:
    """Negative for a product that is over budget, and NaN without a budget or a price."""
    for limit in at.turn.state.preferences.limits:
        if limit.facet == (PRICE, "value") and limit.high is not None:
            return limit.high - float(level(at.formatter.products, PRICE, "value")[card.row])
    return math.nan


def _from_critique(at: StepContext, bound: Bound) -> str:
    """Worded so that a wish for a lower price is not taken for the budget."""
    said, reference = describe(at.formatter, bound), at.turn.state.reference.product
    if bound.facet != (PRICE, "value") or bound.high is None or bound.low is not None:
        return said
    products = at.formatter.products
    is_kept = reference and level(products, PRICE, "value")[products.row(reference)] == bound.high
    price = at.formatter.format(PRICE, bound.high)
    return f"No pricier than {price}" if is_kept else f"Cheaper: {price} or less"


def _is_within(inner: Bound, outer: Bound) -> bool:
    above = outer.low is None or (inner.low is not None and inner.low >= outer.low)
    return above and (outer.high is None or (inner.high is not None and inner.high <= outer.high))


def _choice_wish(stated: Preferences, key: str) -> str:
    sides = (("only", stated.required.get(key)), ("not", stated.ruled_out.get(key)))
    return capfirst(
        ", ".join(f"{word} {get_text_list(list(names))}" for word, names in sides if names)
    )
