"""What a shopper has said that they want."""

from typing import Annotated, Literal

from pydantic import Field

from critiquing.types import Record

Aspect = Literal["value", "opinion"]
Weight = Annotated[float, Field(ge=1, le=5)]


class Bound(Record):
    """A closed range that a feature's value or opinion must lie in. Yes is 1 and no is 0."""

    feature: str
    on: Aspect = "value"
    low: float | None = None
    high: float | None = None


class Preferences(Record):
    """The record of what was stated. Nothing in it is inferred."""

    weights: dict[str, Weight] = {}
    limits: tuple[Bound, ...] = ()
    required: dict[str, tuple[str, ...]] = {}  # for a choice feature, any one of these values
    ruled_out: dict[str, tuple[str, ...]] = {}
    kind: int | None = None  # the kind of buyer that the shopper says they are
