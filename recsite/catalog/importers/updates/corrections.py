"""What an owner has put right. It is kept beside the listings, so it outlasts any upload."""

from typing import Any, Literal, NamedTuple

# The target of each kind, and its value:
#   value     a product; what one of its fields should be, or "" for unknown
#   hide      a product; True
#   join      a product; the product that it is part of
#   split     a listing; True
#   review    a review's identity; True, to remove it
#   sentence  a review's identity; its side on one feature: "for", "against" or "none"
Kind = Literal["value", "hide", "join", "split", "review", "sentence"]


class Subject(NamedTuple):
    kind: Kind
    target: str
    field: str = ""


Corrections = dict[Subject, Any]


def of_kind(corrections: Corrections, kind: Kind) -> dict[str, dict[str, Any]]:
    """By target, and then by field."""
    found: dict[str, dict[str, Any]] = {}
    for subject, value in corrections.items():
        if subject.kind == kind:
            found.setdefault(subject.target, {})[subject.field] = value
    return found


def amended(corrections: Corrections, changes: Corrections) -> Corrections:
    """A change to None withdraws a correction."""
    return {key: value for key, value in (corrections | changes).items() if value is not None}
