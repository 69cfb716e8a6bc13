"""The stages that a participant passes through between consent and the debrief."""

from typing import Literal, NamedTuple

from recsite.studies.design.questions import Question
from recsite.studies.design.schema import Design

StageKind = Literal["background", "scenario", "task", "after_task", "switching", "closing"]
LABELS: dict[StageKind, str] = {
    "background": "Background questions",
    "scenario": "Scenario",
    "task": "Task",
    "after_task": "Questionnaire",
    "switching": "Whole catalog",
    "closing": "Closing questions",
}


class Stage(NamedTuple):
    kind: StageKind
    label: str
    position: int = 0  # of the task that it belongs to, from 1
    questions: tuple[Question, ...] = ()
    practice: bool = False  # a scenario or a task that comes before the real ones


def stages_of(design: Design) -> list[Stage]:
    """A participant's `stage` is an index into this, which is the same for all."""
    tasks = len(design.cells[0])

    def stage(kind: StageKind, position: int = 0) -> list[Stage]:
        part = getattr(design, kind, True)  # its questions, or whether it is switched on
        label = LABELS[kind] + (f" {position}" if position and tasks > 1 else "")
        return [Stage(kind, label, position, () if part is True else part)] if part else []

    stages = stage("background")
    for position in range(1, tasks + 1):
        if design.practice:
            number = f" {position}" if tasks > 1 else ""
            stages.append(Stage("scenario", f"Before practice{number}", position, practice=True))
            stages.append(Stage("task", f"Practice{number}", position, practice=True))
        for kind in ("scenario", "task", "after_task", "switching"):
            stages += stage(kind, position)
    return stages + stage("closing")
