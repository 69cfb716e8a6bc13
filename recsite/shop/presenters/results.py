"""A step's own page: the results or, once a product is chosen, the closing page.

Both are drawn from what the step stored, so that they stay as they were first shown.
"""

from typing import Any

from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.text import capfirst, get_text_list

from critiquing.domain import PRICE
from critiquing.preferences import MOST_WEIGHT
from explain.categories.titles import title_parts
from explain.needs.topics import is_topic
from explain.turns import Category, Comparison, Notes, Obstacle, Tradeoff
from recsite.shop.context import StepContext
from recsite.shop.formatting import BRAND, Card
from recsite.shop.forms.sharing import shared_fields
from recsite.shop.models import Event
from recsite.shop.presenters import Presentation
from recsite.shop.presenters.parts import wishes
from recsite.shop.presenters.parts.offers import (
    Mark,
    Offer,
    brief_offer,
    buttons,
    mark,
    offer,
    standouts,
)
from recsite.shop.presenters.parts.opinions import opinions_of

UNFOLDED = 3
OPINIONS_ON_TOP = 5
MOST_FACTS = 16  # the product's own page has all
ASKED_FOR = 3.5  # a feature with a limit or a critique is shown as if it weighed at least this


def step_page(at: StepContext) -> Presentation:
    chosen, outcome, event = at.turn.state.chosen, at.turn.page.outcome, Event(kind="results")
    if chosen is not None and outcome is not None:
        return Presentation("shop/chosen.html", _closing(at, chosen, outcome), event)
    if not at.settings.ranks:
        return Presentation("shop/doorway.html", {}, event)
    return Presentation("shop/results.html", _results(at), event)


def _results(at: StepContext) -> dict[str, Any]:
    page, chips = at.turn.page, wishes.chips(at)
    values = {
        "tab": "results",
        "matches": page.matches,
        "chips": chips,
        "also_counted": wishes.also_counted(at),
        "heard": wishes.heard(at),
        "sample_critique": at.takes_words and _sample_critique(at),
        "unpriced": wishes.unpriced(at),
        "inferred_from": wishes.inferred_from(at),
        "dropped": wishes.describe_all(at.formatter, page.dropped),
        "obstacles": [_obstacle(obstacle, chips) for obstacle in page.obstacles],
        "share": _share_link(at),
    }
    if page.top is None:
        return values
    notes, card = page.notes[page.top], at.formatter.card(page.top)
    filled = [section for section in page.sections[1:] if section[2]]
    placed: set[str] = set()
    sections = [_section(at, *each, placed, alone=len(filled) == 1) for each in filled]
    return values | {
        **_spotlight(at, page.top, notes),
        "eyebrow": _standing(at),
        "likeness": notes.comparison and _likeness(at, card, notes.comparison),
        "quick": buttons(at, card, page.quick),
        "rivals_first": page.others_first,
        "sections": sections,
        "is_ranked_list": at.settings.layout == "list",
    }


def _spotlight(at: StepContext, product: str, notes: Notes) -> dict[str, Any]:
    """A product's specifications, and its reviews on what matters most to this shopper."""
    formatter, state, weights = at.formatter, at.turn.state, at.turn.page.weights
    card, features = formatter.card(product), formatter.domain.features
    asked = {bound.feature for bound in (*state.preferences.limits, *state.bounds)}
    keys = sorted(weights, key=lambda key: -max(weights[key], ASKED_FOR * (key in asked)))
    heard = [
        each for key, each in opinions_of(at, card, keys).items() if each.known or is_topic(key)
    ]
    stated = {key for key, text in card.values.items() if text != "No"}
    wanted = {*asked, *state.preferences.weights}.intersection(formatter.valued)
    facts = [k for k in features if k not in (PRICE, BRAND) and (k in stated or k in wanted)]
    telling = sorted(facts, key=lambda key: (key not in wanted, -weights.get(key, MOST_WEIGHT)))
    return standouts(at, card, notes) | {
        "card": card,
        "offer": offer(at, product, notes),
        "facts": [
            (formatter.labels[key], card.values.get(key, ""))
            for key in facts
            if key in telling[:MOST_FACTS]
        ],
        "opinions": heard[:OPINIONS_ON_TOP],
        "unknown": [
            (features[key].label, known)
            for key, known in notes.unknown.items()
            if not is_topic(key) and (known or at.turn.page.matches)
        ],
        "unsaid": formatter.listed(filter(is_topic, notes.unknown)),
    }


def _sample_critique(at: StepContext) -> str:
    """One that this catalog would understand: "same but cheaper, and not Sony"."""
    top, features = at.turn.page.top, at.formatter.domain.features
    values = at.formatter.card(top).values if top else {}
    wish, brand = features[PRICE].less if PRICE in values else "", values.get(BRAND)
    return ", and ".join(filter(None, [wish and f"same but {wish}", brand and f"not {brand}"]))


def _standing(at: StepContext) -> str:
    """Why the top candidate is on top."""
    page, state = at.turn.page, at.turn.state
    if page.top == state.anchor:
        return "Your starting point" if at.step else "Top of this search"
    if page.matches > 1:
        return f"Your best match of {page.matches:,} {at.formatter.domain.name}"
    return "Your only match" if page.matches else "The closest"


