"""A product's score, feature by feature."""

from dataclasses import dataclass

from django.utils.text import get_text_list

from explain.fit import Breakdown, Part
from recsite.shop.display import Formatter

MOST_STANDOUTS = 3
NOTABLE_POINTS = 1


@dataclass(frozen=True)
class Reason:
    """What one feature's value and opinion add to a score together."""

    key: str
    label: str
    parts: list[Part]

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts)

    @property
    def most(self) -> float:
        return sum(part.most for part in self.parts)

    @property
    def typical(self) -> float:
        return sum(part.typical for part in self.parts)

    @property
    def edge(self) -> float:
        """Points over a typical product. What is unknown is no ground for a claim."""
        return sum(part.points - part.typical for part in self.parts if part.known)


def reasons(formatter: Formatter, breakdown: Breakdown) -> list[Reason]:
    """From the feature that lifts a product most to the one that holds it back most."""
    parts: dict[str, list[Part]] = {}
    for part in sorted(breakdown.parts, key=lambda part: part.on != "value"):
        parts.setdefault(part.feature, []).append(part)
    found = [Reason(key, formatter.domain.features[key].label, each) for key, each in parts.items()]
    return sorted(found, key=lambda reason: -reason.edge)


def standouts(found: list[Reason]) -> dict[str, str]:
    """The strengths and the weaknesses that are worth a mention, in words."""
    strengths = [each.label for each in found if each.edge >= NOTABLE_POINTS]
    weaknesses = [each.label for each in reversed(found) if each.edge <= -NOTABLE_POINTS]
    return {
        "strengths": get_text_list(strengths[:MOST_STANDOUTS], "and"),
        "weaknesses": get_text_list(weaknesses[:MOST_STANDOUTS], "and"),
    }
