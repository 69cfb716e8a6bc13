"""The types that every module shares."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, ValidationError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


class Record(BaseModel):
    """Checked, unchangeable data that goes to and from JSON or TOML."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Remedy(NamedTuple):
    """An option that would settle an error. A command or a page words it in its own terms."""

    option: str
    candidates: Sequence[str] = ()
    field: str = ""  # for an option that is set field by field


class InputError(ValueError):
    """Something that a person gave us cannot be used. The message says why, in their terms."""

    def __init__(
        self, problem: str, *remedies: Remedy, file: str = "", row: int = 0, column: str = ""
    ) -> None:
        """With a file but no row, the problem goes on from the file's name: "is empty."."""
        self.remedies, self.file, self.row, self.column = remedies, file, row, column
        place = f"{file}, row {row}{f', column {column!r}' if column else ''}:" if row else file
        super().__init__(f"{place} {problem}" if place else problem)

    @classmethod
    def from_validation(cls, subject: str, error: ValidationError) -> Self:
        """Name each field of `subject` that is wrong."""
        faults = []
        for fault in error.errors():
            field, why = (
                ".".join(map(str, fault["loc"])),
                fault["msg"].removeprefix("Value error, "),
            )
            faults.append(f"{field}: {why}" if field else why)
        return cls(f"{subject} is not valid. {'; '.join(faults)}")
