"""The types that every module shares."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, ValidationError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


class Record(BaseModel):
    """Checked, unchangeable data that goes to and from JSON or TOML."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class InputError(ValueError):
    """Something that a person gave us cannot be used. The message says why, in their terms."""

    @classmethod
    def from_validation(cls, subject: str, error: ValidationError) -> Self:
        """Name each field of `subject` that is wrong."""
        faults = (
            ": ".join(
                filter(
                    None,
                    [".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")],
                )
            )
            for fault in error.errors()
        )
        return cls(f"{subject} is not valid. {'; '.join(faults)}")
