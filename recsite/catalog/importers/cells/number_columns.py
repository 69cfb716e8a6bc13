"""A column of numbers, read as a whole: its decimal mark, unit and currency are settled once."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isclose
from statistics import median
from typing import NamedTuple

from critiquing.domain import PRICE, Feature
from critiquing.types import InputError, Remedy
from recsite.catalog.importers.cells import numbers, prices
from recsite.catalog.importers.cells.units import SPELLINGS, Quantity, split_unit
from recsite.catalog.importers.formats.rows import Exact, Row, is_unknown, one_line, plain
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.products.prose import Prose, is_plausible, rounded
from recsite.catalog.importers.products.table import ProductTable
from recsite.catalog.importers.report import Report

CELL_CHARACTERS = 500
STRAY_SHARE = 0.5

_NUMERAL = re.compile(numbers.NUMERAL)
_JOINT = re.compile(r"\s*(and|&|,)?\s*")
_IN_CENTS = re.compile(r"(?:cents|pence)\W*$", re.IGNORECASE)
_BRACKETED = re.compile(r"\([^()]*\)")
_TIMES = re.compile(r"(?<![\w.])(\d[\d.]*) ?[x×*] ?$", re.IGNORECASE)
_TIMES_AFTER = re.compile(r" ?[x×*] ?(\d)(?![\w.,])", re.IGNORECASE)


class Term(NamedTuple):
    """One part of a cell's value. Most cells have one; `8 h 45 min` has two."""

    numeral: str
    factor: float | None  # None if the cell names no unit


class Cell(NamedTuple):
    row: Row
    terms: list[Term]


def _are_one_size(terms: list[Term]) -> bool:
    """Whether they say the same in different units, as `35.56 cm (14 inch)` does."""
    first, *others = (
        [value * (term.factor or 1) for value in numbers.readings(term.numeral).values()]
        for term in terms
    )
    return len({term.factor for term in terms}) == len(terms) and all(
        any(isclose(a, b, rel_tol=0.1) for a in first for b in other) for other in others
    )


