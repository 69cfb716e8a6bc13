"""How long a participant was gone from a task: paused, or with its page closed.

A closed browser reports nothing, so an absence is known by the way that a silence in the log ends.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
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
    signs: dict[int, list[Sign]] = defaultdict(list)
    steps = Step.objects.using(using).filter(visit__in=resumed)
    for visit, created in steps.values_list("visit", "created"):
        signs[visit].append(Sign(created.timestamp(), "step"))
    events = Event.objects.using(using).filter(visit__in=resumed)
    rows = events.values_list("visit", "created", "kind", "product", "step", "detail")
    for visit, created, kind, product, step, detail in rows.iterator():
        time = created.timestamp() - detail.get("ms_ago", 0) / 1000
        signs[visit].append(Sign(time, kind, (product, step, detail.get("on"))))
    found = {}
    for visit, marks in resumed.items():
        start, end = (each.timestamp() for each in spans[visit])
        during = (s for s in [*signs[visit], *(Sign(*m) for m in marks)] if start <= s.time <= end)
        found[visit] = sum(_absences(start, sorted(during, key=lambda sign: sign.time)))
    return found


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