def _likeness(at: StepContext, card: Card, comparison: Comparison) -> dict[str, Any]:
    """The top candidate beside the product that was critiqued: what changed, and what was kept."""
    formatter, other = at.formatter, at.formatter.card(comparison.against)
    state = at.turn.state
    asked = {each.facet for each in state.bounds if each.feature in state.reference.changed}
    granted = [each for each in comparison.tradeoffs if each.better and each[:2] in asked]
    differing = {each.feature for each in comparison.tradeoffs if each.on == "value"}
    both = [key for key in formatter.valued if key in card.values and key in other.values]
    gains = [
        f"{formatter.price_gap(card.id, other.id)} less"
        if each == Tradeoff(PRICE, "value", True)
        else title_parts(formatter.domain, [each])[0][0]
        for each in granted
    ]
    rest = tuple(each for each in comparison.tradeoffs if each not in granted)
    besides = Notes(comparison=comparison.model_copy(update={"tradeoffs": rest, "unreviewed": ()}))
    return {
        "card": other,
        "gains": ", ".join(gains),
        # That neither is waterproof is no virtue that was kept.
        "kept": formatter.listed(k for k in both if k not in differing and card.values[k] != "No"),
        "offer": brief_offer(at, card.id, besides),
    }


def _section(
    at: StepContext,
    name: str,
    category: Category | None,
    products: tuple[str, ...],
    placed: set[str],
    alone: bool,
) -> dict[str, Any]:
    page = at.turn.page
    section_id = str(page.categories.index(category)) if category else name
    title = category.tradeoffs if category else ()
    offers = [_endorsed(at, brief_offer(at, each, page.notes[each], title)) for each in products]
    # The published rule can put a product in several categories, and ids must stay unique.
    offers = [
        each._replace(element_id=f"{each.element_id}-{section_id}")
        if each.card.id in placed
        else each
        for each in offers
    ]
    placed.update(products)
    unfolded = len(offers) if alone and not category else UNFOLDED
    section = {
        "name": name,
        "id": section_id,
        "offers": offers[:unfolded],
        "folded": offers[unfolded:],
    }
    if category is None:
        return section
    gains, losses = title_parts(at.formatter.domain, category.tradeoffs)
    return section | {
        "title": category.title,
        "gains": capfirst(get_text_list(gains, "and")),
        "losses": get_text_list(losses, "and"),
    }


def _endorsed(at: StepContext, shown: Offer) -> Offer:
    if not (endorsement := at.turn.page.endorsements.get(shown.card.id)):
        return shown
    count, key = endorsement
    if key is None:
        return shown._replace(reason=f"{count:,} reviewer{pluralize(count)} gave it 4 or 5 stars")
    who = f"{count:,} satisfied reviewer{pluralize(count)} who care{pluralize(count, 's,')}"
    return shown._replace(reason=f"{who} about {at.formatter.listed([key])}")


def _obstacle(obstacle: Obstacle, chips: list[wishes.Chip]) -> dict[str, Any]:
    do = "recall"
    dropped = [do]
    if obstacle.feature is not None:
        facet = f"{obstacle.feature}:{obstacle.on}"
        do = f"{'loosen' if obstacle.keep_stated else 'release'}:{facet}"
        dropped = [f"loosen:{facet}", *[f"relax:{facet}"] * (not obstacle.keep_stated)]
    texts = [chip.text for chip in chips if chip.do in dropped]
    return {"do": do, "wishes": texts, "frees": obstacle.frees}


def _share_link(at: StepContext) -> str:
    if at.hosted or not at.catalog.listed or not at.step or not at.turn.page.matches:
        return ""
    fields = shared_fields(at.turn, at.settings, at.formatter.snapshot.settings)
    return f"{reverse('shop:shared', args=[at.catalog.slug])}?{fields.urlencode()}"


def _closing(at: StepContext, chosen: str, notes: Notes) -> dict[str, Any]:
    formatter, values = at.formatter, {"tab": "results", **_spotlight(at, chosen, notes)}
    if notes.comparison is None:
        return values
    card, rival = formatter.card(chosen), formatter.card(notes.comparison.against)
    weights = at.turn.page.weights
    tradeoffs = sorted(notes.comparison.tradeoffs, key=lambda each: -weights[each.feature])
    unstated = [
        key for key in formatter.valued if key not in card.values or key not in rival.values
    ]
    ours, theirs = (opinions_of(at, each, weights) for each in (card, rival))
    return values | {
        "rival": rival,
        "rival_was_first": rival.id == at.turn.state.first_top,
        "ledger": [
            (heading, [_change(at, card, rival, each) for each in tradeoffs if each.better == side])
            for heading, side in (("gained", True), ("gave up", False))
        ],
        "unstated": formatter.listed(unstated),
        "unreviewed": formatter.listed(k for k in ours if not (ours[k].known and theirs[k].known)),
    }


def _change(
    at: StepContext, card: Card, rival: Card, tradeoff: Tradeoff
) -> tuple[list[Mark], str, str]:
    """A difference in words, and the figures of the two products."""
    key = tradeoff.feature
    ours, theirs = (
        each.values[key]
        if tradeoff.on == "value"
        else f"{opinions_of(at, each, [key])[key].score} of 5"
        for each in (card, rival)
    )
    return [mark(at, card, rival.id, tradeoff)], ours, theirs
