"""What a person can tell the importer where the files leave a doubt."""

import io
from typing import Literal

from pydantic import Field, field_validator

from critiquing.types import Record


class Options(Record):
    """Each field is also an option of the command, with dashes for underscores."""

    map: dict[str, str] = Field(
        {}, description="FIELD=COLUMN: the column that holds a field. No COLUMN leaves it unread."
    )
    units: dict[str, str] = Field(
        {}, description="KEY=UNIT: the unit of a feature's bare numbers, such as weight=lb."
    )
    encoding: str = Field("", description="The files' encoding, such as cp1252.")
    decimal: Literal["", ".", ","] = Field(
        "", description="The decimal mark, for numbers such as 1,250 that can be read two ways."
    )
    currency: str = Field(
        "", pattern=r"^([A-Za-z]{3})?$", description="The prices' currency, such as EUR."
    )
    rating_scale: float | None = Field(
        None, gt=0, description="The best rating that a review can give, such as 10."
    )
    date_order: Literal["", "dmy", "mdy"] = Field(
        "", description="Whether the day or the month comes first in dates such as 01/02/2024."
    )
    sheet: str = Field("", description="The sheet of a workbook that holds the products.")
    review_sheet: str = Field("", description="The sheet of a workbook that holds the reviews.")
    category: str = Field("", description="Take only products whose category has this text.")
    least_reviews: int = Field(
        0, ge=0, description="Take only products with at least this many reviews."
    )

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), name or "utf-8")
        except LookupError as error:
            raise ValueError(f"{name!r} is not an encoding") from error
        return name
