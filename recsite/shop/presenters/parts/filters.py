"""The filters of the list of all products. Each option counts what it would leave."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from django.http import QueryDict
from django.utils.text import capfirst, get_text_list

from critiquing.domain import PRICE
from critiquing.preferences import Bound, Preferences
from critiquing.ranking.matching import Sieve, choice_codes, every, within
from critiquing.types import Bools
from recsite.shop.formatting import Formatter
from recsite.shop.forms.preferences import PreferencesForm
from recsite.shop.presenters.parts.wishes import describe

PREFIXES = ("min.", "max.", "has.", "only.")
FIRST_VALUES = 6  # the rarer values of a choice are folded away


class Option(NamedTuple):
    name: str
    value: str
    label: str
    leaves: str
    on: bool


class Filters:
    """The filters in an address, applied to some products."""

    def __init__(self, formatter: Formatter, query: QueryDict, among: Bools) -> None:
        self.formatter, self.among = formatter, among
        given = QueryDict(mutable=True)
        for name, texts in query.lists():
            if name.startswith(PREFIXES):
                given.setlist(name, texts)
        form = PreferencesForm(formatter, given)
        self.stated: Preferences = form.preferences()
        self.tests = Sieve(formatter.products, self.stated, ()).tests()
        self.passing = every(among, self.tests.values())
        # A preset's button comes after its field, and so has the last word.
        self.fields = {
            name: texts if name.startswith("only.") else texts[-1:]
            for name, texts in given.lists()
            if name in form.fields and texts[-1]
        }

    def in_force(self) -> list[str]:
        choices = (capfirst(get_text_list(list(names))) for names in self.stated.required.values())
        return [*(describe(self.formatter, limit) for limit in self.stated.limits), *choices]

    def groups(self) -> Iterator[dict[str, Any]]:
        """Price, then the choices, the features that a product has or lacks, and other numbers."""
        formatter, features = self.formatter, self.formatter.domain.features
        switches = [key for key in formatter.valued if features[key].direction == "yes_no"]
        numbers = [key for key in formatter.valued if key not in switches]
        yield from (self._range(key) for key in numbers if key == PRICE)
        yield from (self._choice(key) for key, names in formatter.choices.items() if len(names) > 1)
        if switches:
            yield {"label": "Features", "boxes": list(map(self._switch, switches))}
        yield from (self._range(key) for key in numbers if key != PRICE)

    def _but_for(self, key: str) -> Bools:
        return every(self.among, (test for facet, test in self.tests.items() if facet[0] != key))

    def _leaves(self, bound: Bound) -> str:
        passing = self._but_for(bound.feature) & within(self.formatter.products, bound)
        return f"{np.count_nonzero(passing):,}"

    def _choice(self, key: str) -> dict[str, Any]:
        folded, codes = choice_codes(self.formatter.products, key)
        found = np.bincount(codes[self._but_for(key)], minlength=len(folded))
        counts = dict(zip(folded.tolist(), found.tolist(), strict=True))
        ticked = self.stated.required.get(key, ())
        names = sorted(self.formatter.choices[key], key=lambda name: -counts[name.casefold()])
        boxes = [
            Option(f"only.{key}", name, capfirst(name), f"{count:,}", name in ticked)
            for name in names
            if (count := counts[name.casefold()]) or name in ticked
        ]
        first = [box for place, box in enumerate(boxes) if place < FIRST_VALUES or box.on]
        rest = [box for box in boxes[FIRST_VALUES:] if not box.on]
        return {"label": self.formatter.labels[key], "boxes": first, "rest": rest}

    def _switch(self, key: str) -> Option:
        name, bound = f"has.{key}", Bound(feature=key, low=1)
        label = describe(self.formatter, bound)
        return Option(name, "yes", label, self._leaves(bound), self.fields.get(name) == ["yes"])

    def _range(self, key: str) -> dict[str, Any]:
        """Both ends to type, and presets for the end that shoppers usually limit."""
        formatter, feature = self.formatter, self.formatter.domain.features[key]
        ends = {end: self.fields.get(f"{end}.{key}", [""])[0] for end in ("min", "max")}
        end, presets = "max" if feature.direction == "less" else "min", []
        for figure in round_figures(formatter, key):
            bound = Bound.model_validate(
                {"feature": key, "high" if end == "max" else "low": figure}
            )
            text, is_on = (
                formatter.format(key, figure),
                bool(ends[end]) and float(ends[end]) == figure,
            )
            more = "better" if key in formatter.tiers else "more"
            label = f"Up to {text}" if end == "max" else f"{text} or {more}"
            value = "" if is_on else f"{figure:.12g}"
            presets.append(Option(f"{end}.{key}", value, label, self._leaves(bound), is_on))
        return {
            "key": key,
            "label": formatter.labels[key],
            "unit": formatter.sign if key == PRICE else feature.unit,
            "is_typed": key not in formatter.tiers,
            "presets": presets,
            **ends,
        }


def round_figures(formatter: Formatter, key: str) -> list[float]:
    """The quartiles of a feature: for prices, the nearest that a person would name as a budget."""
    least, *quartiles, _ = formatter.quartiles[key]
    if key != PRICE:
        return sorted({each for each in quartiles if each > least})
    units = ((price, 10 ** math.floor(math.log10(price)) / 2) for price in quartiles if price > 0)
    return sorted({round(price / unit) * unit for price, unit in units})
