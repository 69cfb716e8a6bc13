"""The tables that hold what happened inside visits."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet, TextField
from django.db.models.functions import Cast

from explain.turns import Page
from recsite.catalog.models import Product
from recsite.shop.models import Event, Step, Visit
from recsite.studies.export.codebook import CsvRow, CsvTable, Variable, timestamp

VISIT = Variable("visit", "integer", "The visit; see tasks.csv")
NUMBER = Variable(
    "number", "integer", "Place in the visit, from 1. Steps and events share one sequence."
)
TIME = Variable("time", "datetime", "When the server stored it, in UTC")
PRODUCT = Variable("product", "string", "The product's id; see products.csv")
VERSION = Variable("version", "string", "The version of Recsite that stored it")
STEP = Variable("step", "integer", "The number of the step whose page this was")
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
        for step, page in _pages(visits):
            places = (
                (section, category, position, product)
                for section, category, products in page.sections
                for position, product in enumerate(products, 1)
            )
            for rank, (section, category, position, product) in enumerate(places, 1):
                notes = page.notes.get(product)
                reviewers, feature = page.endorsements.get(product, (None, None))
                yield step | {
                    "rank": rank,
                    "section": section,
                    "category": category and 1 + page.categories.index(category),
                    "title": category and category.title,
                    "position": position,
                    "product": product,
                    "satisfied_reviewers": reviewers,
                    "who_care_about": feature,
                    "notes": notes and notes.model_dump_json(exclude_defaults=True),
                }

    variables = [
        *(VISIT, STEP),
        Variable("rank", "integer", "Place down the whole page, from 1"),
        Variable("section", "string", "top, category, reviewers_chose or other"),
        Variable("category", "integer", "The category's place on the page, from 1"),
        Variable("title", "string", "The category's title"),
        Variable("position", "integer", "Place within the section or category, from 1"),
        PRODUCT,
        Variable("satisfied_reviewers", "integer", "In reviewers_chose, the count in its reason"),
        Variable("who_care_about", "string", "The key of the feature that the reason named"),
        Variable("notes", "string", "Its differences, warnings and the like, as JSON"),
    ]
    description = "One row for each product on each page of results. See also `seen` events."
    key = ["visit", "step", "rank"]
    return CsvTable("impressions", description, variables, rows, key, IN_A_VISIT)


def quick_critiques_table(visits: QuerySet[Visit]) -> CsvTable:
    def rows() -> Iterator[CsvRow]:
        for step, page in _pages(visits):
            for position, option in enumerate(page.quick, 1):
                offered = option.model_dump(mode="json")
                where = {"position": position, "product": page.top}
                yield step | where | offered["wish"] | offered | {"drops": _json(offered["drops"])}

    variables = [
        *(VISIT, STEP),
        Variable("position", "integer", "Place among the buttons, from 1"),
        PRODUCT,
        Variable("feature", "string", "The key of the feature that it would improve"),
        Variable("move", "string", "improve_value or improve_opinion"),
        Variable("label", "string", "The button's words"),
        Variable("leaves", "integer", "The count on it: how many products would match"),
        Variable("drops", "string", "The earlier bounds that it would let go of, as JSON"),
    ]
    description = "One row for each one-click critique offered on a page of results"
    key = ["visit", "step", "position"]
    return CsvTable("quick_critiques", description, variables, rows, key, IN_A_VISIT)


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


def _pages(visits: QuerySet[Visit]) -> Iterator[tuple[CsvRow, Page]]:
    """Each page of results, with the columns that name its step."""
    stored = _entries(Step, visits).exclude(kind="choose").values_list("visit", "number", "page")
    for visit, number, page in stored.iterator(200):
        yield {"visit": visit, "step": number}, Page.model_validate(page)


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
