"""The part of a domain that says what people buy the product for."""

from pydantic import Field

from critiquing.types import Record


class Use(Record):
    """A use that has many names, of which reviewers write only some."""

    words: tuple[str, ...] = Field((), description="Its other names, each of one or two words")
    matters: tuple[str, ...] = Field((), description="The keys of the features that it calls for")
