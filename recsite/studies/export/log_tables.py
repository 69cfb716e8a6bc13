"""The tables that hold what happened inside visits."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet, TextField
from django.db.models.functions import Cast

from recsite.catalog.models import Product
from recsite.shop.models import Event, Step, Visit, impressions
from recsite.studies.export.codebook import CsvRow, CsvTable, Variable, timestamp

VISIT = Variable("visit", "integer", "The visit; see tasks.csv")
NUMBER = Variable(
    "number", "integer", "Place in the visit, from 1. Steps and events share one sequence."
)
TIME = Variable("time", "datetime", "When the server stored it, in UTC")
PRODUCT = Variable("product", "string", "The product's id; see products.csv")
VERSION = Variable("version", "string", "The version of Recsite that stored it")
IN_A_VISIT = {"tasks": ["visit"]}
EVENT_KINDS = "; ".join(f"{kind}: {label}" for kind, label in Event.Kind.choices)


def steps_table(visits: QuerySet[Visit]) -> CsvTable:
    def rows() -> Iterator[CsvRow]:
        stored = _entries(Step, visits).values(
            *("visit", "number", "parent", "kind", "action", "state", "page", "version"),
            time=F("created"),
        )
        for step in stored.iterator(200):
            page = step["page"]
            yield step | {
                "product": step["action"].get("product"),
                "top": page["top"],
                "matches": page["matches"],
                "action": _json(step["action"]),
                "weights": _json(page["weights"]),
                "state": _json(step["state"]),
            }

    variables = [
        *(VISIT, NUMBER, TIME),
        Variable("parent", "integer", "The number of the step that was acted on"),
        Variable(
            "kind", "string", "The kind of action, such as start, critique, category or choose"
        ),
        Variable("product", "string", "The id of the product acted on, if any"),
        Variable("top", "string", "The id of the top candidate on the page that followed"),
        Variable("matches", "integer", "How many products then met every wish"),
        Variable("action", "string", "The action in full, as JSON"),
        Variable("weights", "string", "The weights that ranked the page, 1 to 5, as JSON"),
        Variable(
            "state", "string", "Preferences, bounds, shortlist and choice afterwards, as JSON"
        ),
        VERSION,
    ]
    description = "One row for each action that changed a visit's state"
    return CsvTable("steps", description, variables, rows, ["visit", "number"], IN_A_VISIT)


def impressions_table(visits: QuerySet[Visit]) -> CsvTable:
    def rows() -> Iterator[CsvRow]:
        stored = (
            _entries(Step, visits).exclude(kind="choose").values_list("visit", "number", "page")
        )
        for visit, number, page in stored.iterator(200):
            for shown in impressions(page):
                yield {"visit": visit, "step": number, **shown._asdict()}

    variables = [
        VISIT,
        Variable("step", "integer", "The number of the step whose page this was"),
        Variable("rank", "integer", "Place down the whole page, from 1"),
        Variable("section", "string", "top, category or other"),
        Variable("category", "integer", "The category's place on the page, from 1"),
        Variable("title", "string", "The category's title"),
        Variable("position", "integer", "Place within the section or category, from 1"),
        PRODUCT,
    ]
    description = "One row for each product on each page of results. See also `seen` events."
    return CsvTable(
        "impressions", description, variables, rows, ["visit", "step", "rank"], IN_A_VISIT
    )


def events_table(visits: QuerySet[Visit]) -> CsvTable:
    variables = [
        *(VISIT, NUMBER, TIME),
        Variable("step", "integer", "The number of the step on screen, if any"),
        Variable("kind", "string", EVENT_KINDS),
        PRODUCT,
        Variable("feature", "string", "The feature's key, if it is about one"),
        Variable(
            "detail",
            "string",
            "More, as JSON. `ms` is a duration, `ms_ago` how long before `time` the browser "
            "observed it, and `during` marks a look on the switching page.",
        ),
        VERSION,
    ]
    description = "One row for each look that changed no state. Also in events.jsonl."
    key = ["visit", "number"]
    return CsvTable("events", description, variables, lambda: _events(visits), key, IN_A_VISIT)


def event_lines(visits: QuerySet[Visit]) -> Iterator[str]:
    for event in _events(visits):
        detail = event.pop("detail")
        event["time"] = timestamp(event["time"])
        yield f'{json.dumps(event)[:-1]}, "detail": {detail}}}\n'


def products_table(visits: QuerySet[Visit]) -> CsvTable:
    def rows() -> Iterator[CsvRow]:
        used = Product.objects.using(visits.db).filter(
            dataset__storedsnapshot__in=visits.values("snapshot")
        )
        named = used.values("name", snapshot=F("dataset__storedsnapshot"), product=F("key"))
        return named.order_by("dataset", "row").iterator()  # type: ignore[return-value]

    variables = [
        Variable("snapshot", "integer", "The catalog's snapshot; see tasks.csv"),
        Variable("product", "string", "The product's id"),
        Variable("name", "string", "Its name"),
    ]
    description = "One row for each product of each snapshot that a visit used"
    return CsvTable("products", description, variables, rows, ["snapshot", "product"])


def _entries(model: type[Step | Event], visits: QuerySet[Visit]) -> QuerySet[Any]:
    rows = model.objects.using(visits.db).filter(visit__in=visits.values("pk"))
    return rows.order_by("visit", "number")


def _events(visits: QuerySet[Visit]) -> Iterator[CsvRow]:
    """`detail` stays JSON text, and times are parsed here: Django's converters are slow."""
    stored = _entries(Event, visits).values(
        *("visit", "number", "step", "kind", "product", "feature", "version"),
        time=Cast("created", TextField()),
        json=Cast("detail", TextField()),
    )
    for event in stored.iterator():
        event["time"], event["detail"] = datetime.fromisoformat(event["time"]), event.pop("json")
        yield event


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
