"""Senti-ORG: the alternatives to a top candidate, grouped by the tradeoffs that they share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from critiquing.registry import Registry
from explain.categories import default, published
from explain.categories.tradeoffs import Alternatives, Group


@dataclass(frozen=True)
class Rule:
    """A way to make categories."""

    title: str
    select: Callable[[Alternatives], Iterable[Group]]


RULES = Registry(
    "rules",
    {
        "default": Rule("Recsite’s own", default.select),
        "published": Rule("As published", published.select),
    },
)
