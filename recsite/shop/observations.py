"""What only the browser can tell: what came into view, and time away from the tab."""

from typing import Annotated, Literal

from pydantic import Field, ValidationError

from critiquing.types import InputError, Record
from recsite.shop.formatting import formatter_of
from recsite.shop.models import Event, Visit
from recsite.shop.visits import digest

MOST_IN_A_BATCH = 60
Milliseconds = Annotated[int, Field(ge=0, le=30 * 24 * 3600 * 1000)]


class Observation(Record):
    kind: Literal["seen", "unfold", "close", "away", "seller"]
    step: int | None = Field(None, ge=1, lt=2**31)
    row: int | None = Field(None, ge=0)
    on: Literal["start", "results", "product", "list", "chart", "comparison", "reviews", "panel"]
    ms: Milliseconds | None = None  # how long it lasted
    ms_ago: Milliseconds  # how long before its batch was sent


class Batch(Record):
    id: str = Field(min_length=8, max_length=64)
    events: list[Observation] = Field(min_length=1, max_length=MOST_IN_A_BATCH)


def read_batch(text: str, visit: Visit) -> list[Event]:
    """The events of a batch, all of which must be about this visit's steps and products."""
    try:
        batch = Batch.model_validate_json(text)
    except ValidationError as error:
        raise InputError.from_validation("The report", error) from error
    ids = formatter_of(visit.snapshot_id).products.ids
    steps = {each.step for each in batch.events if each.step}
    if visit.steps.filter(number__in=steps).count() < len(steps):
        raise InputError("The report names a step that this visit does not have.")
    for each in batch.events:
        if (each.row is None and each.kind in ("seen", "seller")) or (each.row or 0) >= len(ids):
            raise InputError("The report names no product of this catalog.")
        if each.ms is None and each.kind == "away":
            raise InputError("The report does not say how long the time away was.")
    return [
        Event(
            step=each.step,
            kind=each.kind,
            product="" if each.row is None else ids[each.row],
            detail=each.model_dump(include={"on", "ms", "ms_ago"}, exclude_none=True),
            token=digest(visit.key, batch.id, place),
        )
        for place, each in enumerate(batch.events)
    ]
