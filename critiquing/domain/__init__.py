"""A domain is data: one TOML file describes a kind of product."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, ValidationError, ValidationInfo, model_validator

from critiquing.domain.reading import Listings, Reading, is_stored
from critiquing.domain.uses import Use
from critiquing.domain.vocabulary import Talk, Vocabulary
from critiquing.toml_files import parse_toml
from critiquing.types import InputError, Record

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
PRICE = "price"
MOST_FEATURES = 200

Key = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=40)]
Direction = Literal["more", "less", "target", "yes_no", "choice"]


class Feature(Record):
    """One thing that products differ in. Without a direction, only reviewers can speak of it."""

    label: str = Field(min_length=1)
    help: str = ""
    direction: Direction | None = None
    unit: str = ""
    range: tuple[float, float] | None = None
    target: float | None = None
    step: float = Field(0, ge=0, description="The smallest difference that matters")
    step_share: float = Field(0, ge=0, lt=1, description="The same, as a share of the value")
    scale: Literal["linear", "log"] = "linear"
    more: str = Field("", description="How a shopper asks for a higher value")
    less: str = Field("", description="How a shopper asks for a lower value")
    buyer: str = Field("", description="What a buyer who cares about this is after")
    reading: Reading = Reading()
    vocabulary: Vocabulary = Vocabulary()

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.direction == "target" and self.target is None:
            raise ValueError("a feature whose direction is 'target' needs a target")
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("a range goes from the lowest plausible value to the highest")
        return self


class Domain(Record):
    """A kind of product."""

    name: str = Field(min_length=1, description="Plural, as in 'cameras'")
    noun: str = Field(min_length=1, description="Singular, as in 'camera'")
    features: dict[Key, Feature]
    listings: Listings = Listings()
    talk: Talk = Talk()
    uses: dict[str, Use] = {}

    @model_validator(mode="after")
    def _can_rank(self, info: ValidationInfo) -> Self:
        if len(self.features) > MOST_FEATURES and not is_stored(info):
            raise ValueError(
                f"a domain may have {MOST_FEATURES} features, and this has {len(self.features):,}"
            )
        if not self.keys:
            raise ValueError("a domain needs at least one feature that is not a choice")
        return self

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The features that carry a weight, in the order of every array's feature axis."""
        return tuple(key for key, feature in self.features.items() if feature.direction != "choice")

    @cached_property
    def choice_keys(self) -> tuple[str, ...]:
        """The features, such as brand, that can only be required or ruled out."""
        return tuple(key for key, feature in self.features.items() if feature.direction == "choice")

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {key: column for column, key in enumerate(self.keys)}

    def column(self, key: str) -> int:
        """A feature's place on the feature axis."""
        if key not in self._columns:
            raise InputError(f"{key!r} is not one of the features: {', '.join(self.keys)}.")
        return self._columns[key]


def parse_domain(text: str) -> Domain:
    """Read a domain from the text of its TOML file."""
    try:
        return Domain.model_validate(parse_toml(text, "The domain"))
    except ValidationError as error:
        raise InputError.from_validation("The domain", error) from error


def load_domain(name_or_path: str | Path) -> Domain:
    """Read a built-in domain by its name, or any other from its file."""
    path = BUILT_IN.get(str(name_or_path), Path(name_or_path))
    try:
        return parse_domain(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(
            f"{name_or_path} is neither a built-in domain ({', '.join(BUILT_IN)}) "
            f"nor a readable UTF-8 file: {error}"
        ) from error
