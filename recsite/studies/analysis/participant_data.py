"""Each participant's rows, put together. The monitor, the results and the export all read these."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from recsite.catalog.storage.writing import batches
from recsite.studies.analysis.measures import MEASURES, Effort, efforts
from recsite.studies.design.rewording import carried
from recsite.studies.design.schema import Design
from recsite.studies.models import Answer, Cohort, Participant, Task

BATCH = 500


@dataclass
class TaskData:
    design: Design
    task: Task
    condition: str
    scenario: int
    effort: Effort
    answers: dict[str, str]  # by question

    @property
    def switched(self) -> bool | None:
        return self.task.final != self.effort.chosen if self.task.final else None

    @cached_property
    def outcomes(self) -> dict[str, float | None]:
        """Measures and scales, by key."""
        measures = {
            key: getattr(self if key == "switched" else self.effort, key) for key in MEASURES
        }
        return measures | self.design.scale_scores("after_task", self.answers)


@dataclass
class ParticipantData:
    design: Design
    participant: Participant
    status: str  # as `Cohort.standing` gives it
    answers: dict[str, str]  # those that are about no task
    tasks: list[TaskData] = field(default_factory=list)

    @cached_property
    def failed_checks(self) -> int:
        return sum(
            not question.passes(answer, self.design.points)
            for answers in (self.answers, *(task.answers for task in self.tasks))
            for key, answer in answers.items()
            if (question := self.design.questions[key]).check == "attention"
        )

    @cached_property
    def broken_rules(self) -> list[str]:
        rules, spent = self.design.exclusions, [task.effort for task in self.tasks]
        times = [each.seconds + each.seconds_absent for each in spent if each.seconds is not None]
        broken = {
            "Failed attention checks": 0 < rules.failed_checks <= self.failed_checks,
            # Simulated pilots take no time to read.
            "Too fast": self.participant.cohort.is_real
            and any(seconds < rules.shortest_task_seconds for seconds in times),
            "Away too long": any(0 < rules.longest_away_seconds < e.seconds_away for e in spent),
            "Over quota": self.participant.over_quota,
        }
        return [rule for rule, is_broken in broken.items() if is_broken]

    @property
    def excluded(self) -> bool:
        decided = self.participant.verdict
        return bool(self.broken_rules) if decided is None else decided

    @property
    def reason(self) -> str:
        return self.participant.reason or "; ".join(self.broken_rules)


def data_of(cohort: Cohort, **only: Any) -> Iterator[ParticipantData]:
    """Of a cohort, or those that `only` filters, in order of arrival. Four queries a batch."""
    design = cohort.study.design
    people = cohort.participants.filter(**only).annotate(standing=cohort.standing())
    for batch in batches(people.order_by("number").iterator(), BATCH):
        answers: dict[tuple[int, int], dict[str, str]] = defaultdict(dict)
        asked = {each.pk: each.design.questions for each in batch}  # before any amendment
        given = Answer.objects.using(people.db).filter(participant__in=batch)
        for pk, position, key, text in given.values_list(
            "participant", "position", "question", "text"
        ):
            answers[pk, position][key] = carried(text, asked[pk][key], design.questions[key])
        found = {p.pk: ParticipantData(design, p, p.standing, answers[p.pk, 0]) for p in batch}
        tasks = Task.objects.using(people.db).filter(participant__in=batch).order_by("position")
        tasks = tasks.select_related("visit").defer("visit__settings", "visit__task")
        spent = efforts(((task.visit_id, task.visit.created) for task in tasks), people.db)
        for task in tasks:
            data = found[task.participant_id]
            if data.participant.cell is None:
                continue  # assigned since we read them
            condition, scenario = design.cells[data.participant.cell][task.position - 1]
            name, effort = design.conditions[condition].name, spent[task.visit_id]
            if not design.conditions[condition].settings.ranks:
                effort.cycles = None  # a change of filter is no step, and so cannot be counted
            theirs = answers[task.participant_id, task.position]
            data.tasks.append(TaskData(design, task, name, scenario, effort, theirs))
        yield from found.values()
