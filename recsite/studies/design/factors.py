"""Factorial designs: each condition is one level of every factor."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import Field

from critiquing.types import Record
from explain.settings import Settings
from recsite.studies.design.questions import KEY

MOST_FACTORS = 3

Levels = tuple[str, ...]  # a condition's, in the order of the factors


class Factor(Record):
    name: str = Field(pattern=f"^{KEY}$")
    subjects: Literal["between", "within"]


class Crossing(NamedTuple):
    """The factors, and each condition's levels. Without factors, the condition is the only one."""

    factors: Sequence[Factor]
    conditions: Sequence[Levels]

    def levels(self, factor: int) -> list[str]:
        return list(dict.fromkeys(each[factor] for each in self.conditions))

    def places(self, subjects: str) -> list[int]:
        return [place for place, each in enumerate(self.factors) if each.subjects == subjects]

    @property
    def groups(self) -> list[tuple[int, ...]]:
        """Each set of conditions that one person gets, by their places in the design."""
        found: dict[Levels, tuple[int, ...]] = {}
        for condition, levels in enumerate(self.conditions):
            between = tuple(levels[factor] for factor in self.places("between"))
            found[between] = (*found.get(between, ()), condition)
        return list(found.values())

    @property
    def shape(self) -> str:
        return " × ".join(str(len(self.levels(place))) for place in range(len(self.factors)))

    def check(self, settings: Sequence[Settings]) -> None:
        """Given each condition's settings."""
        names = [factor.name for factor in self.factors]
        if len(set(names)) < len(names):
            raise ValueError("Each factor needs a name of its own.")
        if any(len(levels) != len(names) or not all(levels) for levels in self.conditions):
            raise ValueError(
                f"Each condition needs one level for each factor ({', '.join(names) or 'none'}). "
                "To add a condition to a factorial design, add a level to a factor."
            )
        counts = [len(self.levels(place)) for place in range(len(names))]
        if 1 in counts:
            raise ValueError(f"The factor “{names[counts.index(1)]}” needs two or more levels.")
        if names and not math.prod(counts) == len(set(self.conditions)) == len(self.conditions):
            raise ValueError(
                f"A {self.shape} design needs one condition for each combination of levels. "
                "To remove a condition, remove a level from a factor."
            )
        for place, name in enumerate(names):
            meanings = zip(self.conditions, settings, strict=True)
            if (
                len({(levels[place], dict(own).get(name)) for levels, own in meanings})
                > counts[place]
            ):
                raise ValueError(
                    f"“{name}” is a factor, so conditions of one level must agree in that setting. "
                    "Change the factors instead."
                )
