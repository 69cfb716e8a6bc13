"""A product's verdict, for pages that have no visit to lead on to."""

from typing import NamedTuple
from urllib.parse import quote

from django.utils.text import capfirst, get_text_list

from explain.pages.verdict import Point, Rival, verdict
from recsite.shop.context import ShopContext
from recsite.shop.formatting import Card

MOST_DIFFERENCES = 3


class Alternative(NamedTuple):
    why: str
    card: Card
    address: str
    differences: str


class VerdictInWords(NamedTuple):
    summary: str
    points: list[tuple[str, list[tuple[str, str]]]]  # under a heading, each with what backs it
    alternatives: list[Alternative]


def public_address(slug: str, product: str) -> str:
    """Not reversed: in a frame, that would put the visit's token in it."""
    return f"/shop/{slug}/products/{quote(product)}/"


def verdict_in_words(shop: ShopContext, card: Card) -> VerdictInWords | None:
    if not shop.shows_opinions:
        return None
    formatter, found = shop.formatter, verdict(shop.formatter.snapshot, card.id)

    def subject(point: Point) -> str:
        is_opinion = point.on == "opinion"
        return (formatter.subjects if is_opinion else formatter.labels).get(point.key, point.label)

    def backed(point: Point) -> tuple[str, str]:
        counts = f"{point.positive:,} for, {point.negative:,} against"
        return capfirst(subject(point)), card.values[point.key] if point.on == "value" else counts

    def alternative(why: str, rival: Rival) -> Alternative:
        words = [formatter.phrases[each] for each in rival.tradeoffs]
        gains = sum(each.better for each in rival.tradeoffs)
        told = ", ".join([*words[:gains][:MOST_DIFFERENCES], *words[gains:][:MOST_DIFFERENCES]])
        address = public_address(shop.catalog.slug, rival.product)
        return Alternative(why, formatter.card(rival.product), address, told)

    parts = [
        ("Praised for", found.praised),
        ("Faulted for", found.faulted),
        ("Good for", found.uses),
        ("Look elsewhere for", found.elsewhere),
    ]
    if not (parts := [(heading, points) for heading, points in parts if points]):
        return None
    rivals = {"Cheaper": found.cheaper, "Better rated": found.better}
    return VerdictInWords(
        " ".join(
            f"{heading} {get_text_list([subject(each).lower() for each in points], 'and')}."
            for heading, points in parts
        ),
        [(heading, [backed(each) for each in points]) for heading, points in parts],
        [alternative(why, rival) for why, rival in rivals.items() if rival],
    )
