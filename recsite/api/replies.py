"""What the endpoints share: errors, and pages of lists."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Generic, TypeVar

from django.http import HttpResponse
from pydantic import BaseModel, Field

from critiquing.types import InputError

T = TypeVar("T")
MOST_PER_PAGE = 100


class Fault(BaseModel):
    field: str | None = Field(description="What was wrong, such as `action.wishes.0.feature`")
    message: str


class Problem(BaseModel):
    errors: list[Fault]


class Refused(Exception):
    def __init__(self, status: int, field: str | None, message: str) -> None:
        self.status, self.field, self.message = status, field, message


class Answered(Exception):
    """Before the endpoint is reached."""

    def __init__(self, response: HttpResponse) -> None:
        self.response = response


@contextmanager
def blaming(field: str | None, status: int = 400) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise Refused(status, field, str(error)) from error


def answers(success: dict[int, Any], *refusals: int) -> dict[int, Any]:
    """An endpoint's replies, with the refusals that any of them can give."""
    return success | dict.fromkeys((400, 403, 404, 413, 429, 503, *refusals), Problem)


class Paged(BaseModel, Generic[T]):
    items: list[T]
    count: int = Field(description="Of all the pages together")
    next_page: int | None


class Paging(BaseModel):
    page: Annotated[int, Field(ge=1, le=1_000_000)] = 1
    per_page: Annotated[int, Field(ge=1, le=MOST_PER_PAGE)] = 20

    @property
    def part(self) -> slice:
        return slice((self.page - 1) * self.per_page, self.page * self.per_page)

    def of(self, items: list[Any], count: int) -> dict[str, Any]:
        """Past the last page there are no items."""
        return {
            "items": items if self.part.start < count else [],
            "count": count,
            "next_page": self.page + 1 if self.part.stop < count else None,
        }