@dataclass
class NumberColumn:
    key: str
    feature: Feature
    header: str
    table: ProductTable
    rows: Sequence[Row]
    options: Options
    report: Report
    currency_header: str = ""

    def __post_init__(self) -> None:
        self._prose = Prose(self.feature)
        # A header can give a unit that does not convert, as mAh does not to hours.
        unit = plain(self.table.units.get(self.header) or split_unit(self.header)[1]).casefold()
        is_other = len(unit) > 1 and unit in SPELLINGS and unit not in self._prose.units.factors
        self._has_other_unit = is_other and self.key not in self.options.units

    def values(self) -> list[float | None]:
        """Each row's value. What cannot be used is reported. Equal cells are read only once."""
        seen: dict[Hashable, Row] = {}
        firsts = [seen.setdefault(self._content(row), row) for row in self.rows]
        cells = self._cells(list(seen.values()))
        factor = self._bare_factor(cells)
        mark = self._mark(cells, factor)
        outcomes = {id(cell.row): self._outcome(cell, mark, factor) for cell in cells}
        for row, first in zip(self.rows, firsts, strict=True):
            if problem := outcomes[id(first)][1]:
                self.report.put_aside(row, f"{self.key} {problem}", row.cells[self.header])
        return [outcomes[id(first)][0] for first in firsts]

    def _content(self, row: Row) -> Hashable:
        cell = row.cells.get(self.header, "")
        return cell, type(cell), row.cells.get(self.currency_header)

    def _text(self, row: Row) -> str:
        return plain(one_line(row.cells.get(self.header, "")[:CELL_CHARACTERS]))

    def _cells(self, rows: list[Row]) -> list[Cell]:
        return [Cell(row, self._parse(self._text(row))) for row in rows]

    def _outcome(self, cell: Cell, mark: str, factor: float) -> tuple[float | None, str]:
        """A cell's value, or why it has none."""
        value = self._value(cell, mark, factor)
        if (
            value is not None
            and is_plausible(self.feature, value)
            and (value > 0 or self.key != PRICE)
        ):
            return value, ""
        if value == 0 or is_unknown(cell.row.cells.get(self.header, "")):
            return None, ""
        if value is not None:
            return None, "is out of range"
        if self.key == PRICE and self.options.currency and prices.amount_in(self._text(cell.row)):
            return None, "is in another currency"
        return None, "cannot be read"

    def _parse(self, text: str) -> list[Term]:
        units = self._prose.units
        text = self._prose.relevant(text)
        found = units.quantities(text)
        named = [quantity for quantity in found if quantity.unit in units.factors]
        if not named:
            if self.feature.reading.tiers and not _NUMERAL.fullmatch(text):
                return []
            is_other = self._has_other_unit or any(quantity.unit for quantity in found)
            is_bare = len(found) == 1 and not (units.own and is_other)
            return [Term(found[0].numeral, None)] if is_bare else self._in_prose(text)
        terms = [Term(quantity.numeral, units.factors[quantity.unit]) for quantity in named]
        if any(re.search(r"\d ?(-|–|to) ?$", text[: quantity.start]) for quantity in named):
            return []
        if len(named) == 1 or self._adds(text, named, terms):
            return self._multiplied(text, named, terms)
        if _are_one_size(terms):
            return [min(terms, key=lambda term: term.factor != 1)]
        unbracketed = _BRACKETED.sub("", text)
        return self._in_prose(text) or (self._parse(unbracketed) if unbracketed != text else [])

    def _multiplied(self, text: str, named: list[Quantity], terms: list[Term]) -> list[Term]:
        """`2 x 8 GB` is 16 GB, but `4 x 6 in` is no single size."""
        can_add = self.feature.reading.adds or "gb" in self._prose.units.factors
        parts = []
        for quantity, term in zip(named, terms, strict=True):
            times = _TIMES.search(text[: quantity.start]) or _TIMES_AFTER.match(text, quantity.end)
            if times and not (can_add and len(times[1]) == 1):
                return []
            parts += [term] * (int(times[1]) if times else 1)
        return parts

    def _in_prose(self, text: str) -> list[Term]:
        value = self._prose.number(text)
        return [] if value is None else [Term(f"{value:.6f}", 1)]

    def _adds(self, text: str, named: list[Quantity], terms: list[Term]) -> bool:
        gaps = [text[a.end : b.start] for a, b in pairwise(named)]
        if self.feature.reading.adds and all(re.search(r"[+&]|\band\b", gap) for gap in gaps):
            return True
        large, small = terms[0].factor or 1, terms[-1].factor or 1
        remainder = (numbers.value_of(terms[-1].numeral, ".") or 0) * small
        return len(gaps) == 1 and bool(_JOINT.fullmatch(gaps[0])) and remainder < large > small

    def _value(self, cell: Cell, mark: str, factor: float) -> float | None:
        mark = "." if isinstance(cell.row.cells.get(self.header), Exact) else mark
        total = 0.0
        for term in cell.terms:
            if (number := numbers.value_of(term.numeral, mark)) is None:
                return None
            total += number * (term.factor or factor)
        if self.key == PRICE and _IN_CENTS.search(self.header):
            total /= 100
        converted = any((term.factor or factor) != 1 for term in cell.terms)
        return None if not cell.terms else rounded(total) if converted else total

    def _fits(self, cells: list[Cell], mark: str, factor: float) -> float:
        """The share of the cells' values, other than 0, that are plausible when read this way."""
        values = [value for cell in cells if (value := self._value(cell, mark, factor))]
        return sum(is_plausible(self.feature, v) for v in values) / len(values) if values else 1

    def _bare_factor(self, cells: list[Cell]) -> float:
        """The size of the unit in which the column's bare numbers are."""
        units, told = self._prose.units, self.options.units.get(self.key)
        hints = split_unit(self.header)[1], self.header, self.table.units.get(self.header, "")
        for hint in [told] if told else hints:
            if plain(hint).casefold() in units.factors:
                return units.factors[plain(hint).casefold()]
        if told:
            problem = f"{told!r} does not convert to the unit of {self.key}."
            raise InputError(problem, Remedy("units", units.usual, self.key))
        bare = [cell for cell in cells if any(term.factor is None for term in cell.terms)]

        def fits(factor: float) -> bool:
            return max(self._fits(bare, mark, factor) for mark in numbers.MARKS) >= STRAY_SHARE

        named = {term.factor for cell in cells for term in cell.terms if term.factor}
        if len(named) == 1 and fits(*named):
            return named.pop()
        if len(bare) < 2 or fits(1):
            return 1
        fitting = [unit for unit in units.usual if fits(units.factors[unit])]
        if len(fitting) > 1:
            problem = (
                f"{bare[0].row.cells[self.header]!r} has no unit, and is not plausible in "
                f"{self.feature.unit}. It could be in {' or '.join(fitting)}."
            )
            raise bare[0].row.error(self.header, problem, Remedy("units", fitting, self.key))
        return units.factors[fitting[0]] if fitting else 1

    def _mark(self, cells: list[Cell], factor: float) -> str:
        """The decimal mark of numerals, such as 1,250, that can be read in two ways."""
        written = (cell for cell in cells if not isinstance(cell.row.cells.get(self.header), Exact))
        doubtful = [c for c in written if any(numbers.is_ambiguous(t.numeral) for t in c.terms)]
        if not doubtful or self.options.decimal:
            return self.options.decimal or "."
        point, comma = (self._fits(doubtful, mark, factor) for mark in numbers.MARKS)
        by_range = "." if point > comma else "," if comma > point else ""
        mark = numbers.evident_mark(term.numeral for cell in cells for term in cell.terms)
        mark = mark or by_range or self._customary_mark(doubtful)
        if mark or not point:
            return mark or "."
        row, terms = doubtful[0]
        one, other = numbers.readings(terms[0].numeral).values()
        problem = f"{row.cells[self.header]!r} could be {one:g} or {other:g}."
        raise row.error(self.header, problem, Remedy("decimal", numbers.MARKS))

    def _customary_mark(self, doubtful: list[Cell]) -> str:
        """The mark of the table's other columns."""
        cells = (cell for row in self.table.rows[:1000] for cell in row.cells.values())
        return numbers.evident_mark(cell for cell in cells if _NUMERAL.fullmatch(cell))


