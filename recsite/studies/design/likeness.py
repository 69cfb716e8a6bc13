"""Will the conditions differ? What simulated shoppers share between each two of them."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

from explain.settings import Settings
from explain.simulation.overlap import Overlap, Walk, overlap
from recsite.studies.design.schema import Condition, Design

Route = tuple[int, Settings]  # a snapshot's id, and a condition's settings

# Settings that change what a page says or offers, though its products be the same.
SEEN = {
    "interface": "the interface",
    "own_words": "own words",
    "answers_questions": "questions to the reviews",
    "shows_verdicts": "verdicts",
}


class Likeness(NamedTuple):
    first: str
    second: str
    catalog: str
    overlap: Overlap | None  # None where one has only filters, and so recommends nothing
    seen: list[str]  # what else sets them apart for a participant

    @property
    def nearly_the_same(self) -> bool:
        return not self.seen and (self.overlap is None or self.overlap.is_nearly_whole)


def to_walk(design: Design, pins: Mapping[str, int]) -> list[Route]:
    """Where shoppers must have walked for `likenesses` to be known."""
    ranking = [each.settings for each in design.conditions if each.settings.ranks]
    routes = [(pins[slug], each) for slug in design.task_catalogs for each in ranking]
    return list(dict.fromkeys(routes)) if len(ranking) > 1 else []


def likenesses(
    design: Design, pins: Mapping[str, int], walked: Mapping[Route, list[Walk]]
) -> list[Likeness]:
    """For each catalog of the tasks, and each two conditions that differ in one factor."""
    return [
        Likeness(
            a.name,
            b.name,
            slug,
            overlap(walked[pins[slug], a.settings], walked[pins[slug], b.settings])
            if a.settings.ranks and b.settings.ranks
            else None,
            _seen(a, b),
        )
        for slug in dict.fromkeys(each.catalog for each in design.scenarios)
        for a, b in combinations(design.conditions, 2)
        if design.are_neighbours(a, b)
    ]


def _seen(a: Condition, b: Condition) -> list[str]:
    seen = [SEEN[name] for name in SEEN if getattr(a.settings, name) != getattr(b.settings, name)]
    if SEEN["interface"] in seen:
        del seen[1:]  # which the rest may only follow from
    return seen + ["their instructions"] * (a.instructions != b.instructions)
