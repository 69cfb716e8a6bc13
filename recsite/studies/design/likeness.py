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
SEEN = {"interface": "the interface", "own_words": "own words", "verdicts": "verdicts"}


class Likeness(NamedTuple):
    first: str
    second: str
    catalog: str
    overlap: Overlap
    seen: list[str]  # what else sets them apart for a participant

    @property
    def nearly_the_same(self) -> bool:
        return self.overlap.is_nearly_whole and not self.seen


def likenesses(study: Study) -> list[Likeness]:
    """For each catalog of the tasks, and each two conditions that differ in one factor."""
    catalogs.require(study)
    design, pins = study.design, catalogs.snapshot_ids(study)
    return [
        Likeness(
            a.name,
            b.name,
            slug,
            overlap(_walks(pins[slug], a.settings), _walks(pins[slug], b.settings)),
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
    ours, theirs = (dict(each.settings) | dict(each) for each in (a, b))
    labels = SEEN | {"instructions": "their instructions"}
    return [label for name, label in labels.items() if ours.get(name) != theirs.get(name)]
