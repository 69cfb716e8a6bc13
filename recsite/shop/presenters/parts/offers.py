"""A product with what a page says of it: as a row, and at the head of a page."""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from django.utils.text import capfirst, get_text_list

from critiquing.domain import PRICE
from critiquing.preferences import DEFAULT_WEIGHT
from explain.pages.breakdown import POINTS
from explain.pages.notes import notes_on
from explain.turns import Comparison, Notes, Option, Tradeoff
from recsite.shop.context import StepContext
from recsite.shop.formatting import Card
from recsite.shop.presenters.parts import wishes
from recsite.shop.presenters.parts.opinions import opinions_of

MOST_MARKS = 3  # on a card
YES_NO = ("Yes", "No")
UNCOMPARED = {"comparison": None}


class Mark(NamedTuple):
    """A difference in words."""

    text: str
    tone: str
    evidence: str = ""  # the key of the feature whose reviews back it


class Caution(NamedTuple):
    """An unusual complaint."""

    key: str
    label: str
    percent: int
    usual: int


class Offer(NamedTuple):
    card: Card
    element_id: str
    picture: str
    saved: bool
    marks: list[Mark]
    cautions: list[Caution]
    misses: list[str]
    over_budget: bool
    price_gap: Mark | None = None
    unshown: int = 0  # the differences that a card leaves to the product's page
    reason: str = ""  # why reviewers like the shopper put it here
    fit: str = ""  # out of 100
    meets: bool = True


class Button(NamedTuple):
    """A critique that takes one click."""

    do: str
    label: str
    leaves: str
    drops: str  # the earlier wishes that it would cancel


def offer(at: StepContext, product: str, notes: Notes) -> Offer:
    formatter, card = at.formatter, at.formatter.card(product)
    over_budget = bool(notes.misses) and wishes.budget_left(at, card) < 0
    missed = [each for each in notes.misses if not over_budget or each != (PRICE, "value")]
    return Offer(
        card=card,
        element_id=str(card.row),
        picture=at.picture_of(product),
        saved=product in at.shortlist,
        marks=marks(at, card, notes.comparison) if notes.comparison else [],
        cautions=[
            Caution(key, formatter.subjects[key].lower(), round(100 * share), round(100 * usual))
            for key, _, share, usual in notes.complaints
        ],
        misses=wishes.misses(at, card, missed),
        over_budget=over_budget,
    )


def brief_offer(
    at: StepContext, product: str, notes: Notes, title: Sequence[Tradeoff] = ()
) -> Offer:
    """For a card under a title: the price's difference apart, and only the most telling others.

    The title's gains come first. The values that it gives up need no repeat.
    """
    shown, comparison = offer(at, product, notes.model_copy(update=UNCOMPARED)), notes.comparison
    if comparison is None:
        return shown
    card, weights, against = shown.card, at.turn.page.weights, comparison.against
    warned = {Tradeoff(each.key, "opinion", False) for each in shown.cautions}
    led, price_gap, rest = [each for each in title if each.better], None, []
    for each in sorted(comparison.tradeoffs, key=lambda e: (e not in led, -weights[e.feature])):
        if (each.feature, each.on) == (PRICE, "value"):
            price_gap = mark(at, card, against, each)
        elif each not in warned and (each.better or each.on == "opinion" or each not in title):
            rest.append(each)
    gains, losses = ([each for each in rest if each.better == side] for side in (True, False))
    by_turns = [each for pair in zip_longest(gains, losses) for each in pair if each]
    unknown = _unknown(at, card, comparison)[:1]
    kept = by_turns[: max(2, MOST_MARKS - len(warned) - len(unknown))]
    return shown._replace(
        marks=[*(mark(at, card, against, e) for e in (*gains, *losses) if e in kept), *unknown],
        price_gap=price_gap,
        unshown=len(rest) - len(kept),
    )


def ranked_offers(at: StepContext, ids: Sequence[str]) -> list[Offer]:
    """For a look: each product with its fit, and whether it meets every wish."""
    found = []
    for product, notes in zip(ids, notes_on(at.ranking, ids), strict=True):
        row = at.formatter.products.row(product)
        fit, meets = f"{POINTS * at.ranking.scores[row]:.0f}", bool(at.ranking.meets[row])
        shown = offer(at, product, notes)
        found.append(shown._replace(fit=fit, meets=meets) if at.settings.ranks else shown)
    return found


def marks(at: StepContext, card: Card, comparison: Comparison) -> list[Mark]:
    """Gains, then losses, the weightiest first. Then what cannot be compared, lest a product of
    which little is known seem to lose nothing."""
    weights = at.turn.page.weights
    ordered = sorted(
        comparison.tradeoffs, key=lambda each: (not each.better, -weights[each.feature])
    )
    found = [mark(at, card, comparison.against, each) for each in ordered]
    return found + _unknown(at, card, comparison)


def _unknown(at: StepContext, card: Card, comparison: Comparison) -> list[Mark]:
    formatter, found = at.formatter, []
    if unstated := [key for key in comparison.unstated if key != PRICE]:
        found.append(Mark(capfirst(f"{formatter.listed(unstated)} not stated"), "unknown"))
    stated = at.turn.state.preferences.weights
    priorities = (key for key in comparison.unreviewed if stated.get(key, 0) > DEFAULT_WEIGHT)
    if unreviewed := [key for key in priorities if key not in card.values]:
        found.append(Mark(f"The reviews don’t say: {formatter.listed(unreviewed)}", "unknown"))
    return found


def mark(at: StepContext, card: Card, against: str, tradeoff: Tradeoff) -> Mark:
    text, tone = at.formatter.phrases[tradeoff], "gain" if tradeoff.better else "loss"
    if tradeoff.on == "opinion":
        return Mark(text, tone, tradeoff.feature)
    if tradeoff.feature == PRICE:
        text += f" by {at.formatter.price_gap(card.id, against)}"
    return Mark(text, tone)


def standouts(at: StepContext, card: Card, notes: Notes) -> dict[str, Any]:
    """Why a product fits, for one sentence: its strengths, and what it leaves of the budget."""
    formatter, left = at.formatter, wishes.budget_left(at, card)

    def named(key: str) -> str:
        label, value = formatter.listed([key]), card.values.get(key)
        return f"{label} ({value})" if value and key != PRICE and value not in YES_NO else label

    # To be faulted less than its rivals is nothing to lead with.
    heard = opinions_of(at, card, notes.strengths)
    lukewarm = {key for key, each in heard.items() if each.tone != "liked"} - card.values.keys()
    return {
        "strengths": get_text_list([named(k) for k in notes.strengths if k not in lukewarm], "and"),
        "weaknesses": formatter.listed(notes.weaknesses),
        "under_budget": formatter.format(PRICE, math.floor(left)) if left >= 1 else "",
    }


def buttons(at: StepContext, card: Card, options: Iterable[Option]) -> list[Button]:
    return [
        Button(
            f"critique:{card.row}:{each.wish.feature}:{each.wish.move}",
            capfirst(each.label),
            f"{each.leaves:,}",
            wishes.describe_all(at.formatter, each.drops),
        )
        for each in options
    ]
