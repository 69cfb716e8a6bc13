"""The critiques that can be made of a product, and how many products each would leave."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from critiquing.critiques import Wish, improvement
from critiquing.domain import PRICE
from critiquing.facets import level
from critiquing.preferences import Aspect, Bound
from critiquing.products import Products
from critiquing.ranking.matching import Sieve
from critiquing.ranking.utility import facet_worth
from explain.conversation import bounds_after
from explain.settings import Settings
from explain.snapshot import Snapshot
from explain.titles import phrase
from explain.turns import Tradeoff, Turn
from explain.weights import on_feature_axis


@dataclass(frozen=True)
class Option:
    """A critique of one wish."""

    wish: Wish
    label: str
    leaves: int  # the matches on the page that it leads to
    drops: tuple[Bound, ...]  # the older bounds that it would let go of


def options(snapshot: Snapshot, settings: Settings, turn: Turn, product: str) -> list[Option]:
    """For each feature in turn: keep it, improve its value or opinion, or give it up."""
    products = snapshot.products
    row = products.row(product)
    sieve = Sieve(products, turn.state.preferences, turn.state.dismissed)
    offered = []
    for key in products.domain.keys:
        aspects = _known_aspects(products, settings, row, key)
        wishes = [(Wish(feature=key, move="keep"), "keep")] if aspects else []
        wishes += [_improvement(products, key, on) for on in aspects]
        if products.domain.features[key].direction == "yes_no":
            has_it = level(products, key, "value")[row] == 1
            wishes = [each for each in wishes if not (has_it and each[0].move == "improve_value")]
        wishes.append((Wish(feature=key, move="give_up"), "give up"))
        offered += [_option(sieve, settings, turn, row, *each) for each in wishes]
    return offered


def quick_options(
    snapshot: Snapshot, settings: Settings, turn: Turn, product: str, count: int = 4
) -> list[Option]:
    """A lower price, then the improvements with most to gain. None leads to an empty page."""
    products = snapshot.products
    row = products.row(product)
    sieve = Sieve(products, turn.state.preferences, turn.state.dismissed)
    keys = products.domain.keys
    room = (1 - facet_worth(products)[:, :, row]) * on_feature_axis(snapshot, turn.page.weights)

    def useful(on: Aspect, gains: list[float]) -> Iterator[Option]:
        gain = dict(zip(keys, gains, strict=True))
        for key in sorted(keys, key=lambda key: (key != PRICE or on != "value", -gain[key])):
            if on in _known_aspects(products, settings, row, key):
                option = _option(sieve, settings, turn, row, *_improvement(products, key, on))
                if option.leaves:
                    yield option

    of_values = list(islice(useful("value", room[0].tolist()), count))
    spare = count - min(len(of_values), count - count // 3)
    of_opinions = list(islice(useful("opinion", room[1].tolist()), spare))
    return of_values[: count - len(of_opinions)] + of_opinions


def _known_aspects(products: Products, settings: Settings, row: int, key: str) -> list[Aspect]:
    aspects: list[Aspect] = ["value", "opinion"] if settings.shows_opinions else ["value"]
    return [on for on in aspects if not np.isnan(level(products, key, on)[row])]


def _improvement(products: Products, key: str, on: Aspect) -> tuple[Wish, str]:
    label = phrase(products.domain, Tradeoff(feature=key, on=on, better=True))
    return improvement(key, on), label


def _option(
    sieve: Sieve, settings: Settings, turn: Turn, row: int, wish: Wish, label: str
) -> Option:
    bounds, dropped = bounds_after(sieve, settings, turn.state.bounds, row, [wish])
    return Option(wish, label, int(np.count_nonzero(sieve.matches(bounds))), dropped)
