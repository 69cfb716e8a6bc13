"""What an update would change, in words for its owner."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from critiquing.domain import PRICE, Domain, Feature
from recsite.catalog.importers.products.prose import rounded
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.updates.corrections import of_kind
from recsite.catalog.importers.updates.features import conversion
from recsite.catalog.importers.updates.inventory import Inventory
from recsite.catalog.importers.updates.uploading import NOTHING

EXAMPLES = 50
TITLES = {
    "features": "Features changed",
    "added": "Products added",
    "removed": "Products removed",
    "hidden": "Products hidden",
    "prices": "Prices moved",
    "lost": "Values lost",
    "merged": "Products merged into another",
    "split": "Products split from another",
    "out_of_stock": "Now out of stock",
    "in_stock": "Back in stock",
    "renamed": "Products renamed",
    "changed": "Values changed",
    "gained": "Values filled in",
    "other": "Other details changed",
    "overruled": "New values that your corrections overrule",
}
_DETAILS = {
    "url": "link",
    "picture": "picture",
    "bullets": "description",
    "specifications": "other specifications",
}

Entry = tuple[str, str, str]  # the kind of change, what it is to, and how


def value_in_words(feature: Feature, value: float | str | None, label: str = "") -> str:
    if label or value is None or isinstance(value, str):
        return label or str(value or "unknown")
    if feature.direction == "yes_no":
        return "yes" if value else "no"
    return f"{value:,.10g} {feature.unit}".strip()


def _price_move(pair: tuple[ProductRecord, ProductRecord]) -> float:
    old, new = (each.values.get(PRICE) for each in pair)
    return (
        abs(math.log(new / old))
        if isinstance(old, float) and isinstance(new, float) and old * new > 0
        else 0
    )


@dataclass
class Comparison:
    """A catalog before and after an update."""

    old_domain: Domain
    domain: Domain
    before: Inventory
    after: Inventory

    @cached_property
    def old(self) -> dict[str, ProductRecord]:
        return {product.id: product for product in self.before.shown}

    @cached_property
    def new(self) -> dict[str, ProductRecord]:
        return {product.id: product for product in self.after.shown}

    @cached_property
    def staying(self) -> list[tuple[ProductRecord, ProductRecord]]:
        return [(self.old[key], new) for key, new in self.new.items() if key in self.old]

    def changes(self, said: Mapping[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        """For each kind of change that there is, its `count` and its first `examples`.

        Products whose prices move most come first. `said` is an `Upload`'s.
        """
        found = defaultdict(list)
        for entries in (self._features(), self._products(), self._values(), self._overruled(said)):
            for kind, subject, detail in entries:
                found[kind].append([subject, detail])
        return {
            kind: {"count": len(found[kind]), "examples": found[kind][:EXAMPLES]}
            for kind in TITLES
            if kind in found
        }

    def _features(self) -> Iterator[Entry]:
        old, new = self.old_domain.features, self.domain.features
        for key, feature in (old | new).items():
            if key not in new:
                yield "features", feature.label, "removed"
            elif key not in old:
                yield "features", feature.label, "added"
            elif old[key].unit != feature.unit:
                units = (each or "no unit" for each in (old[key].unit, feature.unit))
                yield "features", feature.label, " → ".join(units)
            elif old[key] != feature:
                yield "features", feature.label, "edited"

    def _products(self) -> Iterator[Entry]:
        was = {key: product for product in self.before.products for key in product.listings}
        now = {key: product for product in self.after.products for key in product.listings}
        for key in [key for key in self.new if key not in self.old]:
            product = self.new[key]
            parent = next((was[each] for each in product.listings if each in was), None)
            if parent and parent.id != key:
                yield "split", product.name, f"from {parent.name}"
            else:
                yield "added", product.name, self._price(product) * (PRICE in product.values)
        for key in [key for key in self.old if key not in self.new]:
            product = self.old[key]
            if heir := next((now[each] for each in product.listings if each in now), None):
                kind, detail = ("hidden", "") if heir.id == key else ("merged", f"into {heir.name}")
                yield kind, product.name, detail
            else:
                yield "removed", product.name, ""

    def _price(self, product: ProductRecord) -> str:
        price = product.values.get(PRICE, 0)
        return f"{price:,.2f}".removesuffix(".00") if isinstance(price, int | float) else price

    def _values(self) -> Iterator[Entry]:
        factors = {
            key: conversion(feature, self.domain.features.get(key))
            for key, feature in self.old_domain.features.items()
        }
        for old, new in sorted(self.staying, key=_price_move, reverse=True):
            if old.name != new.name:
                yield "renamed", new.name, f"was {old.name}"
            if (old.in_stock is False) != (new.in_stock is False):
                yield "out_of_stock" if new.in_stock is False else "in_stock", new.name, ""
            if old.values != new.values:
                for key in self.domain.features:
                    yield from self._value(key, old, new, factors.get(key))
            details = [
                label
                for name, label in _DETAILS.items()
                if getattr(old, name) != getattr(new, name)
            ]
            if details:
                yield "other", new.name, ", ".join(details)

    def _value(
        self, key: str, old: ProductRecord, new: ProductRecord, factor: float | None
    ) -> Iterator[Entry]:
        before, after = old.values.get(key), new.values.get(key)
        is_converted = isinstance(before, float) and factor and rounded(before * factor) == after
        if before == after or (is_converted and factor != 1):
            return
        if key == PRICE and isinstance(before, int | float) and isinstance(after, int | float):
            share = f"{after / before - 1:+,.0%}" if before else ""
            moved = f"{self._price(old)} → {self._price(new)}"
            yield "prices", new.name, f"{moved} ({share})" if share[1:2] != "0" else moved
            return
        feature = self.domain.features[key]
        was = value_in_words(
            self.old_domain.features.get(key, feature), before, old.labels.get(key, "")
        )
        now = value_in_words(feature, after, new.labels.get(key, ""))
        if after is None:
            yield "lost", new.name, f"{feature.label} was {was}"
        elif before is None:
            yield "gained", new.name, f"{feature.label}: {now}"
        else:
            yield "changed", new.name, f"{feature.label}: {was} → {now}"

    def _overruled(self, said: Mapping[str, dict[str, Any]]) -> Iterator[Entry]:
        """Even a value that an earlier file had, since its owner expects it to count this time."""
        for key, corrected in of_kind(self.after.corrections, "value").items():
            if not (product := self.new.get(key)):
                continue
            rows = [said[each] for each in product.listings if each in said]
            own = said.get(key if key in product.listings else product.listings[0], {})
            for name in corrected:
                if name == "in_stock":
                    stock = [row[name] for row in rows if row.get(name) is not None]
                    if stock and any(stock) != product.in_stock:
                        answer = "yes" if any(stock) else "no"
                        yield "overruled", product.name, f"in stock: the file says {answer}"
                elif own.get(name) not in NOTHING and (
                    detail := self._other(product, name, own[name])
                ):
                    yield "overruled", product.name, detail

    def _other(self, product: ProductRecord, name: str, value: Any) -> str:
        """A file's value in words, if the product has another."""
        if feature := self.domain.features.get(name):
            label, shown, words = (
                feature.label,
                product.values.get(name),
                value_in_words(feature, value),
            )
        else:
            label, shown, words = _DETAILS.get(name, name), getattr(product, name, value), value
        return f"{label}: the file says {words}" if value != shown else ""
