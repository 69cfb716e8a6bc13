"""How far a cohort's participants have come, by condition."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import Count

from recsite.studies.models import Cohort
from recsite.studies.participants.stages import stages_of


@dataclass
class Headcount:
    """The people of one condition or cell."""

    name: str
    at_stage: Counter[int] = field(default_factory=Counter)
    active: int = 0
    dropped_out: int = 0
    screened_out: int = 0
    withdrawn: int = 0
    finished: int = 0
    over_quota: int = 0

    @property
    def left(self) -> int:
        return self.dropped_out + self.withdrawn

    @property
    def stayed(self) -> int:
        return self.screened_out + self.finished + self.over_quota

    @property
    def people(self) -> int:
        return self.active + self.left + self.stayed

    @property
    def attrition(self) -> float | None:
        """Of those who are no longer under way."""
        return self.left / (self.left + self.stayed) if self.left + self.stayed else None

    def reached(self, stage: int) -> int:
        return sum(count for at, count in self.at_stage.items() if at >= stage)


class Funnel:
    """Within subjects, people are counted under the condition that they began with."""

    def __init__(self, cohort: Cohort):
        self.design = design = cohort.study.design
        prefix = "Began with " if design.subjects == "within" else ""
        self.conditions = [Headcount(prefix + name) for name in design.condition_names]
        self.cells = [Headcount(design.cell_name(cell)) for cell in range(len(design.cells))]
        self.unassigned, self.everyone = Headcount("Not assigned"), Headcount("All")
        counts = cohort.participants.values_list("cell", "stage", "over_quota", cohort.standing())
        for cell, stage, over_quota, standing, count in counts.annotate(Count("pk")):
            standing = "over_quota" if over_quota else standing
            for each in self._counted_in(cell):
                each.at_stage[stage] += count
                setattr(each, standing, getattr(each, standing) + count)
        for cell, count in cohort.withdrawals():
            for each in self._counted_in(cell):
                each.withdrawn += count

    def _counted_in(self, cell: int | None) -> list[Headcount]:
        if cell is None:
            return [self.everyone, self.unassigned]
        first = self.design.cells[cell][0].condition
        return [self.everyone, self.conditions[first], self.cells[cell]]

    @property
    def columns(self) -> list[Headcount]:
        unassigned = [self.unassigned] if self.unassigned.people else []
        return [*self.conditions, *unassigned, self.everyone]

    @property
    def stages(self) -> list[tuple[str, list[tuple[int, int]]]]:
        """For each stage and column: how many reached it, of those who have not withdrawn."""
        labels = [*(stage.label for stage in stages_of(self.design)), "Debrief"]
        return [
            (label, [(each.reached(stage), each.reached(0)) for each in self.columns])
            for stage, label in enumerate(labels)
        ]
