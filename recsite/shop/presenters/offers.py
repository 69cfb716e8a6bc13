"""A product with what a page says of it: as a row, and at the head of a page."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.utils.text import capfirst

from critiquing.domain import PRICE
from explain.pages.breakdown import POINTS
from explain.pages.notes import notes_on
from explain.turns import Comparison, Notes, Option, Tradeoff
from recsite.shop.context import StepContext
from recsite.shop.formatting import Card
from recsite.shop.presenters import wishes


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
        misses=wishes.misses(at, card, notes.misses),
        over_budget=wishes.is_over_budget(at, card),
    )


def ranked_offers(at: StepContext, ids: Sequence[str]) -> list[Offer]:
    """For a look: each product with its fit, and whether it meets every wish."""
    found = []
    for product, notes in zip(ids, notes_on(at.ranking, ids), strict=True):
        row = at.formatter.products.row(product)
        fit, meets = f"{POINTS * at.ranking.scores[row]:.0f}", bool(at.ranking.meets[row])
        found.append(offer(at, product, notes)._replace(fit=fit, meets=meets))
    return found


def marks(at: StepContext, card: Card, comparison: Comparison) -> list[Mark]:
    """Gains, then losses, the weightiest first. Then what cannot be compared, lest a product of
    which little is known seem to lose nothing."""
    formatter, weights = at.formatter, at.turn.page.weights
    ordered = sorted(
        comparison.tradeoffs, key=lambda each: (not each.better, -weights[each.feature])
    )
    found = [mark(at, card, comparison.against, each) for each in ordered]
    if unstated := [key for key in comparison.unstated if key != PRICE]:
        found.append(Mark(capfirst(f"{formatter.listed(unstated)} not stated"), "unknown"))
    priorities = at.turn.state.preferences.weights
    if unreviewed := [key for key in comparison.unreviewed if key in priorities]:
        found.append(Mark(f"Too few reviews on {formatter.listed(unreviewed)}", "unknown"))
    return found


def mark(at: StepContext, card: Card, against: str, tradeoff: Tradeoff) -> Mark:
    text, tone = at.formatter.phrases[tradeoff], "gain" if tradeoff.better else "loss"
    if tradeoff.on == "opinion":
        return Mark(text, tone, tradeoff.feature)
    if tradeoff.feature == PRICE:
        text += f" by {at.formatter.price_gap(card.id, against)}"
    return Mark(text, tone)


def standouts(at: StepContext, notes: Notes) -> dict[str, str]:
    listed = at.formatter.listed
    return {"strengths": listed(notes.strengths), "weaknesses": listed(notes.weaknesses)}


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
