"""What one visit tells its catalog's owner. Each fact counts once, however often it recurs."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
from django.db.models import Prefetch, QuerySet

from critiquing.critiques import aspect_of
from critiquing.domain import PRICE
from critiquing.preferences import DEFAULT_WEIGHT
from critiquing.products import Products
from explain import actions
from explain.categories.tradeoffs import differences
from explain.needs.topics import is_topic, topic_label
from explain.turns import Turn
from recsite.shop import visits
from recsite.shop.formatting import Formatter, formatter_of
from recsite.shop.models import Event, Step, Visit

Fact = tuple[str, str]  # a kind and a key


def count_by_day(counted: QuerySet[Visit]) -> dict[str, dict[str, Counter[str]]]:
    steps = Prefetch("steps", Step.objects.exclude(kind="shortlist").order_by("number"))
    events = Prefetch("events", Event.objects.filter(kind__in=("list", "seller")))
    days: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for visit in counted.prefetch_related(steps, events):
        for kind, key in set(_facts(visit)):
            days[visit.created.date().isoformat()][kind][key] += 1
    return days


def _facts(visit: Visit) -> Iterator[Fact]:
    formatter = formatter_of(visit.snapshot_id)
    turns = [(step, visits.turn_of(step)) for step in visit.steps.all()]
    yield "total", "visits"
    for step, turn in turns:
        yield from _asked(step, turn)
        if step.kind == "critique":
            yield from _critiqued(formatter.products, actions.Critique(**step.action))
    budgets = [
        limit.high
        for _, turn in turns
        for limit in turn.state.preferences.limits
        if limit.facet == (PRICE, "value") and limit.high is not None
    ]
    if budgets:
        yield "budget", str(budgets[-1])
    shown = {product for _, turn in turns for product in turn.page.shown}
    yield from (("shown", product) for product in shown)
    if choices := [turn for step, turn in turns if step.kind == "choose"]:
        yield "total", "choices"
        yield from (("chosen", str(turn.state.chosen)) for turn in choices)
        yield from _passed_over(formatter.products, choices[-1])
    for event in visit.events.all():
        yield from _looked(formatter, event)


def _asked(step: Step, turn: Turn) -> Iterator[Fact]:
    for key, weight in turn.state.preferences.weights.items():
        if weight > DEFAULT_WEIGHT:
            yield ("topic", topic_label(key)) if is_topic(key) else ("priority", key)
    yield from (("obstacle", each.feature) for each in turn.page.obstacles if each.feature)
    if step.action.get("text") and (understood := turn.page.understood):
        yield from (("unmet", _plain(words)) for words in understood.unused)
        if not turn.page.matches:
            yield "unmet", _plain(step.action["text"])


def _critiqued(products: Products, action: actions.Critique) -> Iterator[Fact]:
    for wish in action.wishes:
        if wish.move.startswith("improve") and wish.feature in products.domain.keys:
            on = aspect_of(products, products.row(action.product), wish)
            yield f"lost {action.product}", f"{wish.feature} {on}"


def _passed_over(products: Products, turn: Turn) -> Iterator[Fact]:
    """Of each other product's losses to the choice, the one that the shopper weighed most."""
    chosen, weights = str(turn.state.chosen), turn.page.weights
    others = [product for product in turn.page.shown if product != chosen]
    rows = np.array([products.row(product) for product in others], int)
    found = differences(products, products.row(chosen), rows, with_opinions=True)
    for product, tradeoffs in zip(others, found, strict=True):
        if losses := [each for each in tradeoffs if not each.better]:
            worst = max(losses, key=lambda each: weights[each.feature])
            yield f"lost {product}", f"{worst.feature} {worst.on}"


def _looked(formatter: Formatter, event: Event) -> Iterator[Fact]:
    if event.kind == "seller":
        yield "total", "clicks"
        yield "clicked", event.product
    elif (search := event.detail.get("q")) and formatter.names.not_found(search):
        yield "search", _plain(search)


def _plain(words: str) -> str:
    return " ".join(words.casefold().split())
