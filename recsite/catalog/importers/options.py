"""What a person can tell the importer where the files leave a doubt."""

import io
from typing import Any, Literal

from pydantic import Field, field_validator

from critiquing.types import Record


def _option(default: object, title: str, help: str, **limits: Any) -> Any:
    return Field(default, title=title, description=help, **limits)


class Options(Record):
    """Each is an option of the command and a field of the console. A `Remedy` names one."""

    map: dict[str, str] = _option({}, "Column", "A field's column. An empty one leaves it unread.")
    units: dict[str, str] = _option({}, "Unit in the file", "The unit of bare numbers, such as lb.")
    decimal: Literal["", ".", ","] = _option("", "Decimal mark", "For numbers such as 1,250.")
    date_order: Literal["", "dmy", "mdy"] = _option("", "Date order", "For dates such as 1/2/24.")
    currency: str = _option("", "Currency", "Such as USD or EUR.", pattern=r"^([A-Za-z]{3})?$")
    rating_scale: float | None = _option(None, "Best rating", "Such as 5 or 10.", gt=0)
    aspect_scale: float | None = _option(None, "Best rating of a feature", "Such as 5.", gt=0)
    encoding: str = _option("", "Encoding", "Such as utf-8 or cp1250.")
    sheet: str = _option("", "Product sheet", "Of an Excel file.")
    review_sheet: str = _option("", "Review sheet", "Of an Excel file.")
    category: str = _option("", "Category", "Take only products whose category has this text.")
    least_reviews: int = _option(0, "Least reviews", "Leave out products with fewer.", ge=0)

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), name or "utf-8")
        except LookupError as error:
            raise ValueError(f"{name!r} is not an encoding") from error
        return name
