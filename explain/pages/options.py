"""The critiques that can be made of a product, and how many products each would leave."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from critiquing.critiques import Wish, bounds_after, improvement
from critiquing.domain import PRICE
from critiquing.facets import ASPECTS, level
from critiquing.preferences import Aspect
from critiquing.ranking.utility import facet_worth
from explain.categories.titles import phrase
from explain.ranking import Ranking
from explain.turns import Option, Tradeoff

QUICK_OPTIONS = 4


def options(ranking: Ranking, row: int, key: str) -> list[Option]:
    """Keep a feature, improve its value or its opinion, or give it up."""
    products, aspects = ranking.products, _known_aspects(ranking, row, key)
    offered = [_option(ranking, row, Wish(feature=key, move="keep"), "keep")] if aspects else []
    if products.domain.features[key].direction == "yes_no" and level(products, key, "value")[row]:
        aspects = [on for on in aspects if on != "value"]
    offered += [_improvement(ranking, row, key, on) for on in aspects]
    return [*offered, _option(ranking, row, Wish(feature=key, move="give_up"), "give up")]


def quick_options(ranking: Ranking, row: int) -> tuple[Option, ...]:
    """A lower price, then the improvements with most to gain. None leads to an empty page."""
    keys, count = ranking.products.domain.keys, QUICK_OPTIONS
    room = (1 - facet_worth(ranking.products)[:, :, row]) * ranking.weights

    def useful(on: Aspect) -> Iterator[Option]:
        gain = dict(zip(keys, room[ASPECTS.index(on)].tolist(), strict=True))
        for key in sorted(keys, key=lambda key: (key != PRICE or on != "value", -gain[key])):
            if on in _known_aspects(ranking, row, key):
                option = _improvement(ranking, row, key, on)
                if option.leaves:
                    yield option

    of_values = list(islice(useful("value"), count))
    of_opinions = list(islice(useful("opinion"), count - min(len(of_values), count - count // 3)))
    return *of_values[: count - len(of_opinions)], *of_opinions


def _known_aspects(ranking: Ranking, row: int, key: str) -> list[Aspect]:
    aspects = ASPECTS[: 1 + ranking.settings.shows_opinions]
    return [on for on in aspects if not np.isnan(level(ranking.products, key, on)[row])]


def _improvement(ranking: Ranking, row: int, key: str, on: Aspect) -> Option:
    label = phrase(ranking.products.domain, Tradeoff(key, on, better=True))
    return _option(ranking, row, improvement(key, on), label)


def _option(ranking: Ranking, row: int, wish: Wish, label: str) -> Option:
    bounds, dropped = bounds_after(ranking.sieve, ranking.state.bounds, row, [wish])
    leaves = int(np.count_nonzero(ranking.sieve.matches(bounds)))
    return Option(wish=wish, label=label, leaves=leaves, drops=dropped)
