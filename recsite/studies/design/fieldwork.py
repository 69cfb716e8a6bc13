"""How a design's participants are recruited, assigned and excluded."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from critiquing.types import Record

PROLIFIC_URL = "https://app.prolific.com/submissions/complete?cc={code}"

Code = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{0,40}$")]


def refuse_repeats(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"The {what} “{name}” is used twice.")


class Exclusions(Record):
    """Each rule is off at 0."""

    failed_checks: int = Field(
        0, ge=0, le=100, title="Exclude on failing this many attention checks"
    )
    shortest_task_seconds: int = Field(
        0, ge=0, le=3600, title="Exclude on a task done in under this many seconds"
    )
    longest_away_seconds: int = Field(
        0, ge=0, le=86_400, title="Exclude on more than this many seconds away from a task's tab"
    )


class Assignment(Record):
    method: Literal["blocks", "refill"] = Field("blocks", title="How participants are assigned")
    block_repeats: int = Field(
        2, ge=1, le=10, title="Places for each cell in a block", description="For permuted blocks."
    )
    time_limit_minutes: int = Field(
        60,
        ge=1,
        le=43_200,
        title="Minutes until an unfinished participant counts as a drop-out",
        description="They may still finish, but no longer hold a place.",
    )
    seed: int = Field(0, ge=0, lt=2**31, description="The same seed gives the same sequence.")


class Recruiting(Record):
    method: Literal["open", "links", "prolific"] = Field("open", title="How people come in")
    completion_url: str = Field(
        "",
        max_length=500,
        pattern=r"^(https?://[^\s\x00-\x1f/]+(/[^\s\x00-\x1f]*)?)?$",
        title="Completion address",
        description="Where participants go afterwards, with {code} in place of the completion "
        "code. For Prolific, leave it empty.",
    )
    done_code: Code = Field("", title="Code for finishing")
    declined_code: Code = Field("", title="Code for declining or withdrawing")
    screened_out_code: Code = Field("", title="Code for being screened out")
    turned_away_code: Code = Field(
        "",
        title="Code for being turned away",
        description="When the study is full, paused or closed. If empty, that for declining.",
    )

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        refuse_repeats("completion code", filter(None, self.codes.values()))
        if self.completion_url and any(self.codes.values()) and "{code}" not in self.completion_url:
            raise ValueError("In the completion address, write {code} in place of the code.")
        return self

    @property
    def codes(self) -> dict[str, str]:
        return {
            "done": self.done_code,
            "declined": self.declined_code,
            "screened_out": self.screened_out_code,
            "turned_away": self.turned_away_code,
        }

    def code(self, ending: str) -> str:
        return self.codes[ending] or (self.declined_code if ending == "turned_away" else "")

    def address(self, ending: str) -> str:
        """Where to go after this ending. Without {code}, the address is itself the reward."""
        url = self.completion_url or (PROLIFIC_URL if self.method == "prolific" else "")
        applies = self.code(ending) if "{code}" in url else ending == "done"
        return url.replace("{code}", self.code(ending)) if applies else ""
