"""What the log of a visit says about the search."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from django.db.models import Case, F, JSONField, When

from recsite.shop.models import Event, Step
from recsite.studies.analysis.absence import seconds_absent

Shape = Literal["score", "skewed", "yes_no"]
CYCLES = ("critique", "category", "restate", "relax", "widen", "need", "forget")


class Measure(NamedTuple):
    label: str
    shape: Shape
    description: str


MEASURES = {
    "switched": Measure(
        "Switching rate",
        "yes_no",
        "Whether another product was preferred once the whole catalog was shown",
    ),
    "seconds": Measure(
        "Time (seconds)",
        "skewed",
        "Seconds from the start of the visit to the choice, less those absent from a task",
    ),
    "cycles": Measure(
        "Cycles",
        "skewed",
        "Critiques, typed or not, categories chosen, and changes of preferences or limits after "
        "the first page. Empty in a task with the interface `filters`, whose filtering is in "
        "`list` events.",
    ),
    "products_opened": Measure(
        "Product pages opened", "skewed", "Times that a product's page was opened"
    ),
    "reviews_opened": Measure(
        "Review pages opened", "skewed", "Times that a page of whole reviews was opened"
    ),
    "evidence_opened": Measure(
        "Evidence opened", "skewed", "Times that the sentences behind an opinion were opened"
    ),
    "seconds_away": Measure("Time away (seconds)", "skewed", "Seconds spent away from the tab"),
}
COUNTED: dict[str, str] = {
    Event.Kind.PRODUCT: "products_opened",
    Event.Kind.REVIEWS: "reviews_opened",
    Event.Kind.EVIDENCE: "evidence_opened",
}


@dataclass
class Effort:
    """One visit in figures."""

    started: datetime
    ended: datetime | None = None
    chosen: str | None = None
    seconds: float | None = None
    seconds_absent: float = 0.0
    cycles: int | None = 0
    products_opened: int = 0
    reviews_opened: int = 0
    evidence_opened: int = 0
    seconds_away: float = 0.0


def efforts(visits: Iterable[tuple[int, datetime]], using: str = "default") -> dict[int, Effort]:
    """Measure some hundreds of visits, each given by its id and its start."""
    found = {visit: Effort(started) for visit, started in visits}
    choice = Case(When(kind="choose", then=F("action")), output_field=JSONField())
    steps = Step.objects.using(using).filter(visit__in=found, kind__in=[*CYCLES, "choose"])
    rows = steps.order_by("number").values_list("visit", "created", "version", choice)
    spans = {}
    for visit, created, version, action in rows:
        effort = found[visit]
        if action:
            effort.ended, effort.chosen = created, action["product"]
            effort.seconds = round((created - effort.started).total_seconds(), 3)
            if version != "1.0.0":  # whose times may be published, and so stay as they were
                spans[visit] = effort.started, created
        else:
            effort.cycles = (effort.cycles or 0) + 1
    for visit, absent in seconds_absent(spans, using).items():
        effort = found[visit]
        effort.seconds_absent = round(absent, 3)
        effort.seconds = round((effort.seconds or 0) - effort.seconds_absent, 3)
    events = Event.objects.using(using).filter(visit__in=found, kind__in=[*COUNTED, "away"])
    for visit, kind, detail in events.values_list("visit", "kind", "detail").iterator():
        effort = found[visit]
        if kind == "away":
            effort.seconds_away = round(effort.seconds_away + detail["ms"] / 1000, 3)
        elif detail.get("during") != "switching":
            setattr(effort, COUNTED[kind], getattr(effort, COUNTED[kind]) + 1)
    return found


def shape_of(outcome: str) -> Shape:
    """Any outcome that is no measure is a scale."""
    return MEASURES[outcome].shape if outcome in MEASURES else "score"
