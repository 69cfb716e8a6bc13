"""A verdict on one product, made only of what is counted."""

from typing import NamedTuple

import numpy as np

from critiquing.domain import PRICE
from critiquing.facets import level, smallest_difference
from critiquing.preferences import Aspect
from critiquing.products import FEWEST_REVIEWS, Products
from critiquing.ranking.matching import choice_codes
from critiquing.ranking.order import POOR
from critiquing.ranking.resemblance import distances
from critiquing.ranking.utility import facet_worth
from critiquing.types import Bools, Ints
from explain.categories.tradeoffs import BEYOND_CHANCE, differences
from explain.needs.topics import topic_label
from explain.needs.uses import common_uses
from explain.snapshot import Snapshot
from explain.turns import Tradeoff

MOST_POINTS = 3
FAULTED_SHARE = 0.25  # of the reviews that take a side
NEAREST = 15
RIVAL_REVIEWS = 10
STARS_APART = 0.1
LEAST_STARS = 3.5


class Point(NamedTuple):
    """A feature or a use, and the reviews on each side. Its key opens to their sentences."""

    key: str
    label: str
    positive: int
    negative: int
    on: Aspect = "opinion"  # "value" where the point is the product's poor value
    is_unusual: bool = False  # it is faulted, and under the usual by more than chance


class Rival(NamedTuple):
    product: str
    tradeoffs: tuple[Tradeoff, ...]  # every difference that matters, its gains first


class Verdict(NamedTuple):
    """Any part is empty where the reviews do not say. No feature or use is in two."""

    praised: list[Point]
    faulted: list[Point]
    uses: list[Point]  # that its owners speak well of, and no less often than others' do
    elsewhere: list[Point]  # whoever cares about these should look elsewhere
    cheaper: Rival | None
    better: Rival | None  # it has more stars, and more gains than losses, price aside


def verdict(snapshot: Snapshot, product: str) -> Verdict:
    snapshot = snapshot.plain
    products, row = snapshot.products, snapshot.products.row(product)
    opinions, domain = products.opinions, products.domain
    counts = zip(opinions.positive[row].tolist(), opinions.negative[row].tolist(), strict=True)
    features = [
        Point(key, domain.features[key].label, *sides)
        for key, sides in zip(domain.keys, counts, strict=True)
    ]
    tallies = common_uses(snapshot)
    uses = [
        Point(key, topic_label(key), int(tally.positive[row]), int(tally.negative[row]))
        for key, tally in tallies.items()
    ]
    unfit = [each for each in uses if each.negative >= max(FEWEST_REVIEWS, each.positive + 1)]
    shortcomings = _shortcomings(products, row, features)
    unusual = {each.key for each in shortcomings if each.on == "opinion"}
    faulted = _most([each for each in features if _is_faulted(each)], "negative")
    unsaid = [each for each in shortcomings if each.key not in {p.key for p in faulted}]
    elsewhere = [*unsaid, *_most(unfit, "negative")][:MOST_POINTS]
    poor = {each.key for each in elsewhere}
    return Verdict(
        _most([e for e in features if _is_praised(e) and e.key not in poor], "positive"),
        [each._replace(is_unusual=each.key in unusual) for each in faulted],
        _most(
            [u for u in uses if _is_praised(u) and tallies[u.key].standing[row] >= 0], "positive"
        ),
        elsewhere,
        *_rivals(snapshot, row),
    )


def _is_faulted(point: Point) -> bool:
    return point.negative >= max(FEWEST_REVIEWS, FAULTED_SHARE * (point.positive + point.negative))


def _is_praised(point: Point) -> bool:
    return point.positive >= max(FEWEST_REVIEWS, point.negative + 1) and not _is_faulted(point)


def _most(points: list[Point], side: str) -> list[Point]:
    return sorted(points, key=lambda point: -getattr(point, side))[:MOST_POINTS]


def _shortcomings(products: Products, row: int, features: list[Point]) -> list[Point]:
    """Opinions under the usual by more than chance, then values among the catalog's poorest."""
    opinions = products.opinions
    behind = (opinions.typical - opinions.mean[row]) / opinions.error[row]
    found = [
        features[column]
        for column in np.argsort(-behind, kind="stable")
        if behind[column] > BEYOND_CHANCE and _is_faulted(features[column])
    ]
    is_poor = (facet_worth(products)[0, :, row] < POOR) & ~np.isnan(products.values[row])
    for point, poor in zip(features, is_poor & products.has_values, strict=True):
        is_number = products.domain.features[point.key].direction != "yes_no"
        if poor and is_number and point.key != PRICE and point not in found:
            found.append(point._replace(on="value"))
    return found


def _rivals(snapshot: Snapshot, row: int) -> tuple[Rival | None, Rival | None]:
    products, stars = snapshot.products, snapshot.products.opinions.stars
    apart = distances(products, row, {}, snapshot.themes)
    among = (products.opinions.reviews >= RIVAL_REVIEWS) & ~(stars < LEAST_STARS)
    among &= products.family != products.family[row]
    for key in set(products.domain.choice_keys) - {"brand"}:
        if products.choices[key][row]:  # a hotel in another city is no rival
            codes = choice_codes(products, key)[1]
            among &= codes == codes[row]
    cheaper = np.zeros_like(among)
    if PRICE in products.domain.keys:
        prices = level(products, PRICE, "value")
        step = smallest_difference(products.domain.features[PRICE], prices[row])
        cheaper = prices <= prices[row] - step
        among &= ~np.isnan(prices) | np.isnan(prices).all()

    def nearest(candidates: Bools, count: int) -> list[Rival]:
        rows: Ints = np.flatnonzero(among & candidates)
        rows = rows[np.argsort(apart[rows], kind="stable")[:count]]
        found = differences(products, row, rows, with_opinions=True)
        return [Rival(products.ids[each], how) for each, how in zip(rows, found, strict=True)]

    better = filter(_gains_more, nearest(stars >= stars[row] + STARS_APART, NEAREST))
    return next(iter(nearest(cheaper, 1)), None), next(better, None)


def _gains_more(rival: Rival) -> bool:
    signs = [1 if each.better else -1 for each in rival.tradeoffs if each[:2] != (PRICE, "value")]
    return sum(signs) > 0
