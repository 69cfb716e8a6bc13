"""A study's design: all that is settled before the first participant arrives."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import combinations
from statistics import fmean
from typing import Annotated, Any, Literal, Self

import tomli_w
from django.conf import settings
from pydantic import Field, ValidationError, model_validator

from critiquing.toml_files import parse_toml
from critiquing.types import InputError, Record
from explain.settings import NOT_IN_FORMAT_1, STORED, Settings
from recsite.studies.analysis.measures import MEASURES
from recsite.studies.design.counterbalancing import Cell, cells_for
from recsite.studies.design.factors import MOST_FACTORS, Crossing, Factor
from recsite.studies.design.fieldwork import Assignment, Exclusions, Recruiting, refuse_repeats
from recsite.studies.design.questions import PICKED, Line, LongText, Question

FORMAT = 2
MOST_BYTES = 500_000
MOST_CONDITIONS = 8
READY_MADE = settings.BASE_DIR / "fixtures" / "studies"
QUESTIONNAIRES = ("background", "after_task", "closing")
ONLY_IN = {"screening": "background", "manipulation": "after_task"}  # checks, and where they go

Questions = Annotated[tuple[Question, ...], Field(max_length=100)]


class Condition(Record):
    name: Line = Field(min_length=1, description="Participants never see it.")
    levels: tuple[Line, ...] = ()  # one for each factor
    instructions: LongText = Field(
        "", description="Shown above the task to those in this condition, and before any practice."
    )
    settings: Settings = Settings()


class Scenario(Record):
    catalog: Line = Field(min_length=1)
    text: LongText = Field(
        min_length=1,
        title="What participants are asked to do",
        description="It stays on screen during the task. {product} stands for the kind of product.",
    )


class Hypothesis(Record):
    statement: Line = Field(min_length=1)
    outcome: Line = Field(title="Primary outcome")
    expect: Literal["higher", "lower"] = Field("higher", title="is expected to be")
    condition: Line = Field(title="in the condition")
    baseline: Line = Field(title="than in the condition")
    secondary: tuple[Line, ...] = Field(
        (), title="Secondary outcomes", description="Shown beside it, but they decide nothing."
    )


class Design(Record):
    format: Literal[2] = 2
    title: Line = Field(min_length=1, description="Only you see it.")
    public_title: Line = Field(
        "A study of online shopping",
        min_length=1,
        title="Title for participants",
        description="It should not give away what is compared.",
    )
    contact: Line = Field(
        "", description="Your name, and an address at which participants can reach you."
    )
    consent: LongText = Field(
        "",
        title="Consent text",
        description="Have your ethics board approve it. The page adds the contact and, if a "
        "catalog is made up, says so.",
    )
    debrief: LongText = Field("", description="Shown to those who finish.")
    subjects: Literal["between", "within"] = Field("between", title="Each participant gets")
    switching: bool = Field(
        True, title="After each task, show the whole catalog and offer to switch"
    )
    points: Literal[5, 7] = Field(5, title="Points on the agreement scale")
    sample_size: int = Field(
        100, ge=2, le=100_000, description="Entry stops once this many have finished."
    )
    significance: float = Field(
        0.05, gt=0, le=0.2, title="Significance level", description="Over all the hypotheses."
    )
    assignment: Assignment = Assignment()
    recruiting: Recruiting = Recruiting()
    exclusions: Exclusions = Exclusions()
    factors: tuple[Factor, ...] = Field((), max_length=MOST_FACTORS)
    conditions: tuple[Condition, ...] = Field(min_length=1, max_length=MOST_CONDITIONS)
    scenarios: tuple[Scenario, ...] = Field(min_length=1, max_length=8)
    practice: tuple[Scenario, ...] = Field((), max_length=1)
    hypotheses: tuple[Hypothesis, ...] = Field((), max_length=20)
    background: Questions = ()
    after_task: Questions = ()
    closing: Questions = ()

    @model_validator(mode="before")
    @classmethod
    def _factors_settle_subjects(cls, data: Any) -> Any:
        """A mixed design is `within`, since each person does several tasks."""
        with suppress(TypeError, KeyError, ValueError):
            if kinds := [dict(each)["subjects"] for each in data["factors"]]:
                return data | {"subjects": "within" if "within" in kinds else "between"}
        return data

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        refuse_repeats("condition name", self.condition_names)
        Crossing(self.factors, [each.levels for each in self.conditions]).check(
            [each.settings for each in self.conditions]
        )
        refuse_repeats("question name", (question.key for question in self._all_questions()))
        scales = (scale for name in QUESTIONNAIRES for scale in self.scales(name))
        refuse_repeats("name of a scale or measure", [*scales, *MEASURES])
        for question in self._all_questions():
            self._check_question(question)
        for number, hypothesis in enumerate(self.hypotheses, 1):
            self._check_hypothesis(f"H{number}", hypothesis)
        return self

    def _check_question(self, question: Question) -> None:
        if (home := ONLY_IN.get(question.check)) and question not in getattr(self, home):
            raise ValueError(f"A {question.check} check belongs among the {home} questions.")
        self._check_answers(question, question.accept)
        if question.only_if:
            if question.only_if not in self.leading_to(question.key):
                raise ValueError(
                    f"“{question.text}” depends on “{question.only_if}”, which must come before "
                    "it, in the same questionnaire or the background, and have answers to pick."
                )
            self._check_answers(self.questions[question.only_if], question.only_if_answers)

    def _check_answers(self, question: Question, answers: Iterable[str]) -> None:
        possible = question.choices(self.points).values() if question.type in PICKED else ()
        if impossible := set(answers) - set(possible):
            raise ValueError(f"“{min(impossible)}” is no possible answer to “{question.text}”.")

    def leading_to(self, key: str) -> list[str]:
        """The questions on whose answers this one may depend."""
        later = (self.background + self.after_task, self.background + self.closing)
        asked = next(each for each in later if self.questions[key] in each)
        return [q.key for q in asked[: asked.index(self.questions[key])] if q.type in PICKED]

    def asks(self, question: Question, answers: Mapping[str, str]) -> bool:
        """Whether someone who has given these answers is asked the question."""
        if not question.only_if:
            return True
        earlier = self.questions[question.only_if]
        leading = earlier.stored(question.only_if_answers, self.points)
        return any(each in leading for each in earlier.picked(answers.get(earlier.key, "")))

    def _check_hypothesis(self, label: str, hypothesis: Hypothesis) -> None:
        if hypothesis.condition == hypothesis.baseline:
            raise ValueError(f"{label} must compare two different conditions.")
        for name in (hypothesis.condition, hypothesis.baseline):
            if name not in self.condition_names:
                raise ValueError(f"{label} needs the condition “{name}”.")
        for outcome in (hypothesis.outcome, *hypothesis.secondary):
            if outcome not in self.outcomes:
                raise ValueError(f"{label} needs the outcome “{outcome}”, which is not measured.")

    def _all_questions(self) -> tuple[Question, ...]:
        return self.background + self.after_task + self.closing

    @cached_property
    def questions(self) -> dict[str, Question]:
        return {question.key: question for question in self._all_questions()}

    @property
    def condition_names(self) -> list[str]:
        return [condition.name for condition in self.conditions]

    @property
    def catalogs(self) -> list[str]:
        return list(dict.fromkeys(each.catalog for each in self.scenarios + self.practice))

    @property
    def task_catalogs(self) -> list[str]:
        return list(dict.fromkeys(scenario.catalog for scenario in self.scenarios))

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        return cells_for(self.crossing.groups, len(self.scenarios))

    @cached_property
    def crossing(self) -> Crossing:
        if self.factors:
            return Crossing(self.factors, [each.levels for each in self.conditions])
        only = Factor(name="condition", subjects=self.subjects)
        return Crossing([only], [(name,) for name in self.condition_names])

    def are_neighbours(self, a: Condition, b: Condition) -> bool:
        """Whether they differ in no more than one factor."""
        return sum(x != y for x, y in zip(a.levels, b.levels, strict=True)) <= 1

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The conditions that hypotheses compare, then all others that differ in one factor."""
        named = [(each.condition, each.baseline) for each in self.hypotheses]
        near = combinations(self.conditions, 2)
        others = [(a.name, b.name) for a, b in near if self.are_neighbours(a, b)]
        return list(dict.fromkeys(named + [each for each in others if each[::-1] not in named]))

    def are_paired(self, a: str, b: str) -> bool:
        """Whether the same people get both of these conditions."""
        places = {self.condition_names.index(a), self.condition_names.index(b)}
        return any(places <= set(group) for group in self.crossing.groups)

    def condition_of(self, cell: int, position: int) -> Condition:
        """That of a cell's task, counted from 1."""
        return self.conditions[self.cells[cell][position - 1].condition]

    def scenario_of(self, cell: int, position: int) -> Scenario:
        return self.scenarios[self.cells[cell][position - 1].scenario]

    def cell_name(self, cell: int) -> str:
        several = len(self.scenarios) > 1
        return ", then ".join(
            self.conditions[condition].name + (f" (scenario {scenario + 1})" if several else "")
            for condition, scenario in self.cells[cell]
        )

    def scales(self, questionnaire: str) -> dict[str, list[Question]]:
        scales: dict[str, list[Question]] = {}
        for question in getattr(self, questionnaire):
            if question.scale:
                scales.setdefault(question.scale, []).append(question)
        return scales

    def scale_scores(self, questionnaire: str, answers: Mapping[str, str]) -> dict[str, float]:
        """For each scale, the mean score of those of its statements that were answered."""
        return {
            scale: fmean(given)
            for scale, questions in self.scales(questionnaire).items()
            if (given := list(filter(None, (q.score(answers, self.points) for q in questions))))
        }

    @property
    def outcomes(self) -> dict[str, str]:
        """The label of everything that is measured in a task, by key."""
        measured = (key for key in MEASURES if self.switching or key != "switched")
        return {scale: scale_label(scale) for scale in self.scales("after_task")} | {
            key: MEASURES[key].label for key in measured
        }

    @property
    def procedure(self) -> tuple[Any, ...]:
        """All that gives a participant's tasks their meaning."""
        return (
            (self.subjects, self.crossing.groups, self.switching, self.points),
            [condition.settings for condition in self.conditions],
            [scenario.catalog for scenario in self.scenarios],
            [scenario.catalog for scenario in self.practice],
        )

    def differences(self) -> dict[str, list[Any]]:
        """Each setting in which the conditions are not all alike, with its value in each."""
        values = {
            name: [getattr(condition.settings, name) for condition in self.conditions]
            for name in Settings.model_fields
        }
        return {name: row for name, row in values.items() if len(set(row)) > 1}

    def to_toml(self) -> str:
        """Defaults are written out, so that a later release cannot change what the file means."""
        return tomli_w.dumps(self.model_dump(mode="json"), multiline_strings=True)

    def revised(self, **changes: Any) -> "Design":
        return _validated(self.model_dump() | changes)

    def on_catalog(self, slug: str) -> "Design":
        return self.revised(
            scenarios=[{"catalog": slug, "text": each.text} for each in self.scenarios],
            practice=[{"catalog": slug, "text": each.text} for each in self.practice],
        )