class PriceColumn(NumberColumn):
    """Reading its values also settles its one `currency`. Prices in any other are not read."""

    def _cells(self, rows: list[Row]) -> list[Cell]:
        amounts = [(row, prices.amount_in(self._text(row))) for row in rows]
        self._has_signs = any(amount and amount.currencies for _, amount in amounts)
        usual = prices.named(split_unit(self.header)[1], self.table.units.get(self.header, ""))
        currencies: list[list[str]] = []
        for row, amount in amounts:
            stated = prices.named(row.cells.get(self.currency_header, "")) or usual
            signed = amount.currencies if amount else []
            agreed = [code for code in signed if code in stated]
            currencies.append((agreed or signed or stated) if amount else [])
        self.currency = self.options.currency.upper() or self._shared(rows, currencies)
        cells = [
            Cell(row, [Term(amount.numeral, None)])
            if amount and (not codes or self.currency in codes)
            else Cell(row, [])
            for (row, amount), codes in zip(amounts, currencies, strict=True)
        ]
        if self.feature.range and self.feature.reading.currency:
            self._scale_range(*self.feature.range, cells)
        return cells

    def _scale_range(self, low: float, high: float, cells: list[Cell]) -> None:
        """Move the range to the prices' currency. A bare `$`, or no sign, could be any."""
        size = prices.MAGNITUDES.get(self.currency, 1)
        scale = size / prices.MAGNITUDES.get(self.feature.reading.currency, 1)
        low, high = low * min(scale, 1), high * scale
        if self.currency in ("", "USD") or not prices.named(self.currency):
            found = (numbers.readings(term.numeral) for cell in cells for term in cell.terms)
            usual = median([max(each.values()) for each in found if each] or [0])
            high = max(high, min(100 * usual, high * max(prices.MAGNITUDES.values())))
        self.feature = self.feature.model_copy(update={"range": (low, high)})

    def _shared(self, rows: list[Row], currencies: list[list[str]]) -> str:
        counts = Counter(code for codes in currencies for code in codes)
        shared = max(counts, key=counts.__getitem__, default="")
        for row, codes in zip(rows, currencies, strict=True):
            if codes and shared not in codes:
                problem = (
                    f"this price is in {codes[0]}, and others are in {shared}. A catalog has one "
                    "currency: choose it, to leave the other prices unknown."
                )
                raise row.error(self.header, problem, Remedy("currency", (shared, codes[0])))
        return shared

    def _bare_factor(self, cells: list[Cell]) -> float:
        return 1

    def _customary_mark(self, doubtful: list[Cell]) -> str:
        """Money has two decimals, so three digits are thousands, unless a program wrote them."""
        numerals = "".join(cell.terms[0].numeral for cell in doubtful)
        if "." not in numerals:
            return "."
        if "," not in numerals and (self._has_signs or super()._customary_mark(doubtful) == ","):
            return ","
        return ""
