"""What was answered to each question, condition by condition."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recsite.studies.analysis.participant_data import ParticipantData
from recsite.studies.analysis.statistics import Descriptives, summarize
from recsite.studies.design.questions import NUMERIC, RATED, Question
from recsite.studies.design.schema import Design

TITLES = {
    "background": "Background questions",
    "after_task": "Questions after each task",
    "closing": "Closing questions",
}
MOST_TEXTS = 200  # shown of each column

Answers = Mapping[str, str]


class Column(NamedTuple):
    """One question's answers in one condition. Those who left it empty do not count."""

    name: str
    n: int
    numbers: Descriptives | None  # as given, before any reversal
    options: dict[str, float]  # how many picked each; for a ranking, its mean rank
    texts: list[str]


class Tally(NamedTuple):
    question: Question
    columns: list[Column]

    @property
    def options(self) -> list[tuple[str, list[tuple[Column, float]]]]:
        return [
            (option, [(each, each.options[option]) for each in self.columns])
            for option in self.columns[0].options
        ]


def tallies(design: Design, people: Sequence[ParticipantData]) -> dict[str, list[Tally]]:
    """By the title of each questionnaire that has questions."""
    names, tasks = design.condition_names, [task for each in people for task in each.tasks]
    by_condition = {name: [t.answers for t in tasks if t.condition == name] for name in names}
    by_group = {
        _group_name(design, group): [
            each.answers
            for each in people
            if each.tasks and names.index(each.tasks[0].condition) in group
        ]
        for group in design.crossing.groups
    }
    return {
        title: [
            Tally(question, [_column(question, design.points, *each) for each in given.items()])
            for question in questions
        ]
        for part, title in TITLES.items()
        if (questions := getattr(design, part))
        for given in [by_condition if part == "after_task" else by_group]
    }


def _group_name(design: Design, group: tuple[int, ...]) -> str:
    crossing = design.crossing
    if len(group) == 1:
        return design.condition_names[group[0]]
    levels = crossing.conditions[group[0]]
    return " + ".join(levels[factor] for factor in crossing.places("between")) or "Everyone"


def _column(question: Question, points: int, name: str, people: Sequence[Answers]) -> Column:
    given = [answer for each in people if (answer := each.get(question.key))]
    numeric = question.type in (*RATED, *NUMERIC)
    picks, options = [question.picked(each) for each in given], {}
    for stored, shown in question.choices(points).items():
        if question.type == "ranking":
            ranks = [each.index(stored) + 1 for each in picks]
            options[shown] = float(np.mean(ranks)) if ranks else np.nan
        else:
            options[stored if numeric else shown] = sum(stored in each for each in picks)
    numbers = summarize(np.array(given, float), "score") if numeric else None
    return Column(
        name, len(given), numbers, options, given[:MOST_TEXTS] * (question.type == "text")
    )