def scale_label(scale: str) -> str:
    return scale.replace("_", " ").capitalize()


@lru_cache(64)
def parse(text: str) -> Design:
    data = parse_toml(text, "The design")
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise InputError("This design was written by a later release of Recsite. Upgrade.")
    return _validated(_from_format_1(data) if data.get("format") == 1 else data)


def read(content: bytes) -> Design:
    """A design from the first `MOST_BYTES + 1` bytes of a file."""
    if len(content) > MOST_BYTES:
        raise InputError(f"A design file may have at most {MOST_BYTES:,} bytes.")
    try:
        design = parse(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError("A design file must be UTF-8 text.") from error
    return _validated(design.model_dump(), context=None)  # with its plug-ins


def ready_made() -> dict[str, Design]:
    paths = sorted(READY_MADE.glob("*.toml"), reverse=True)  # senti-org first
    return {path.stem: read(path.read_bytes()) for path in paths}


def _from_format_1(data: dict[str, Any]) -> dict[str, Any]:
    """Its conditions go on without what came later. Anything misshapen is left to validation."""
    with suppress(TypeError, AttributeError):
        for condition in data.get("conditions", ()):
            condition["settings"] = NOT_IN_FORMAT_1 | condition.get("settings", {})
    return data | {"format": FORMAT}


def _validated(data: dict[str, Any], context: object = STORED) -> Design:
    try:
        return Design.model_validate(data, context=context)
    except ValidationError as error:
        raise InputError.from_validation("The design", error) from error
