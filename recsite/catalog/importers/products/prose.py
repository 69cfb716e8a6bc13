"""Values out of names and bullet points."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from critiquing.domain import Feature
from critiquing.domain.patterns import Match, Matcher, compiled
from critiquing.domain.reading import Tier
from recsite.catalog.importers.cells import numbers
from recsite.catalog.importers.cells.units import Units

LARGEST = 1e18  # where a feature has no range; sums and squares of more could overflow

_PLUS = re.compile(r"[^\d\n,;]{0,12}[+&]\s*|\s+(?:and|plus|und|et)\s+", re.IGNORECASE)


class Disagreement(Exception):
    """A listing's name says one thing, and its bullet points another."""


def is_plausible(feature: Feature, value: float) -> bool:
    low, high = feature.range or (-LARGEST, LARGEST)
    return low <= value <= high


def agree(feature: Feature, one: float | str, other: float | str) -> bool:
    """Whether two values differ by no more than a seller's rounding, as 16 and 16.2 MP do."""
    if isinstance(one, str) or isinstance(other, str):
        return str(one).casefold() == str(other).casefold()
    rounds_alike = int(one) == int(other) or round(one) == round(other)
    return one == other or (rounds_alike and rounded(abs(one - other)) < feature.step)


def rounded(value: float) -> float:
    """A converted value, without digits that nobody measured."""
    return round(value) if 1000 <= abs(value) < math.inf else float(f"{value:.4g}")


def captured(match: Match) -> str:
    """What a pattern's groups hold, or all that it matched if it has none."""
    return " ".join(filter(None, match.groups())) or match[0]


class Prose:
    """Finds one feature in text."""

    def __init__(self, feature: Feature) -> None:
        self.feature, self.reading = feature, feature.reading
        self.units = Units(feature)
        matcher = partial(compiled, owner=feature.label)
        self._patterns = [matcher(pattern) for pattern in self.reading.patterns]
        self._claims = matcher(*self.reading.patterns)
        self._denials = matcher(*self.reading.denials)
        self._topic = matcher(*self.reading.topic)
        self._ignored = matcher(*self.reading.ignore)
        self._spellings = [(matcher(old), new) for old, new in self.reading.spellings]
        self._tiers = [(matcher(tier.pattern), tier) for tier in self.reading.tiers]
        words = {c: rf"\b(?:{each})(?![^\W\d])" for c, each in self.reading.choices.items()}
        self._choices = {choice: matcher(pattern) for choice, pattern in words.items()}
        self.any_choice = matcher(*words.values())

    def relevant(self, text: str) -> str:
        for old, new in self._spellings:
            text = old.sub(new, text)
        return self._ignored.sub(" ; ", text) if self.reading.ignore else text

    def number(self, name: str, bullets: str = "") -> float | None:
        """What the most trusted pattern finds. The name and the bullets have to agree."""
        if not self._patterns:
            return None
        texts = [self.relevant(text) for text in (name, bullets) if text]
        for pattern in self._patterns:
            found = [values for text in texts if (values := [*self._values(pattern, text)])]
            if not found:
                continue
            first, *others = (sum(values) if self.reading.adds else values[0] for values in found)
            if pattern is self._patterns[-1] and not others and self._is_other(first, bullets):
                return None
            if others and not any(agree(self.feature, first, v) for v in [*others, *found[-1]]):
                raise Disagreement(f"{first:g} in the name, {others[0]:g} in the description")
            return first
        return None

    def _is_other(self, value: float, bullets: str) -> bool:
        """Whether the bullets give a vaguely stated number to something that is to be ignored."""
        said = " ".join(match[0] for match in self._ignored.matches(bullets))
        found = self.units.quantities(said)
        return any(value in numbers.readings(each.numeral).values() for each in found)

    def _values(self, pattern: Matcher, text: str) -> Iterator[float]:
        """Each value once, unless a plus joins it to its equal, as in `1TB HDD + 1TB HDD`."""
        given: Counter[float] = Counter()
        joined: Counter[float] = Counter()
        end = 0
        for match in pattern.matches(text):
            if not _PLUS.fullmatch(text, end, match.start()):
                joined.clear()
            end = match.end()
            for quantity in self.units.quantities(captured(match))[:1]:
                factor = self.units.factors.get(quantity.unit, 1)
                values = {rounded(v * factor) for v in numbers.readings(quantity.numeral).values()}
                plausible = [value for value in values if is_plausible(self.feature, value)]
                if len(plausible) == 1:
                    joined[value := float(plausible[0])] += 1
                    if joined[value] > given[value]:
                        given[value] += 1
                        yield value

    def tier(self, *texts: str) -> Tier | None:
        for text in map(self.relevant, texts):
            for pattern, tier in self._tiers:
                if pattern.search(text):
                    return tier
        return None

    def choice(self, text: str) -> str | None:
        """The known choice that the text names first."""
        match = self.any_choice.search(self.relevant(text))
        return self.spelled(match[0]) if match else None

    def spelled(self, text: str) -> str | None:
        """The known choice that the text is a spelling of."""
        return next((c for c, pattern in self._choices.items() if pattern.fullmatch(text)), None)

    def claim(self, text: str) -> bool | None:
        """Whether the text says yes or no."""
        if self._denials.search(text):
            return False
        return True if self._claims.search(self.relevant(text)) else None

    def is_silent(self, text: str) -> bool:
        """Whether the text never touches on a feature that any seller would mention."""
        return bool(self.reading.topic) and not self._topic.search(text)
