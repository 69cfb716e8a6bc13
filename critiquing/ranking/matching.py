"""Which products meet a shopper's limits and bounds, and which come closest when none does."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from critiquing.cache import cached
from critiquing.facets import level
from critiquing.preferences import Bound, Facet, Preferences
from critiquing.products import Products
from critiquing.types import Bools, Floats, Ints

ROUNDING = 1e-9  # 2.7 + 0.2 is a hair over 2.9

Bounds = tuple[Bound, ...]


class Sieve:
    """What a shopper has stated and dismissed. No critique overrides it."""

    def __init__(self, products: Products, preferences: Preferences, dismissed: Iterable[str]):
        self.products = products
        self.preferences = preferences
        self.in_play = products.in_stock.copy()
        self.in_play[[products.row(product) for product in dismissed]] = False

    @cached_property
    def allowed(self) -> Bools:
        """(P,) the products in play that meet everything stated."""
        return every(self.in_play, self.tests().values())

    def tests(self, bounds: Sequence[Bound] = ()) -> dict[Facet, Bools]:
        """For each facet that is narrowed, (P,) which products pass."""
        tests: dict[Facet, Bools] = {}
        for bound in (*self.preferences.limits, *bounds):
            tests[bound.facet] = within(self.products, bound) & tests.get(bound.facet, True)
        for key in self.products.domain.choice_keys:
            required = self.preferences.required.get(key)
            ruled_out = self.preferences.ruled_out.get(key, ())
            if required or ruled_out:
                names, codes = choice_codes(self.products, key)
                passes = np.isin(names, _folded(required)) if required else True
                tests[key, "value"] = (passes & ~np.isin(names, _folded(ruled_out)))[codes]
        return tests

    def matches(self, bounds: Sequence[Bound]) -> Bools:
        """(P,) the products that meet every wish."""
        return every(self.allowed, (within(self.products, bound) for bound in bounds))

    def merged(self, older: Sequence[Bound], newer: Sequence[Bound]) -> tuple[Bounds, Bounds]:
        """The bounds in force once the newer are added, and the older that no longer hold."""
        replaced = {bound.facet for bound in newer}
        rest = [bound for bound in older if bound.facet not in replaced]
        contradicted = self._contradicted(rest, newer)
        bounds = *(bound for bound in rest if bound not in contradicted), *dict.fromkeys(newer)
        on = defaultdict(list)
        for bound in bounds:
            on[bound.facet].append(bound)
        lost = (old for old in older if not any(_implies(bound, old) for bound in on[old.facet]))
        return bounds, tuple(lost)

    def _contradicted(self, older: Sequence[Bound], newer: Sequence[Bound]) -> list[Bound]:
        """The older bounds that must go for anything to meet the newer. The oldest go first."""
        left = self.matches(newer)
        if not left.any():
            return []
        dropped = []
        for bound in reversed(older):
            narrowed = left & within(self.products, bound)
            if narrowed.any():
                left = narrowed
            else:
                dropped.append(bound)
        return dropped

    def nearness(self, bounds: Sequence[Bound]) -> Floats:
        """(P,) 0 for a match, and lower by 1 to 2 for each wish missed, the further the lower."""
        nearness = np.zeros(len(self.products))
        for (key, _), passes in self.tests().items():
            if key in self.products.domain.choice_keys:
                nearness -= 2 * ~passes
        for bound in (*self.preferences.limits, *bounds):
            levels = level(self.products, *bound.facet)
            gap = np.abs(levels - np.clip(levels, *_ends(bound)))
            share = np.nan_to_num(gap / (gap + np.abs(levels) + ROUNDING), nan=1)
            nearness -= np.where(within(self.products, bound), 0, 1 + share)
        return nearness


@cached(most=128)
def within(products: Products, bound: Bound) -> Bools:
    """(P,) whether each product is known to lie within the bound."""
    levels = level(products, *bound.facet)
    low, high = _ends(bound)
    return (levels >= low - ROUNDING) & (levels <= high + ROUNDING)


def every(first: Bools, others: Iterable[Bools]) -> Bools:
    """(P,) true where all are."""
    for passes in others:
        first = first & passes
    return first


def _ends(bound: Bound) -> tuple[float, float]:
    return -np.inf if bound.low is None else bound.low, np.inf if bound.high is None else bound.high


def _implies(bound: Bound, other: Bound) -> bool:
    (low, high), (least, most) = _ends(bound), _ends(other)
    return least - ROUNDING <= low and high <= most + ROUNDING


def _folded(names: Sequence[str]) -> list[str]:
    return [name.casefold() for name in names]


@cached(most=16)
def choice_codes(products: Products, key: str) -> tuple[NDArray[np.str_], Ints]:
    """The names of a choice in lower case, and (P,) the place of each product's among them."""
    return np.unique(_folded(products.choices[key]), return_inverse=True)
