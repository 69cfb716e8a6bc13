"""A questionnaire as a form."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from django import forms
from django.core.validators import StepValueValidator

from recsite.studies.design.questions import LARGEST_NUMBER, NUMERIC, SEPARATOR, Question
from recsite.studies.design.schema import Design
from recsite.studies.models import sha256

LONGEST_ANSWER = 5000
UNANSWERED = "Please answer this."


def field_name(question: Question, option: str = "") -> str:
    """It outlasts a change of order, and gives no aim away, as the key `attention_1` would."""
    return "q" + sha256(f"{question.key} {option}")[:10]


def as_typed(question: Question, answer: str) -> dict[str, str]:
    """The fields that give this answer."""
    if question.type in ("multiple", "ranking"):
        picked = enumerate(question.picked(answer), 1)
        return {field_name(question, option): str(place) for place, option in picked}
    return {field_name(question): answer}


class Item(NamedTuple):
    """A question as the page shows it."""

    question: Question
    name: str
    label: str
    required: bool
    value: str
    choices: list[tuple[str, str, str]]  # the value, or the name, of each; its words; what is typed
    fault: str
    follows: str  # as JSON, the names and values of the controls that lead to it
    ends: list[str]

    @property
    def limits(self) -> list[str]:
        return [f"{limit:.15g}" for limit in self.question.limits]

    @property
    def step(self) -> str:
        """A slider's: a power of ten that gives it at least 100 places, if it may."""
        lowest, highest = self.question.limits
        power = math.floor(math.log10(highest - lowest)) - 2
        return "1" if self.question.whole else f"{10**power:.15g}"


class Questionnaire:
    """What someone typed into a stage's questions, given their `earlier` answers."""

    def __init__(
        self,
        design: Design,
        questions: Sequence[Question],
        typed: Mapping[str, str],
        earlier: Mapping[str, str],
        skippable: bool = False,
    ):
        self.design, self.skippable = design, skippable
        self.questions = offered(design, questions, earlier)
        names = (field_name(q, option) for q in self.questions for option in ("", *q.options))
        self.typed = {name: _storable(typed[name]) for name in names if typed.get(name)}
        self.answers: dict[str, str] = {}  # as they are stored, of the questions that are asked
        self.faults: dict[str, str] = {}
        for question in self.questions:
            if design.asks(question, {**earlier, **self.answers}):
                try:
                    self.answers[question.key] = self._read(question)
                except forms.ValidationError as error:
                    self.faults[question.key] = " ".join(error.messages)

    def items(self, noun: str) -> list[Item]:
        return [
            Item(
                question,
                field_name(question),
                worded(question.text, noun),
                question.required and not self.skippable,
                self._typed(question),
                self._choices(question, noun),
                self.faults.get(question.key, ""),
                self._follows(question),
                [worded(end, noun) for end in question.ends],
            )
            for question in self.questions
        ]

    def summary(self, noun: str) -> list[tuple[str, str, str]]:
        """Each question that was asked: its field, its words and its answer's."""
        points = self.design.points
        return [
            (field_name(q), worded(q.text, noun), worded(q.in_words(answer, points), noun))
            for q in self.questions
            if (answer := self.answers.get(q.key)) is not None
        ]

    def _typed(self, question: Question, option: str = "") -> str:
        return self.typed.get(field_name(question, option), "")

    def _read(self, question: Question) -> str:
        if question.type == "multiple":
            answer = SEPARATOR.join(o for o in question.options if self._typed(question, o))
        elif question.type == "ranking":
            answer = _ranking({o: self._typed(question, o) for o in question.options})
        elif question.type in NUMERIC:
            answer = _number(question, self._typed(question).strip())
        elif question.type == "text":
            field = LongTextField(max_length=LONGEST_ANSWER, required=False)
            answer = field.clean(self._typed(question))
        elif (answer := self._typed(question)) not in ("", *question.choices(self.design.points)):
            raise forms.ValidationError(UNANSWERED)
        if not answer and question.required and not self.skippable:
            raise forms.ValidationError(UNANSWERED)
        return answer

    def _choices(self, question: Question, noun: str) -> list[tuple[str, str, str]]:
        apart = question.type in ("multiple", "ranking")
        return [
            (
                field_name(question, value) if apart else value,
                worded(words, noun),
                self._typed(question, value),
            )
            for value, words in question.choices(self.design.points).items()
        ]

    def _follows(self, question: Question) -> str:
        earlier = self.design.questions.get(question.only_if)
        if not earlier or earlier not in self.questions:
            return ""
        answers = earlier.stored(question.only_if_answers, self.design.points)
        return json.dumps([pair for each in answers for pair in as_typed(earlier, each).items()])


def offered(
    design: Design, questions: Sequence[Question], earlier: Mapping[str, str]
) -> list[Question]:
    """Those that may be asked. Answers on the page itself can still rule some out."""
    found: dict[str, Question] = {}
    for question in questions:
        if question.only_if in found or design.asks(question, earlier):
            found[question.key] = question
    return list(found.values())


def _storable(text: str) -> str:
    return text.replace("\0", "")[: 4 * LONGEST_ANSWER]


def _ranking(places: Mapping[str, str]) -> str:
    if not any(places.values()):
        return ""
    if set(places.values()) != {str(place) for place in range(1, len(places) + 1)}:
        raise forms.ValidationError(f"Give each a different place, from 1 to {len(places)}.")
    return SEPARATOR.join(sorted(places, key=lambda option: int(places[option])))


def _number(question: Question, text: str) -> str:
    """A comma before three digits may mark thousands or decimals, so it is refused."""
    lowest, highest = question.limits or (-LARGEST_NUMBER, LARGEST_NUMBER)
    within = f"Please give a number from {lowest:,.15g} to {highest:,.15g}."
    field = forms.FloatField(
        required=False,
        min_value=lowest,
        max_value=highest,
        validators=[StepValueValidator(1)] if question.whole else [],
        error_messages={
            "invalid": "Please write just a number, in digits, with no commas.",
            "step_size": "Please give a whole number.",
            "min_value": within,
            "max_value": within,
        },
    )
    number = field.clean(re.sub(r",(?=\d\d?$)", ".", text))
    return "" if number is None else f"{number:.15g}"


class LongTextField(forms.CharField):
    """Browsers count a line break as one character, but send two."""

    widget = forms.Textarea

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def worded(text: str, noun: str) -> str:
    if noun.startswith(tuple("aeio")):
        text = re.sub(r"\b([Aa]) (?=\{product\})", r"\1n ", text)
    return text.replace("{product}", noun)
