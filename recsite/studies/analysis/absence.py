"""How long a participant was gone from a task: paused, or with its page closed.

A closed browser reports nothing, so an absence is known by the way that a silence in the log ends.
"""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from recsite.shop.models import Event, Step
from recsite.studies.models import Task

LONGEST_SILENCE = 600  # seconds on one page, without even scrolling to another product
ON_ONE_PAGE = (Event.Kind.SEEN, Event.Kind.UNFOLD, Event.Kind.AWAY)


class Sign(NamedTuple):
    """Of life."""

    time: float
    kind: str
    product: Any = None  # that came into view, and where


def seconds_absent(spans: Mapping[int, tuple[datetime, datetime]], using: str) -> dict[int, float]:
    """For those of these visits that are tasks, each between its start and its choice."""
    resumed = dict(
        Task.objects.using(using).filter(visit__in=spans).values_list("visit", "resumed")
    )
    signs = {visit: [Sign(*mark) for mark in marks] for visit, marks in resumed.items()}
    steps = Step.objects.using(using).filter(visit__in=resumed)
    for visit, created in steps.values_list("visit", "created"):
        signs[visit].append(Sign(created.timestamp(), "step"))

    def absent(visit: int, events: Iterable[Sign] = ()) -> float:
        start, end = (each.timestamp() for each in spans[visit])
        during = (sign for sign in chain(signs[visit], events) if start <= sign.time <= end)
        return sum(_absences(start, sorted(during, key=lambda sign: sign.time)))

    events = Event.objects.using(using).filter(visit__in=resumed).order_by("visit", "number")
    rows = events.values_list("visit", "created", "kind", "product", "step", "detail").iterator()
    # A visit at a time, since all their events together may be millions.
    found = {
        visit: absent(visit, (_sign(*row[1:]) for row in its))
        for visit, its in groupby(rows, itemgetter(0))
    }
    return {visit: found[visit] if visit in found else absent(visit) for visit in resumed}


def _sign(created: datetime, kind: str, product: str, step: int | None, detail: Any) -> Sign:
    time = created.timestamp() - detail.get("ms_ago", 0) / 1000
    return Sign(time, kind, (product, step, detail.get("on")))


def _absences(last: float, signs: Iterable[Sign]) -> Iterator[float]:
    seen: set[Any] = set()
    for time, kind, product in signs:
        reopened = kind == Event.Kind.SEEN and product in seen  # a page reports each just once
        unexplained = time - last > LONGEST_SILENCE and kind != Event.Kind.AWAY
        if kind == "returned" or reopened or unexplained:
            yield time - last
        if reopened or kind not in ON_ONE_PAGE:
            seen.clear()
        if kind == Event.Kind.SEEN:
            seen.add(product)
        last = time
