"""Each participant's rows, put together. The monitor, the results and the export all read these."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from statistics import fmean

from django.db.models import QuerySet
from django.utils import timezone

from recsite.catalog.storage.writing import batches
from recsite.studies.analysis.measures import Effort, efforts
from recsite.studies.design.questions import Question
from recsite.studies.design.schema import Design
from recsite.studies.models import Answer, Cohort, Participant, Task

BATCH = 500


@dataclass
class Sheet:
    """Answers by question."""

    points: int
    answers: dict[str, str] = field(default_factory=dict)

    def scores(self, questions: Iterable[Question]) -> list[int | None]:
        return [each.score(self.answers.get(each.key, ""), self.points) for each in questions]

    def mean(self, questions: Iterable[Question]) -> float | None:
        """A scale's score: the mean of those of its statements that were answered."""
        given = [score for score in self.scores(questions) if score is not None]
        return fmean(given) if given else None


@dataclass
class TaskRecord:
    position: int
    visit: int
    snapshot: int
    condition: str
    scenario: int
    effort: Effort
    final: str
    decided: datetime | None
    sheet: Sheet

    @property
    def switched(self) -> bool | None:
        return self.final != self.effort.chosen if self.final else None

    def measure(self, key: str) -> float | None:
        return getattr(self if key == "switched" else self.effort, key)


@dataclass
class Record:
    design: Design
    participant: Participant
    sheet: Sheet  # the answers that are about no task
    tasks: list[TaskRecord] = field(default_factory=list)

    @property
    def status(self) -> str:
        """The participant's own, but `dropped_out` once their time has run out."""
        participant = self.participant
        late = participant.consented < oldest_place(self.design)
        return "dropped_out" if participant.status == "active" and late else participant.status

    @cached_property
    def failed_checks(self) -> int:
        return sum(
            not question.passes(answer, sheet.points)
            for sheet in (self.sheet, *(task.sheet for task in self.tasks))
            for key, answer in sheet.answers.items()
            if (question := self.design.questions[key]).check == "attention"
        )

    @cached_property
    def broken_rules(self) -> list[str]:
        rules, spent = self.design.exclusions, [task.effort for task in self.tasks]
        times = [effort.seconds for effort in spent if effort.seconds is not None]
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
        verdict = self.participant.verdict
        return bool(self.broken_rules) if verdict is None else verdict

    @property
    def reason(self) -> str:
        return self.participant.reason or "; ".join(self.broken_rules)


def oldest_place(design: Design) -> datetime:
    """Whoever consented before this and has not finished has dropped out."""
    return timezone.now() - timedelta(minutes=design.assignment.time_limit_minutes)


def records(cohort: Cohort, participants: QuerySet[Participant] | None = None) -> Iterator[Record]:
    """All of a cohort, or some of it, in order of arrival. It takes four queries a batch."""
    design = cohort.study.design
    people = cohort.participants.all() if participants is None else participants
    for batch in batches(people.order_by("number").iterator(), BATCH):
        found = {each.pk: Record(design, each, Sheet(design.points)) for each in batch}
        sheets = {(pk, 0): record.sheet for pk, record in found.items()}
        tasks = Task.objects.using(people.db).filter(participant__in=found).order_by("position")
        rows = list(tasks.select_related("visit").defer("visit__settings", "visit__task"))
        spent = efforts(((task.visit_id, task.visit.created) for task in rows), people.db)
        for task in rows:
            record = found[task.participant_id]
            if record.participant.cell is None:
                continue  # assigned since we read them
            condition, scenario = design.cells[record.participant.cell][task.position - 1]
            sheets[task.participant_id, task.position] = sheet = Sheet(design.points)
            record.tasks.append(
                TaskRecord(
                    position=task.position,
                    visit=task.visit_id,
                    snapshot=task.visit.snapshot_id,
                    condition=design.conditions[condition].name,
                    scenario=scenario,
                    effort=spent[task.visit_id],
                    final=task.final,
                    decided=task.decided,
                    sheet=sheet,
                )
            )
        answers = Answer.objects.using(people.db).filter(participant__in=found)
        for pk, position, key, text in answers.values_list(
            "participant", "position", "question", "text"
        ):
            if (pk, position) in sheets:
                sheets[pk, position].answers[key] = text
        yield from found.values()
