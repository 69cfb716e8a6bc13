"""All that a catalog states of a product."""

from typing import NamedTuple

from critiquing.domain import PRICE
from recsite.catalog.storage import snapshots
from recsite.shop.context import ShopContext
from recsite.shop.formatting import Card


class Specification(NamedTuple):
    label: str
    value: str  # empty if it is not stated
    usual: str = ""  # the catalog's median


def specifications(shop: ShopContext, card: Card) -> list[Specification]:
    """Its features, and then the rest of its listing."""
    formatter, found = shop.formatter, []
    for key, feature in formatter.domain.features.items():
        has_median = key in formatter.valued and feature.direction != "yes_no"
        usual = formatter.format(key, formatter.quartiles[key][2]) if has_median else ""
        if key in card.values or (key in formatter.valued and key != PRICE):
            found.append(Specification(formatter.labels[key], card.values.get(key, ""), usual))
    others = snapshots.specifications(formatter.snapshot, [card.id])[card.id]
    return found + [Specification(label, text) for label, text in others.items()]
