"""A questionnaire as a form."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from recsite.studies.design.questions import Question

LONGEST_ANSWER = 5000
LARGEST_NUMBER = 1e12


class Item(NamedTuple):
    """A question as a page draws it: by hand, as Django's widgets take 1 ms an option."""

    name: str
    text: str
    type: str
    choices: dict[str, str]
    required: bool
    value: str
    error: str


class Questionnaire(forms.Form):
    """Fields are named by number, since a key such as `attention_1` would give its aim away."""

    def __init__(
        self, data: QueryDict | None, questions: Sequence[Question], points: int, skippable: bool
    ):
        super().__init__(data)
        self.points = points
        self.questions = {f"q{number}": each for number, each in enumerate(questions, 1)}
        for name, question in self.questions.items():
            self.fields[name] = self._field(question, question.required and not skippable)

    def _field(self, question: Question, required: bool) -> forms.Field:
        common: dict[str, Any] = {
            "required": required,
            "error_messages": {"required": "Please answer this."},
        }
        if question.type == "number":
            return forms.FloatField(min_value=-LARGEST_NUMBER, max_value=LARGEST_NUMBER, **common)
        if question.type == "text":
            return ProseField(max_length=LONGEST_ANSWER, **common)
        return forms.ChoiceField(choices=question.choices(self.points), **common)

    def answers(self) -> dict[str, str]:
        """As they are stored, by question."""
        given = {each.key: self.cleaned_data[name] for name, each in self.questions.items()}
        return {
            key: f"{value:.15g}" if isinstance(value, float) else value or ""
            for key, value in given.items()
        }

    def items(self, noun: str) -> Iterator[Item]:
        for name, question in self.questions.items():
            yield Item(
                name,
                worded(question.text, noun),
                question.type,
                question.choices(self.points),
                self.fields[name].required,
                self.data.get(name, ""),
                " ".join(map(str, self.errors.get(name, ()))),
            )


class ProseField(forms.CharField):
    """Browsers count a line break as one character, but send two."""

    widget = forms.Textarea

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def worded(text: str, noun: str) -> str:
    if noun.startswith(tuple("aeio")):
        text = re.sub(r"\b([Aa]) (?=\{product\})", r"\1n ", text)
    return text.replace("{product}", noun)
