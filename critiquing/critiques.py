"""Critiques of an example, and the bounds that they become."""

import math
from typing import Literal

from pydantic import Field

from critiquing.facets import level, smallest_difference
from critiquing.preferences import Aspect, Bound
from critiquing.products import Products
from critiquing.types import InputError, Record

Move = Literal["keep", "improve_value", "improve_opinion", "give_up"]
OPINION_STEP = 0.1


class Wish(Record):
    """What a critique asks of one feature."""

    feature: str
    move: Move
    amount: float | None = Field(None, gt=0)  # for `improve_value`, in the feature's unit


def improvement(key: str, on: Aspect) -> Wish:
    """The wish for a better value or opinion, by the least that matters."""
    return Wish(feature=key, move="improve_value" if on == "value" else "improve_opinion")


def aspect_of(products: Products, row: int, wish: Wish) -> Aspect:
    """Keeping a feature keeps its value or, if the product states none, its opinion."""
    if wish.move == "keep":
        return "opinion" if math.isnan(level(products, wish.feature, "value")[row]) else "value"
    return "opinion" if wish.move == "improve_opinion" else "value"


def bound_for(products: Products, row: int, wish: Wish) -> Bound:
    """What a wish to keep or improve a feature of this product asks of the next one."""
    on = aspect_of(products, row, wish)
    current = float(level(products, wish.feature, on)[row])
    feature = products.domain.features[wish.feature]
    if math.isnan(current):
        raise InputError(f"Too little is known of this product's {feature.label} to compare with.")
    if wish.move == "keep":
        margin = 0.0
    elif on == "opinion":
        margin = OPINION_STEP
    else:
        margin = wish.amount or smallest_difference(feature, current)
    return better_by(products, wish.feature, on, current, margin)


def better_by(products: Products, key: str, on: Aspect, current: float, margin: float) -> Bound:
    """The levels that beat `current` by at least `margin`."""
    feature = products.domain.features[key]
    direction = feature.direction if on == "value" else "more"
    if not math.isfinite(abs(current) + margin):
        raise InputError(f"That is too large a change in {feature.label}.")
    if direction == "less":
        return Bound(feature=key, on=on, high=current - margin)
    if direction == "target":
        target = feature.target or 0
        reach = abs(current - target) - margin
        return Bound(feature=key, on=on, low=target - reach, high=target + reach)
    return Bound(feature=key, on=on, low=current + margin)
