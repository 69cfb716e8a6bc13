"""A questionnaire as a form."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import QueryDict

from recsite.studies.design.questions import Question

LONGEST_ANSWER = 5000
LARGEST_NUMBER = 1e12


class Questionnaire(forms.Form):
    """Fields are named by number, since a key such as `attention_1` would give its aim away."""

    def __init__(
        self,
        data: QueryDict | None,
        questions: Sequence[Question],
        points: int,
        noun: str,
        skippable: bool,
    ):
        super().__init__(data)
        self.questions = {f"q{number}": each for number, each in enumerate(questions, 1)}
        for name, question in self.questions.items():
            self.fields[name] = field = _field(question, points)
            field.label = worded(question.text, noun)
            field.required = question.required and not skippable
            field.error_messages["required"] = "Please answer this."

    def answers(self) -> dict[str, str]:
        """As they are stored, by question."""
        given = {each.key: self.cleaned_data[name] for name, each in self.questions.items()}
        return {
            key: f"{value:.15g}" if isinstance(value, float) else value or ""
            for key, value in given.items()
        }

    def asked(self) -> list[tuple[Question, forms.BoundField]]:
        return [(question, self[name]) for name, question in self.questions.items()]


def _field(question: Question, points: int) -> forms.Field:
    if question.type == "number":
        return forms.FloatField(min_value=-LARGEST_NUMBER, max_value=LARGEST_NUMBER)
    if question.type == "text":
        return LongTextField(max_length=LONGEST_ANSWER)
    return forms.ChoiceField(choices=question.choices(points))


class LongTextField(forms.CharField):
    """Browsers count a line break as one character, but send two."""

    widget = forms.Textarea

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def worded(text: str, noun: str) -> str:
    if noun.startswith(tuple("aeio")):
        text = re.sub(r"\b([Aa]) (?=\{product\})", r"\1n ", text)
    return text.replace("{product}", noun)
