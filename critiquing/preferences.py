"""What a shopper has said that they want."""

from typing import Annotated, Literal

from pydantic import Field

from critiquing.domain import Domain
from critiquing.types import InputError, Record

Aspect = Literal["value", "opinion"]
Facet = tuple[str, Aspect]
Choices = dict[str, tuple[str, ...]]
LEAST_WEIGHT, DEFAULT_WEIGHT, MOST_WEIGHT = 1.0, 3.0, 5.0
Weight = Annotated[float, Field(ge=LEAST_WEIGHT, le=MOST_WEIGHT)]


class Bound(Record):
    """A closed range that a feature's value or opinion must lie in. Yes is 1 and no is 0."""

    feature: str
    on: Aspect = "value"
    low: float | None = None
    high: float | None = None

    @property
    def facet(self) -> Facet:
        return self.feature, self.on

    def completed_by(self, older: "Bound") -> "Bound":
        """With the older one's end where this has none, unless that leaves nothing between."""
        low = older.low if self.low is None else self.low
        high = older.high if self.high is None else self.high
        is_empty = low is not None and high is not None and low >= high
        return self if is_empty else self.model_copy(update={"low": low, "high": high})

    def check(self, domain: Domain) -> None:
        """Refuse a range that makes no sense as a stated limit."""
        domain.column(self.feature)
        feature = domain.features[self.feature]
        if self.on == "value" and feature.direction is None:
            raise InputError(f"Only reviewers speak of {feature.label}: it has no value to limit.")
        if self.low is None and self.high is None:
            raise InputError(f"A limit on {feature.label} needs a lowest or a highest value.")
        if self.low is not None and self.high is not None and self.low > self.high:
            raise InputError(f"The lowest {feature.label} asked for is above the highest.")


class Preferences(Record):
    """The record of what was stated. Nothing in it is inferred."""

    weights: dict[str, Weight] = {}
    limits: tuple[Bound, ...] = ()
    required: Choices = {}  # for a choice feature, any one of these values
    ruled_out: Choices = {}
    kind: int | None = None  # the kind of buyer that the shopper says they are

    def updated(self, newer: "Preferences") -> "Preferences":
        """With what was said since, which stands wherever the two disagree."""
        older = {limit.facet: limit for limit in self.limits}
        limits = {new.facet: new.completed_by(older.get(new.facet, new)) for new in newer.limits}
        ruled_out = {
            key: tuple(dict.fromkeys((*self.ruled_out.get(key, ()), *names)))
            for key, names in newer.ruled_out.items()
        }
        return Preferences(
            weights=self.weights | newer.weights,
            limits=(*(old for old in self.limits if old.facet not in limits), *limits.values()),
            required=_without(self.required | newer.required, newer.ruled_out),
            ruled_out=_without(self.ruled_out | ruled_out, newer.required),
            kind=self.kind,
        )

    def check(self, domain: Domain) -> None:
        """Refuse what cannot be asked of this kind of product."""
        for key in self.weights:
            domain.column(key)
        for limit in self.limits:
            limit.check(domain)
        for key in (*self.required, *self.ruled_out):
            if key not in domain.choice_keys:
                raise InputError(f"{key!r} is not a feature with a choice of values.")


def _without(choices: Choices, others: Choices) -> Choices:
    left = {
        key: tuple(name for name in names if name not in others.get(key, ()))
        for key, names in choices.items()
    }
    return {key: names for key, names in left.items() if names}
