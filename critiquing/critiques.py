"""Critiques of an example, and the bounds that they become."""

import math
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from critiquing.facets import FINEST_DIFFERENCE, level, smallest_difference
from critiquing.preferences import Aspect, Bound
from critiquing.products import Products
from critiquing.ranking.matching import Bounds, Sieve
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


def known_aspect(products: Products, row: int, key: str) -> Aspect:
    """A feature's value or, if the product states none, its opinion."""
    return "opinion" if math.isnan(level(products, key, "value")[row]) else "value"


def aspect_of(products: Products, row: int, wish: Wish) -> Aspect:
    if wish.move == "keep":
        return known_aspect(products, row, wish.feature)
    return "opinion" if wish.move == "improve_opinion" else "value"


def bounds_after(
    sieve: Sieve, bounds: Sequence[Bound], row: int, wishes: Sequence[Wish]
) -> tuple[Bounds, Bounds]:
    """The bounds in force after a critique of a product, and the older ones that it cancels."""
    given_up = {wish.feature for wish in wishes if wish.move == "give_up"}
    older = [bound for bound in bounds if bound.feature not in given_up]
    asked = [bound_for(sieve.products, row, wish) for wish in wishes if wish.move != "give_up"]
    return sieve.merged(older, asked)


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
        falls_through = current - margin < products.least_possible(wish.feature)
        if not math.isfinite(abs(current) + margin) or (
            wish.amount and feature.direction == "less" and falls_through
        ):
            raise InputError(f"That is too large a change in {feature.label}.")
    return better_by(products, wish.feature, on, current, margin)


def better_by(products: Products, key: str, on: Aspect, current: float, margin: float) -> Bound:
    """The levels that beat `current` by at least `margin`."""
    feature = products.domain.features[key]
    direction = feature.direction if on == "value" else "more"
    least = products.least_possible(key)
    if direction == "less":
        return Bound(
            feature=key, on=on, high=max(current - margin, min(least, current - FINEST_DIFFERENCE))
        )
    if direction == "target":
        target = feature.target or 0
        reach = abs(current - target) - margin
        return Bound(feature=key, on=on, low=max(target - reach, least), high=target + reach)
    return Bound(feature=key, on=on, low=current + margin)
