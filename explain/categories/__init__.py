"""Senti-ORG: the alternatives to a top candidate, grouped by the tradeoffs that they share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from critiquing.registry import Registry
from explain.categories import default, published
from explain.categories.tradeoffs import Alternatives, Group

__all__ = ["RULES", "Alternatives", "Group", "Rule"]


@dataclass(frozen=True)
class Rule:
    """A way to make categories."""

    title: str
    select: Callable[[Alternatives], Iterable[Group]]


class _Rules(Registry[Rule]):
    def __missing__(self, name: str) -> Rule:
        rule = super().__missing__(name)

        def select(among: Alternatives) -> list[Group]:
            with self.blamed(name):
                return list(rule.select(among))

        return Rule(rule.title, select)


RULES = _Rules(
    "rules",
    {
        "default": Rule("Recsite’s own", default.select),
        "published": Rule("As published", published.select),
    },
    group="recsite.rules",
)
