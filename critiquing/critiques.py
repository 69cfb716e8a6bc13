"""Critiques of an example, and the bounds that they become."""

from typing import Literal

from critiquing.types import Record


class Wish(Record):
    """What a critique asks of one feature."""

    feature: str
    move: Literal["keep", "improve_value", "improve_opinion", "give_up"]
    amount: float | None = None  # for `improve_value`, in the feature's unit
