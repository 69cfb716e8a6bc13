"""A snapshot's products in words and figures, worked out once and kept."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import TypeVar

import numpy as np
from django.utils.text import capfirst, get_text_list

from critiquing.domain import PRICE
from critiquing.facets import level
from explain.categories.titles import phrase
from explain.categories.tradeoffs import all_tradeoffs
from explain.turns import Tradeoff
from recsite.catalog.storage import snapshots
from recsite.shop.search import NameIndex

CURRENCY_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹", "JPY": "¥", "BRL": "R$", "": ""}
MOST_LISTED, FIRST_LISTED = 16, 5  # features in a line of text, and those named if there are more
KEPT_CARDS = 2000
BRAND = "brand"
T = TypeVar("T")


@dataclass(frozen=True)
class Card:
    """One product as pages print it. It holds nothing that was mined from reviews."""

    id: str
    row: int
    name: str
    price: str
    in_stock: bool
    stars: str
    reviews: str  # "1,204 reviews", or empty
    values: dict[str, str]  # the known ones
    specs: str  # the same but for price, each readable by itself
    url: str


def _whatever_the_topics(work_out: Callable[["Formatter"], T]) -> "cached_property[T]":
    """A cached property that every search of a snapshot shares."""
    return cached_property(
        lambda self: (
            work_out(self) if self.plain is self else getattr(self.plain, work_out.__name__)
        )
    )


class Formatter:
    """How one snapshot is displayed."""

    def __init__(self, snapshot: snapshots.CatalogSnapshot):
        self.snapshot, self.products, self.domain = snapshot, snapshot.products, snapshot.domain
        self.labels = {key: capfirst(each.label) for key, each in self.domain.features.items()}
        # What an opinion is about. Reviewers do not praise a price, but what they got for it.
        self.subjects = self.labels | {PRICE: "Value for money"}
        self.valued = [
            key for key, has in zip(self.domain.keys, self.products.has_values, strict=True) if has
        ]
        self.sign = CURRENCY_SIGNS.get(snapshot.currency, f"{snapshot.currency}\N{NO-BREAK SPACE}")
        self.plain: Formatter = _kept_on(snapshot.base) if snapshot.base else self
        self.card: Callable[[str], Card] = (
            self.plain.card if snapshot.base else lru_cache(KEPT_CARDS)(self._card)
        )

    def with_topics(self, keys: Iterable[str]) -> "Formatter":
        """With a feature for each of these keys that is a topic's."""
        snapshot = self.snapshot.with_topics(keys)
        # Kept on it, the two would be a cycle, and its arrays would outstay their cache.
        return Formatter(snapshot) if snapshot.base else self.plain

    def name(self, product: str) -> str:
        """With its brand, which a table may keep in a column of its own."""
        name, brands = self.snapshot.info[product].name, self.products.choices.get(BRAND)
        brand = brands[self.products.row(product)] if brands else ""
        return name if brand.partition(" ")[0].casefold() in name.casefold() else f"{brand} {name}"

    def format(self, key: str, value: float) -> str:
        """A value with its unit, or nothing if it is unknown."""
        feature = self.domain.features[key]
        if math.isnan(value):
            return ""
        if feature.direction == "yes_no":
            return "Yes" if value else "No"
        if key == PRICE:
            return f"{self.sign}{value:,.2f}".removesuffix(".00")
        if named := self.tiers.get(key, {}).get(value):
            return named
        number = f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) >= 0.1 else f"{value:.2g}"
        space = "" if feature.unit in ("", "x", "%") else "\N{NO-BREAK SPACE}"
        return f"{number}{space}{feature.unit}"

    def listed(self, keys: Iterable[str]) -> str:
        """Features in running text: "zoom, screen and weight"."""
        labels = [self.domain.features[key].label for key in keys]
        if len(labels) > MOST_LISTED:
            labels[FIRST_LISTED:] = [f"{len(labels) - FIRST_LISTED} more"]
        return get_text_list(labels, "and")

    def price_gap(self, product: str, other: str) -> str:
        ours, theirs = level(self.products, PRICE, "value")[
            [*map(self.products.row, (product, other))]
        ]
        gap = abs(float(ours - theirs))
        return self.format(PRICE, round(gap) if gap >= 5 else gap)

    @cached_property
    def phrases(self) -> dict[Tradeoff, str]:
        return {each: capfirst(phrase(self.domain, each)) for each in all_tradeoffs(self.products)}

    @_whatever_the_topics
    def names(self) -> NameIndex:
        return NameIndex(map(self.name, self.products.ids), self.products.opinions.reviews)

    @_whatever_the_topics
    def tiers(self) -> dict[str, dict[float, str]]:
        """For features whose numbers only rank names, the commonest name of each number."""
        counts = Counter(
            (key, float(self.products.values[row, self.domain.column(key)]), name)
            for row, info in enumerate(self.snapshot.info.values())
            for key, name in info.labels.items()
            if key in self.domain.keys
        )
        tiers: dict[str, dict[float, str]] = {}
        for key, value, name in sorted(counts, key=lambda each: (each[1], counts[each])):
            tiers.setdefault(key, {})[value] = name
        return tiers

    @_whatever_the_topics
    def quartiles(self) -> dict[str, list[float]]:
        """For each feature with values: the least, the three quartiles and the greatest."""
        shares = [0, 0.25, 0.5, 0.75, 1]
        return {
            key: np.nanquantile(level(self.products, key, "value"), shares, method="lower").tolist()
            for key in self.valued
        }

    @cached_property
    def stating(self) -> dict[str, int]:
        """For each feature, how many products state a value."""
        counts = np.count_nonzero(~np.isnan(self.products.values), axis=0).tolist()
        return dict(zip(self.domain.keys, counts, strict=True))

    @_whatever_the_topics
    def choices(self) -> dict[str, Counter[str]]:
        """For each feature such as brand, how many products have each value."""
        return {key: Counter(filter(None, names)) for key, names in self.products.choices.items()}

    @_whatever_the_topics
    def alphabetical(self) -> np.ndarray:
        """(P,) each product's place in the order of names."""
        names = [self.name(product).casefold() for product in self.products.ids]
        return np.argsort(sorted(range(len(names)), key=names.__getitem__))

    def _card(self, product: str) -> Card:
        products, info = self.products, self.snapshot.info[product]
        row = products.row(product)
        numbers = zip(self.domain.keys, products.values[row].tolist(), strict=True)
        texts = {key: info.labels.get(key) or self.format(key, value) for key, value in numbers}
        values = {key: text for key, text in texts.items() if text}
        chosen = {
            key: names[row] if key == BRAND else capfirst(names[row])
            for key, names in products.choices.items()
            if names[row]
        }
        count = int(products.opinions.reviews[row])
        stars = float(products.opinions.stars[row])
        specs = (self._spec(key, text) for key, text in values.items() if key != PRICE)
        places = [name for key, name in chosen.items() if key != BRAND]
        return Card(
            id=product,
            row=row,
            name=self.name(product),
            price=values.get(PRICE, ""),
            in_stock=bool(products.in_stock[row]),
            stars="" if math.isnan(stars) else f"{stars:.1f}",
            reviews=f"{count:,} review{'s' * (count != 1)}" if count else "",
            values=values | chosen,
            specs="\N{NO-BREAK SPACE}· ".join(
                islice(filter(None, chain(places, specs)), MOST_LISTED)
            ),
            url=info.url,
        )

    @cached_property
    def _unit_counts(self) -> Counter[str]:
        return Counter(feature.unit for feature in self.domain.features.values())

    def _spec(self, key: str, text: str) -> str:
        """A value with its feature's name, where the unit alone would not tell which it is."""
        feature = self.domain.features[key]
        if feature.direction == "yes_no":
            return (feature.more or feature.label) if text == "Yes" else ""
        is_plain = key in self.tiers or (
            self._unit_counts[feature.unit] == 1 and feature.unit not in ("", "x", "in", "h", "%")
        )
        return text if is_plain else f"{text} {feature.label}"


def formatter_of(snapshot_id: int) -> Formatter:
    return _kept_on(snapshots.load(snapshot_id))


def _kept_on(snapshot: snapshots.CatalogSnapshot) -> Formatter:
    """So that the two leave memory together."""
    return vars(snapshot).get("formatter") or vars(snapshot).setdefault(
        "formatter", Formatter(snapshot)
    )
