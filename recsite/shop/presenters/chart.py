"""Price against fit, as places on a chart. Places are percentages, so that text keeps its size."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from django.http import QueryDict

from critiquing.domain import PRICE
from critiquing.facets import level
from critiquing.types import Floats, Ints
from recsite.shop.context import StepContext
from recsite.shop.models import Event
from recsite.shop.presenters import Presentation
from recsite.shop.presenters.parts.offers import ranked_offers

MOST_DOTS = 200
MOST_BEST_BUYS = 16
MOST_TICKS = 5
BEYOND = 1.4  # how far the chart reaches past the prices of the matches
MARGIN = 4  # percent of the plot, on each side
# In pixels: the plot at its smallest on each kind of screen, and a numbered dot.
PLOT_SIZES, NUMBER_SIZE = {"narrow": (260, 320), "wide": (480, 320)}, 22


def chart(at: StepContext, query: QueryDict) -> Presentation:
    at.require(PRICE in at.formatter.valued and at.settings.critiques)
    rows = _thinned(at.ranking.best_buys(), MOST_BEST_BUYS)
    ids = [at.formatter.products.ids[row] for row in rows]
    values = {"tab": "chart", "buys": ranked_offers(at, ids), "plot": _plot(at, rows)}
    return Presentation("shop/chart.html", values, Event(kind="chart", detail={"shown": ids}))


def _plot(at: StepContext, best_buys: Ints) -> dict[str, Any] | None:
    """The dots, the steps between the best buys, and the axes. None if no product has a price."""
    ranking, formatter = at.ranking, at.formatter
    prices, scores = level(formatter.products, PRICE, "value"), 100 * ranking.scores
    priced = prices > 0
    best_buys = best_buys[priced[best_buys]]
    matching = _thinned(np.flatnonzero(priced & ranking.meets), MOST_DOTS)
    near = priced.copy()
    if len(matching):
        reach = prices[priced & ranking.meets]
        near &= (prices >= reach.min() / BEYOND) & (prices <= reach.max() * BEYOND)
    outside = _thinned(
        np.flatnonzero(near & ~ranking.meets), max(MOST_DOTS - len(matching), MOST_DOTS // 4)
    )
    drawn = np.concatenate([matching, outside, best_buys])
    if not len(drawn):
        return None
    cheapest, dearest = prices[drawn].min(), prices[drawn].max()
    lowest, highest = (
        5 * math.floor(scores[drawn].min() / 5),
        5 * math.floor(scores[drawn].max() / 5) + 5,
    )

    def across(values: Floats) -> list[str]:
        return _places(np.log(values), math.log(cheapest), math.log(dearest))

    def down(values: Floats) -> list[str]:
        return _places(-values, -highest, -lowest)

    def dots(rows: Ints) -> list[tuple[str, str, str, str]]:
        ids = formatter.products.ids
        notes = [
            f"{formatter.name(ids[row])[:60]}, {formatter.format(PRICE, prices[row])}"
            for row in rows.tolist()
        ]
        return list(
            zip(
                across(prices[rows]),
                down(scores[rows]),
                map(str, rows.tolist()),
                notes,
                strict=True,
            )
        )

    price_ticks = _round_prices(cheapest, dearest)
    fit_ticks = np.arange(lowest, highest + 1, 5 if highest - lowest <= 30 else 10, dtype=float)
    buys = dots(best_buys)
    return {
        "matching": dots(np.setdiff1d(matching, best_buys)),
        "outside": dots(outside),
        "buys": list(zip(buys, _crowding(buys), strict=True)),
        "links": [(left[0], left[1], right[0], right[1]) for left, right in pairwise(buys)],
        "across": zip(
            across(price_ticks),
            [formatter.format(PRICE, tick) for tick in price_ticks],
            strict=True,
        ),
        "down": zip(down(fit_ticks), [f"{tick:g}" for tick in fit_ticks], strict=True),
        "unpriced": int(np.count_nonzero(~priced)),
        "thinned": len(matching) + len(outside) < np.count_nonzero(near),
    }


def _crowding(dots: list[tuple[str, str, str, str]]) -> list[str]:
    """For each dot, the screens on which its number would cover an earlier one's."""
    places = np.array([[float(place.rstrip("%")) for place in dot[:2]] for dot in dots]) / 100
    crowded: list[list[str]] = [[] for _ in dots]
    for screen, size in PLOT_SIZES.items():
        numbered: list[Floats] = []
        for place, screens in zip(places, crowded, strict=True):
            if any(math.hypot(*(place - other) * size) < NUMBER_SIZE for other in numbered):
                screens.append(f"crowded-{screen}")
            else:
                numbered.append(place)
    return [" ".join(screens) for screens in crowded]


def _thinned(rows: Ints, most: int) -> Ints:
    """Evenly spaced, with both ends kept."""
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]


def _places(values: Floats, low: float, high: float) -> list[str]:
    shares = (values - low) / (high - low) if high > low else np.full(len(values), 0.5)
    return [f"{MARGIN + share * (100 - 2 * MARGIN):.1f}%" for share in shares.tolist()]


def _round_prices(low: float, high: float) -> Floats:
    """Round figures within the range, as many as fit on a phone."""
    decades = 10.0 ** np.arange(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    for multiples in ([1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]):
        ticks = np.outer(decades, multiples).ravel()
        ticks = ticks[(ticks >= low) & (ticks <= high)]
        if len(ticks) < MOST_TICKS:
            break
    return ticks if len(ticks) > 1 else np.unique([low, high])
