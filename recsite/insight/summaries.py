"""Keeping summaries true to the log, so that a shopper's action writes nothing for them.

A summary counts only while its fingerprint is that of its visits. Any step, event, erasure or
opting out changes the fingerprint.
"""

import datetime
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count, F, Max, Min, QuerySet, Sum

from recsite.catalog.models import Catalog
from recsite.insight.models import BLOCK, Summary
from recsite.shop.models import Visit

RULES = 1  # raise it when `facts` changes, and all is counted again
WORKER_SECONDS, WORKER_PAUSE = 2.0, 60.0
_next_look = 0.0


class Block(NamedTuple):
    number: int
    fingerprint: str
    visits: int
    first: datetime.datetime
    last: datetime.datetime


@dataclass
class Totals:
    """In how many of a period's visits each thing happened."""

    days: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    parts: dict[str, list[dict[str, int]]] = field(default_factory=lambda: defaultdict(list))
    uncounted: int = 0  # visits that there was no time for yet

    def of(self, kind: str) -> Counter[str]:
        found: dict[str, int] = defaultdict(int)
        for part in self.parts[kind]:
            for key, count in part.items():
                found[key] += count
        return Counter(found)


def totals(catalog_id: int, first: datetime.date, last: datetime.date, seconds: float) -> Totals:
    """Of the visits begun on these days, spending about `seconds` on those not yet summarised."""
    blocks = [b for b in _blocks(catalog_id) if b.first.date() <= last and b.last.date() >= first]
    _summarise(catalog_id, _stale(catalog_id, blocks), seconds)
    waiting = {block.number: block for block in blocks}
    span = min(waiting, default=0), max(waiting, default=0)
    stored = Summary.objects.filter(catalog_id=catalog_id, block__range=span)
    found, since, until = Totals(), first.isoformat(), last.isoformat()
    for number, fingerprint, days in stored.values_list("block", "fingerprint", "counts"):
        if number not in waiting or waiting[number].fingerprint != fingerprint:
            continue
        del waiting[number]
        for day, kinds in days.items():
            if since <= day <= until:
                found.days[day].update(kinds["total"])
                for kind, counts in kinds.items():
                    found.parts[kind].append(counts)
    found.uncounted = sum(block.visits for block in waiting.values())
    return found


def catch_up() -> None:
    """A little of the worker's idle time. The newest block is left, as it is still changing."""
    global _next_look
    if time.monotonic() < _next_look:
        return
    _next_look = time.monotonic() + WORKER_PAUSE
    for catalog_id in Catalog.objects.filter(deleted=False).values_list("pk", flat=True):
        blocks = _blocks(catalog_id)
        stale = _stale(catalog_id, blocks)
        true = {block.number for block in blocks} - {block.number for block in stale}
        summaries = Summary.objects.filter(catalog_id=catalog_id)
        if untrue := set(summaries.values_list("block", flat=True)) - true:
            summaries.filter(block__in=list(untrue)[:900]).delete()
        if not _summarise(catalog_id, [b for b in stale if b != blocks[0]], WORKER_SECONDS):
            _next_look = 0
            return


def _counted(catalog_id: int) -> QuerySet[Visit]:
    """No study's visits, and none of those who opted out."""
    return Visit.objects.filter(snapshot__catalog=catalog_id, exit_url="", exportable=True)


def _blocks(catalog_id: int) -> list[Block]:
    """The newest first. Places are summed as cubes too, so that a swap of visits shows."""
    rows = _counted(catalog_id).values(block=F("pk") / BLOCK).order_by("-block")
    place = F("pk") % BLOCK
    sums = [Count("pk"), Sum("length"), Sum(place), Sum(place * place * place)]
    names = {f"sum{number}": each for number, each in enumerate(sums)}
    rows = rows.annotate(**names, first=Min("created"), last=Max("created"))
    return [
        Block(number, " ".join(map(str, [RULES, *found, first.date()])), found[0], first, last)
        for number, first, last, *found in rows.values_list("block", "first", "last", *names)
    ]


def _stale(catalog_id: int, blocks: list[Block]) -> list[Block]:
    stored = dict(Summary.objects.filter(catalog_id=catalog_id).values_list("block", "fingerprint"))
    return [block for block in blocks if stored.get(block.number) != block.fingerprint]


def _summarise(catalog_id: int, blocks: list[Block], seconds: float) -> bool:
    """Whether there was time for them all."""
    deadline = time.monotonic() + seconds
    for block in blocks:
        if time.monotonic() > deadline:
            return False
        from recsite.insight.facts import count_by_day  # heavy, and the worker seldom needs it

        start = block.number * BLOCK
        counts = count_by_day(_counted(catalog_id).filter(pk__gte=start, pk__lt=start + BLOCK))
        Summary.objects.update_or_create(
            {"fingerprint": block.fingerprint, "counts": counts},
            catalog_id=catalog_id,
            block=block.number,
        )
    return True
