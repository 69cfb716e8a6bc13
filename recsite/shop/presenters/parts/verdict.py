"""The verdict on a product. Each of its claims is a count that opens to its sentences."""

from typing import Any, NamedTuple

from django.utils.text import capfirst, get_text_list

from critiquing.domain import PRICE
from explain.categories.titles import title_parts
from explain.pages import verdict as verdicts
from recsite.catalog.evidence import Side, quotations
from recsite.shop.context import ShopContext
from recsite.shop.formatting import Card

MOST_DIFFERENCES = 3  # of a rival, on each side


class Claim(NamedTuple):
    key: str
    label: str
    positive: int
    negative: int
    value: str = ""  # where the claim is a poor value, and no opinion
    quotation: str = ""
    is_unusual: bool = False


def verdict(shop: ShopContext, card: Card) -> dict[str, Any] | None:
    """None where verdicts are not shown, or there is nothing to say."""
    formatter = shop.formatter.plain
    if not shop.shows_verdicts or not any(found := verdicts.verdict(formatter.snapshot, card.id)):
        return None
    quoted = [point.key for point in (*found.praised, *found.faulted)]
    sentences = quotations(formatter.snapshot, card.id, quoted, count=4)
    used: set[str] = set()

    def claim(point: verdicts.Point, side: Side | None = None) -> Claim:
        if point.on == "value":
            return Claim(point.key, formatter.labels[point.key], 0, 0, card.values[point.key])
        on_side = (e for e in sentences.get(point.key, ()) if e.side == side and e.is_written)
        quote = next((each.sentence for each in on_side if each.sentence not in used), "")
        used.add(quote)
        label = formatter.subjects.get(point.key, capfirst(point.label))
        return Claim(point.key, label, point.positive, point.negative, "", quote, point.is_unusual)

    rivals = {"cheaper": found.cheaper, "better": found.better}
    if found.cheaper == found.better:
        rivals = {"cheaper and better": found.better}
    return {
        "praised": [claim(point, "for") for point in found.praised],
        "faulted": [claim(point, "against") for point in found.faulted],
        "uses": list(map(claim, found.uses)),
        "elsewhere": list(map(claim, found.elsewhere)),
        "rivals": [_rival(shop, card, kind, rival) for kind, rival in rivals.items() if rival],
    }


def _rival(shop: ShopContext, card: Card, kind: str, rival: verdicts.Rival) -> dict[str, Any]:
    formatter, sides = shop.formatter.plain, []
    for better in (True, False):
        own = [e for e in rival.tradeoffs if e.better == better and e[:2] != (PRICE, "value")]
        phrases = title_parts(formatter.domain, own[:MOST_DIFFERENCES])[not better]
        rest = len(own) - len(phrases)
        sides.append(get_text_list([*phrases, *[f"{rest} more"] * bool(rest)], "and"))
    gains, losses = map(capfirst, sides)
    return {"kind": kind, "card": formatter.card(rival.product), "gains": gains, "losses": losses}
