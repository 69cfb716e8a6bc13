"""A period's totals as tables, for the page and its CSV alike."""

import datetime
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from critiquing.domain import PRICE
from explain.needs.topics import is_topic
from explain.pages.verdict import verdict
from recsite.insight.summaries import Totals
from recsite.shop.formatting import Formatter

SEVERAL = 3  # the visits that must share typed words before they are shown
OFTEN = 3  # the visits that must have been shown a product before it counts as passed over
MOST_PRODUCTS, MOST_REASONS, MOST_BARS = 15, 3, 90
BANDS = 8  # of budgets, beside the open one
MEASURES = {"visits": "Visits", "choices": "Chose a product", "clicks": "Went to the seller"}

Rows = list[tuple[str, int]]


class Table(NamedTuple):
    name: str
    title: str
    rows: Rows
    typed: bool = False


class Span(NamedTuple):
    """One bar of the chart over time."""

    first: datetime.date
    last: datetime.date
    visits: int
    choices: int
    clicks: int


class ProductRow(NamedTuple):
    id: str
    name: str
    shown: int
    chosen: int
    clicked: int
    lost_on: Rows
    faults: Rows


def tables(formatter: Formatter, totals: Totals) -> list[Table]:
    def features(kind: str) -> Rows:
        counts = totals.of(kind).most_common()
        return [(formatter.labels.get(key, key), n) for key, n in counts if not is_topic(key)]

    def typed(name: str, title: str, kind: str) -> Table:
        shared = [(words, n) for words, n in totals.of(kind).most_common() if n >= SEVERAL]
        return Table(name, title, shared, typed=True)

    return [
        Table("budgets", "Budgets", _budgets(formatter, totals.of("budget"))),
        Table("priorities", "Priorities", features("priority")),
        typed("topics", "Topics", "topic"),
        typed("failed_searches", "Searches that found nothing", "search"),
        typed("unmet_needs", "Needs that found nothing", "unmet"),
        Table("obstacles", "Limits that left no product", features("obstacle")),
    ]


def spans(totals: Totals, first: datetime.date, last: datetime.date) -> list[Span]:
    """By the day, or by as many weeks as keep the bars few."""
    length = (last - first).days + 1
    width = 1 if length <= MOST_BARS else 7 * math.ceil(length / (7 * MOST_BARS))
    sums = [Counter[str]() for _ in range(0, length, width)]
    for day, counts in totals.days.items():
        sums[(datetime.date.fromisoformat(day) - first).days // width].update(counts)
    return [
        Span(
            first + datetime.timedelta(place * width),
            first + datetime.timedelta(min((place + 1) * width, length) - 1),
            *(counts[measure] for measure in MEASURES),
        )
        for place, counts in enumerate(sums)
    ]


def products(formatter: Formatter, totals: Totals) -> tuple[list[ProductRow], list[ProductRow]]:
    """Those most chosen, and those most shown and never chosen, of the ones still on sale."""
    shown, chosen, clicked = map(totals.of, ("shown", "chosen", "clicked"))
    info = formatter.snapshot.info
    winners = [each for each, _ in (chosen + clicked).most_common() if each in info]
    losers = [
        each
        for each, count in shown.most_common()
        if count >= OFTEN and each in info and not (chosen[each] or clicked[each])
    ]
    winners.sort(key=lambda each: -chosen[each])

    def row(product: str, lost_on: Rows) -> ProductRow:
        counts = shown[product], chosen[product], clicked[product]
        faults = [
            (formatter.subjects[point.key], point.negative)
            for point in verdict(formatter.snapshot, product).faulted
        ]
        return ProductRow(product, formatter.name(product), *counts, lost_on, faults)

    return (
        [row(each, []) for each in winners[:MOST_PRODUCTS]],
        [row(each, _lost_on(formatter, totals, each)) for each in losers[:MOST_PRODUCTS]],
    )


def csv_rows(formatter: Formatter, totals: Totals) -> Iterator[Sequence[object]]:
    yield "table", "key", "name", "detail", "count"
    for day, counts in sorted(totals.days.items()):
        yield from (("days", day, "", measure, counts[measure]) for measure in MEASURES)
    for table in tables(formatter, totals):
        yield from ((table.name, key, "", "", count) for key, count in table.rows)
    for kind in ("shown", "chosen", "clicked"):
        for product, count in totals.of(kind).most_common():
            name = formatter.name(product) if product in formatter.snapshot.info else ""
            yield "products", product, name, kind, count
    winners, losers = products(formatter, totals)
    for each in (*winners, *losers):
        yield from (("lost_on", each.id, each.name, *reason) for reason in each.lost_on)
        yield from (("faults", each.id, each.name, *fault) for fault in each.faults)


def _budgets(formatter: Formatter, counts: Counter[str]) -> Rows:
    """In bands of one round width. The last is open, so that a few huge budgets widen none."""
    if not counts or PRICE not in formatter.domain.features:
        return []
    values, visits = np.array([*map(float, counts)]), np.array([*counts.values()])
    usual = np.quantile(values, 0.9, method="inverted_cdf", weights=visits)
    widths = (digit * 10.0**power for power in range(15) for digit in (1, 2, 5))
    width = next((each for each in widths if each * BANDS >= usual), usual)
    bands = np.ceil(values / width).clip(1, BANDS + 1).astype(int)

    def name(band: int) -> str:
        low, high = (formatter.format(PRICE, end * width) for end in (band - 1, band))
        return (
            f"Up to {high}" if band == 1 else f"Over {low}" if band > BANDS else f"{low} to {high}"
        )

    sums = np.bincount(bands, visits).astype(int).tolist()
    return [(name(band), sums[band]) for band in range(bands.min(), len(sums))]


def _lost_on(formatter: Formatter, totals: Totals, product: str) -> Rows:
    phrases = formatter.phrases.items()
    words = {f"{each.feature} {each.on}": text for each, text in phrases if not each.better}
    counts = totals.of(f"lost {product}").most_common()
    return [(words[key], count) for key, count in counts if key in words][:MOST_REASONS]
