"""Closer looks at one product: its page, the critiques that can be made of it, and its score."""

from typing import Any

from django.http import QueryDict
from django.utils.text import capfirst

from critiquing.domain import PRICE
from explain.needs.topics import is_topic
from explain.pages.breakdown import POINTS, breakdown
from explain.pages.notes import headline, notes_on
from explain.pages.options import options, quick_options
from recsite.catalog import evidence
from recsite.shop.context import StepContext
from recsite.shop.formatting import Card
from recsite.shop.models import Event
from recsite.shop.presenters import Presentation
from recsite.shop.presenters.parts import wishes
from recsite.shop.presenters.parts.offers import buttons, offer, standouts
from recsite.shop.presenters.parts.opinions import opinions_of
from recsite.shop.presenters.parts.specifications import specifications
from recsite.shop.presenters.parts.verdict import verdict
from recsite.shop.presenters.reviews import with_sides

FIRST_REVIEWS = 3


def product(at: StepContext, query: QueryDict, row: int) -> Presentation:
    formatter, card, top = at.formatter, at.card_at(row), at.turn.page.top
    against = None if top == card.id else top
    heard = opinions_of(at, card, formatter.domain.keys)
    reviews = evidence.reviews(formatter.snapshot.plain, card.id, per_page=FIRST_REVIEWS)
    values = {
        "page": f"product/{row}/",
        "card": card,
        "offer": offer(at, card.id, *notes_on(at.ranking, [card.id], against)),
        "is_top": top == card.id,
        "top": against and formatter.card(against),
        "dismissed": card.id in at.turn.state.dismissed,
        "verdict": verdict(at, card),
        "specifications": specifications(at, card),
        "opinions": [each for each in heard.values() if each.known or is_topic(each.key)],
        "unsaid": formatter.listed(
            k for k, each in heard.items() if not (each.known or is_topic(k))
        ),
        "asking": f"product/{row}/ask/",
        "quick": at.settings.critiques and buttons(at, card, quick_options(at.ranking, row)),
        "bullets": evidence.bullets(formatter.snapshot.plain, card.id),
        "reviews": with_sides(at, reviews),
        "review_count": reviews.paginator.count,
        "topics": [each for each in heard.values() if each.total],
    }
    return Presentation("shop/product.html", values, Event(kind="product", product=card.id))


def critique(at: StepContext, query: QueryDict, row: int) -> Presentation:
    at.require(at.settings.critiques)
    card = at.card_at(row)
    values = {
        "card": card,
        "quick": buttons(at, card, quick_options(at.ranking, row)),
        "features": [_critique_fields(at, card, key) for key in at.weighed],
    }
    return Presentation("shop/critique.html", values, Event(kind="critique_panel", product=card.id))


def why(at: StepContext, query: QueryDict, row: int) -> Presentation:
    at.require(at.settings.ranks)
    card, ranking, state = at.card_at(row), at.ranking, at.turn.state
    score, notes = breakdown(ranking, row), headline(ranking, card.id)
    heard, labels = opinions_of(at, card, at.formatter.domain.keys), at.formatter.labels
    ahead = ranking.meets & (ranking.scores > ranking.scores[row])
    values = standouts(at, card, notes) | {
        "card": card,
        "is_top": card.id == at.turn.page.top,
        "anchored": card.id == state.anchor,
        "among_favourites": at.settings.candidates == "recommender",
        "priorities_lead": at.settings.priorities_lead,
        "most_for_likeness": POINTS * ranking.resemblance_share,
        "breakdown": score,
        "features": [
            (labels[each.feature], each, card.values.get(each.feature), heard.get(each.feature))
            for each in score.features
        ],
        "reference": state.reference.product and at.formatter.card(state.reference.product),
        "has_unknowns": not all(all(each.known.values()) for each in score.features),
        "place": int(ahead.sum()) + 1 if ranking.meets[row] else None,
        "matches": at.turn.page.matches,
        "misses": wishes.misses(at, card, notes.misses),
    }
    return Presentation("shop/why.html", values, Event(kind="why", product=card.id))


def _critique_fields(at: StepContext, card: Card, key: str) -> dict[str, Any]:
    """What can be asked of a feature, and how many products that leaves."""
    formatter, feature = at.formatter, at.formatter.domain.features[key]
    is_number = feature.direction != "yes_no" and key not in formatter.tiers
    return {
        "key": key,
        "label": formatter.labels[key],
        "value": card.values.get(key, "Not stated" if feature.direction else ""),
        "by_amount": is_number and key in card.values,
        "unit": formatter.sign if key == PRICE else feature.unit,
        "options": [
            (
                each.wish.move,
                "Better reviews" if each.wish.move == "improve_opinion" else capfirst(each.label),
                each.leaves,
                wishes.describe_all(formatter, each.drops),
            )
            for each in options(at.ranking, card.row, key)
        ],
    }
