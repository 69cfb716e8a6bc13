"""What reviewers wrote: the evidence for an opinion, and whole reviews."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from django.http import Http404, QueryDict

from explain.needs.topics import is_topic
from explain.pages.notes import notes_on
from explain.pages.options import options
from recsite.catalog.evidence import Side, WholeReview
from recsite.catalog.topics import counted
from recsite.catalog.topics import reviews as newest_reviews
from recsite.shop.context import ShopContext, StepContext
from recsite.shop.formatting import Card
from recsite.shop.models import Event
from recsite.shop.presenters import Presentation
from recsite.shop.presenters.parts.offers import Mark, buttons, offer
from recsite.shop.presenters.parts.opinions import OpinionSummary, opinions_of

FIRST_OF_A_SIDE = 3


class SideInWords(NamedTuple):
    name: Side
    heading: str
    tone: str


SIDES: dict[str, SideInWords] = {
    "for": SideInWords("for", "In favour", "gain"),
    "against": SideInWords("against", "Against", "loss"),
    "neutral": SideInWords("neutral", "Takes no side", "unknown"),
}


def evidence(at: StepContext, query: QueryDict, row: int, feature: str) -> Presentation:
    """The clearest reviews on each side. Where there is a warning, its complaints come first."""
    formatter, card = at.formatter, at.card_at(row)
    heard = _heard(at, card, feature)
    if feature not in heard:
        raise Http404
    cautions = offer(at, card.id, *notes_on(at.ranking, [card.id])).cautions
    caution = next((each for each in cautions if each.key == feature), None)
    sides = [SIDES[name] for name in (("against", "for") if caution else ("for", "against"))]
    can_critique = at.settings.critiques and feature in formatter.domain.keys
    better = [
        each
        for each in (options(at.ranking, row, feature) if can_critique else ())
        if each.wish.move == "improve_opinion" and each.leaves
    ]
    values = {
        "card": card,
        "topic": heard[feature],
        "topics": [each for each in heard.values() if each.total],
        "caution": caution,
        "sides": [
            (
                side,
                counted(formatter.snapshot, card.id, feature, side.name, per_page=FIRST_OF_A_SIDE),
            )
            for side in sides
        ],
        "quick": buttons(at, card, better),
    }
    event = Event(kind="evidence", product=card.id, feature=feature)
    return Presentation("shop/evidence.html", values, event)


def reviews(at: StepContext, query: QueryDict, row: int, feature: str = "") -> Presentation:
    """All of them or those on a feature, newest first. Or those on one side, clearest first."""
    snapshot, card, page = at.formatter.snapshot, at.card_at(row), query.get("page")
    heard = _heard(at, card, feature)
    if feature and feature not in heard:
        raise Http404
    side = SIDES.get(query.get("side", "")) if feature else None
    if side:
        found = counted(snapshot, card.id, feature, side.name, page=page)
    else:
        found = newest_reviews(snapshot, card.id, feature=feature, page=page)
    values = {
        "card": card,
        "paged": found,
        "reviews": with_sides(at, found, feature),
        "side": side,
        "query": f"side={side.name}" if side else "",
        "topic": heard.get(feature),
        "topics": [each for each in heard.values() if each.total],
    }
    detail = {"page": found.number} | ({"side": side.name} if side else {})
    event = Event(kind="reviews", product=card.id, feature=feature, detail=detail)
    return Presentation("shop/reviews.html", values, event)


def _heard(shop: ShopContext, card: Card, asked: str) -> dict[str, OpinionSummary]:
    """The opinions on every feature, and on a use that a verdict names, if that is asked for."""
    heard = opinions_of(shop, card, shop.formatter.domain.keys)
    if asked not in heard and is_topic(asked) and shop.shows_verdicts:
        wider = replace(shop, formatter=shop.formatter.with_topics([asked]))
        heard |= opinions_of(wider, card, [asked])
    return heard


def with_sides(
    at: ShopContext, found: Iterable[WholeReview], feature: str = ""
) -> list[tuple[WholeReview, list[Mark]]]:
    """Each review with its side on the feature or, without one, all the sides that it takes."""

    def sides(review: WholeReview) -> list[Mark]:
        if feature:
            side = SIDES[review.sides[feature]]
            return [Mark(side.heading, side.tone)]
        return [
            Mark(f"{SIDES[side].heading}: {at.formatter.subjects[key].lower()}", SIDES[side].tone)
            for key, side in review.sides.items()
            if side != "neutral" and at.shows_opinions
        ]

    return [(review, sides(review)) for review in found]
