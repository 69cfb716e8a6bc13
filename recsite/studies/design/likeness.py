"""Will the conditions differ? What simulated shoppers share between each two of them."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from explain.settings import Settings
from explain.simulation.overlap import Overlap, Walk, overlap, walks
from recsite.catalog.storage import snapshots
from recsite.studies.design import catalogs
from recsite.studies.design.schema import Condition
from recsite.studies.models import Study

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


def likenesses(study: Study) -> list[Likeness]:
    """For each catalog of the tasks, and each two conditions that differ in one factor."""
    catalogs.require(study)
    design, pins = study.design, catalogs.snapshot_ids(study)
    return [
        Likeness(
            a.name,
            b.name,
            slug,
            overlap(_walks(pins[slug], a.settings), _walks(pins[slug], b.settings))
            if a.settings.ranks and b.settings.ranks
            else None,
            _seen(a, b),
        )
        for slug in dict.fromkeys(each.catalog for each in design.scenarios)
        for a, b in combinations(design.conditions, 2)
        if design.are_neighbours(a, b)
    ]


@lru_cache(64)
def _walks(snapshot_id: int, settings: Settings) -> list[Walk]:
    return walks(snapshots.load(snapshot_id), settings)


def _seen(a: Condition, b: Condition) -> list[str]:
    seen = [SEEN[name] for name in SEEN if getattr(a.settings, name) != getattr(b.settings, name)]
    if SEEN["interface"] in seen:
        del seen[1:]  # which the rest may only follow from
    return seen + ["their instructions"] * (a.instructions != b.instructions)
