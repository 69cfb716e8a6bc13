"""What participants are asked, and how their answers are scored."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from critiquing.types import Record

AGREEMENT = {
    5: ("Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"),
    7: (
        *("Strongly disagree", "Disagree", "Somewhat disagree", "Neither"),
        *("Somewhat agree", "Agree", "Strongly agree"),
    ),
}
KEY = r"[a-z][a-z0-9_]{0,39}"
NO_CONTROLS = r"^[^\x00-\x08\x0b-\x1f]*$"

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300, pattern=NO_CONTROLS)]
LongText = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=20_000, pattern=NO_CONTROLS)
]


class Question(Record):
    """One item of a questionnaire."""

    key: str = Field(pattern=f"^{KEY}$", title="Name in the export")
    text: Line = Field(
        min_length=1,
        title="Question or statement",
        description="{product} stands for the kind of product.",
    )
    type: Literal["agreement", "choice", "number", "text"] = Field("agreement", title="Answer")
    options: tuple[Line, ...] = Field((), max_length=30, description="One on each line.")
    scale: str = Field(
        "",
        pattern=f"^({KEY})?$",
        description="Statements with the same scale are averaged into one score.",
    )
    reversed: bool = Field(False, title="Reversed: agreeing lowers the score")
    required: bool = Field(True, title="An answer is required")
    check: Literal["none", "attention", "screening", "manipulation"] = Field(
        "none", title="Use as a check"
    )
    accept: tuple[Line, ...] = Field(
        (),
        max_length=30,
        title="Answers that pass",
        description="One on each line, as participants see it, such as “Strongly agree”.",
    )

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        distinct = set(filter(None, self.options))
        if self.type == "choice" and not 2 <= len(distinct) == len(self.options):
            raise ValueError("A choice needs two or more options, all different.")
        if self.type != "choice" and self.options:
            raise ValueError("Only a choice has options.")
        if self.type != "agreement" and (self.scale or self.reversed):
            raise ValueError("Only a statement to agree with can be on a scale or be reversed.")
        if self.check == "manipulation" and not self.scale:
            raise ValueError("A manipulation check needs a scale to be reported under.")
        if (self.check in ("attention", "screening")) != bool(self.accept):
            raise ValueError("Attention and screening checks, and only they, list what passes.")
        if self.accept and (self.scale or not self.required):
            raise ValueError("An attention or screening check must be required, and on no scale.")
        return self

    def choices(self, points: int) -> dict[str, str]:
        """Each answer that can be picked, as it is stored and as it is shown."""
        if self.type == "agreement":
            return {str(point): label for point, label in enumerate(AGREEMENT[points], 1)}
        return {option: option for option in self.options}

    def score(self, answers: Mapping[str, str], points: int) -> int | None:
        """Agreement from 1 up, turned round if the statement is reversed."""
        if self.type != "agreement" or not (answer := answers.get(self.key)):
            return None
        return points + 1 - int(answer) if self.reversed else int(answer)

    def passing(self, points: int) -> list[str]:
        """The stored answers that pass. `accept` has words, as they outlast a change of scale."""
        return [answer for answer, words in self.choices(points).items() if words in self.accept]

    def passes(self, answer: str, points: int) -> bool | None:
        return answer in self.passing(points) if self.accept else None
