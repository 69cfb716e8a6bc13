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
AnswerType = Literal[
    "agreement", "differential", "choice", "multiple", "ranking", "slider", "number", "text"
]
RATED = ("agreement", "differential")  # stored as a point, from 1
LISTED = ("choice", "multiple", "ranking")  # stored as the words of options
NUMERIC = ("slider", "number")
PICKED = (*RATED, "choice", "multiple")  # whose answers can pass a check or lead to a question
SEPARATOR = " | "  # between the options in one answer
LARGEST_NUMBER = 1e12
ONLY_FOR = {  # fields, and the types of question that have them
    "options": LISTED,
    "ends": ("differential", "slider"),
    "limits": NUMERIC,
    "whole": NUMERIC,
    "scale": RATED,
    "reversed": RATED,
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
    type: AnswerType = Field("agreement", title="Answer")
    options: tuple[Line, ...] = Field((), max_length=30, description="One on each line.")
    ends: tuple[Line, ...] = Field(
        (),
        title="Words at the two ends",
        description="The low end on one line and the high end on the next, such as Dull and Fun.",
    )
    limits: tuple[Annotated[float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)], ...] = Field(
        (), title="Lowest and highest answer", description="One on each line, such as 0 and 100."
    )
    whole: bool = Field(False, title="Whole numbers only")
    scale: str = Field(
        "",
        pattern=f"^({KEY})?$",
        description="Statements with the same scale are averaged into one score.",
    )
    reversed: bool = Field(False, title="Reversed: a higher answer lowers the score")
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
    only_if: str = Field("", pattern=f"^({KEY})?$", title="Ask it only after an answer to")
    only_if_answers: tuple[Line, ...] = Field(
        (),
        max_length=30,
        title="Answers that lead to it",
        description="One on each line, as participants see it. Any one of them is enough.",
    )

    @model_validator(mode="after")
    def _suits_its_type(self) -> Self:
        for name, types in ONLY_FOR.items():
            if getattr(self, name) and self.type not in types:
                raise ValueError(f"Only a question of type {' or '.join(types)} has “{name}”.")
        distinct = set(filter(None, self.options))
        if self.type in LISTED and not 2 <= len(distinct) == len(self.options):
            raise ValueError("This question needs two or more options, all different.")
        if self.type != "choice" and any("|" in option for option in self.options):
            raise ValueError("An option may not hold “|”, which parts the options in an answer.")
        if (self.ends or self.type == "differential") and list(map(bool, self.ends)) != [True] * 2:
            raise ValueError("Give words for both ends, the low end first.")
        if (self.limits or self.type == "slider") and not (
            len(self.limits) == 2 and self.limits[0] < self.limits[1]
        ):
            raise ValueError("Give two limits: the lowest answer, then a higher one.")
        if self.whole and any(limit % 1 for limit in self.limits):
            raise ValueError("For whole numbers, the limits must be whole too.")
        return self

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.check == "manipulation" and not self.scale:
            raise ValueError("A manipulation check needs a scale to be reported under.")
        if (self.check in ("attention", "screening")) != bool(self.accept):
            raise ValueError("Attention and screening checks, and only they, list what passes.")
        if self.accept and (self.scale or not self.required):
            raise ValueError("An attention or screening check must be required, and on no scale.")
        if bool(self.only_if) != bool(self.only_if_answers):
            raise ValueError("Name both the earlier question and the answers that lead on from it.")
        return self

    def choices(self, points: int) -> dict[str, str]:
        """Each answer that can be picked, as it is stored and as it is shown."""
        if self.type == "agreement":
            return {str(point): label for point, label in enumerate(AGREEMENT[points], 1)}
        if self.type == "differential":
            between = {str(point): str(point) for point in range(2, points)}
            return {"1": self.ends[0], **between, str(points): self.ends[1]}
        return {option: option for option in self.options}

    def picked(self, answer: str) -> list[str]:
        """The choices in a stored answer. Those of a ranking come best first."""
        if not answer:
            return []
        return answer.split(SEPARATOR) if self.type in ("multiple", "ranking") else [answer]

    def in_words(self, answer: str, points: int) -> str:
        if self.type == "differential" and answer:
            return f"{answer}, from 1 ({self.ends[0]}) to {points} ({self.ends[1]})"
        if self.type == "ranking":
            return ", ".join(f"{n}. {each}" for n, each in enumerate(self.picked(answer), 1))
        return "; ".join(self.choices(points).get(each, each) for each in self.picked(answer))

    def score(self, answers: Mapping[str, str], points: int) -> int | None:
        """A rating from 1 up, turned round if the question is reversed."""
        if self.type not in RATED or not (answer := answers.get(self.key)):
            return None
        return points + 1 - int(answer) if self.reversed else int(answer)

    def stored(self, words: tuple[str, ...], points: int) -> list[str]:
        """How these answers are stored. Designs name them in words, which outlast `points`."""
        return [answer for answer, shown in self.choices(points).items() if shown in words]

    def passing(self, points: int) -> list[str]:
        return self.stored(self.accept, points)

    def passes(self, answer: str, points: int) -> bool | None:
        """Of several options, one that is accepted passes screening, but attention takes all."""
        if not self.accept:
            return None
        picked, passing = set(self.picked(answer)), set(self.passing(points))
        if self.type == "multiple" and self.check == "attention":
            return picked == passing
        return bool(picked & passing)
