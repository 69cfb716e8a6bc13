"""The part of a domain that says how to read products out of files."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, PositiveFloat, ValidationInfo

from critiquing.domain.patterns import compiled
from critiquing.types import Record

LONGEST_REPLACEMENT = 200


def is_stored(info: ValidationInfo) -> bool:
    """A stored domain, which is JSON, opens whatever the limits have since become."""
    return info.mode == "json"


def _is_pattern(text: str, info: ValidationInfo) -> str:
    if not is_stored(info) and compiled(text).fullmatch(""):
        raise ValueError("a pattern must not match the empty text")
    return text


def _is_replacement(pair: tuple[str, str], info: ValidationInfo) -> tuple[str, str]:
    if is_stored(info):
        return pair
    if len(pair[1]) > LONGEST_REPLACEMENT:
        raise ValueError(f"a replacement may have {LONGEST_REPLACEMENT} characters")
    try:
        # Only `re` checks a replacement before there is a match.
        re.sub(f"(?!){compiled(pair[0]).pattern}", pair[1], "")
    except (re.error, IndexError) as error:
        raise ValueError(f"not a replacement for its pattern: {error}") from error
    return pair


Pattern = Annotated[str, AfterValidator(_is_pattern)]
Replacement = Annotated[tuple[Pattern, str], AfterValidator(_is_replacement)]
Patterns = tuple[Pattern, ...]


class Tier(Record):
    """A name that stands for a number, as a processor's does for its speed."""

    pattern: Pattern
    value: float
    label: str


class Sign(Record):
    """What shows that a product is of some type, when its name does not say."""

    choice: str = Field(min_length=1)
    least: dict[str, float] = Field({}, description="Values that it has at least, by feature")
    patterns: Patterns = Field((), description="Its name or a bullet point has one of these")


class Reading(Record):
    """Where a feature's value is found."""

    columns: tuple[str, ...] = Field((), description="Headers, the most trusted first")
    patterns: Patterns = Field((), description="The value in prose, the most trusted first")
    spellings: tuple[Replacement, ...] = Field(
        (), description="Replacements, in order, that are made before a text is read"
    )
    ignore: Patterns = Field((), description="Text that looks like the value and is not")
    units: dict[str, PositiveFloat] = Field({}, description="More units, in the feature's own")
    currency: str = Field(
        "", pattern="^([A-Z]{3})?$", description="That of a price's range, which others scale"
    )
    adds: bool = Field(False, description="Whether several parts add up to the value")
    parts: tuple[str, ...] = Field((), description="Headers of such parts, if there is no total")
    tiers: tuple[Tier, ...] = ()
    choices: dict[str, Pattern] = Field({}, description="Each choice, and how it is spelled")
    signs: tuple[Sign, ...] = Field((), description="For a choice; the first that fits counts")
    denials: Patterns = Field((), description="Prose that says no")
    topic: Patterns = Field((), description="A description with none of these says no")


class Listings(Record):
    """Which listings are products of the domain, and which of them are one model."""

    name_columns: tuple[str, ...] = Field((), description="Headers of the full name")
    signs: Patterns = Field((), description="Words that name a product of the domain")
    others: Patterns = Field((), description="Words for other things, unless a sign comes first")
    never: Patterns = Field((), description="Words for other things, wherever they stand")
    extras: Patterns = Field((), description="Where a name goes on to what comes with it")
    bundles: Patterns = Field((), description="What marks a listing as more than the product")
    colours: Patterns = ()
    versions: Patterns = Field((), description="Each a set of words, of which a model has one")
    tails: Patterns = Field((), description="Where a model's name ends and description begins")
    codes: Patterns = Field((), description="A model's code, the most trusted first")
    spellings: tuple[Replacement, ...] = Field(
        (), description="Replacements, in order, that make every name of a model the same"
    )
    details: dict[str, Reading] = Field(
        {}, description="Specifications that are no features, yet tell configurations apart"
    )
