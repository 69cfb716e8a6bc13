"""A column of numbers, read as a whole: its decimal mark, unit and currency are settled once."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import isclose
from typing import NamedTuple

from critiquing.domain import PRICE, Feature
from critiquing.types import InputError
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
class Column:
    key: str
    feature: Feature
    header: str
    table: ProductTable
    rows: Sequence[Row]
    options: Options
    report: Report

    def values(self) -> list[float | None]:
        """Each row's value. What cannot be used is reported."""
        factor = self._bare_factor()
        mark = self._mark(factor)
        outcomes = {}
        for (cell, row), terms in zip(self._firsts.items(), self._terms, strict=True):
            value, problem = self._value(row, terms, mark, factor), ""
            if value is None or not (is_plausible(self.feature, value) and self._is_stated(value)):
                if value != 0 and not is_unknown(row.cells.get(self.header, "")):
                    problem = self._why_unread(row) if value is None else "is out of range"
                value = None
            outcomes[cell] = value, problem
        for row, cell in zip(self.rows, self._cells, strict=True):
            if problem := outcomes[cell][1]:
                self.report.put_aside(row, f"{self.key} {problem}", row.cells[self.header])
        return [outcomes[cell][0] for cell in self._cells]

    def _why_unread(self, row: Row) -> str:
        return "cannot be read"

    @cached_property
    def _cells(self) -> list[Hashable]:
        """All that each row's value depends on."""
        cells = (row.cells.get(self.header, "") for row in self.rows)
        return [(cell, type(cell)) for cell in cells]

    @cached_property
    def _firsts(self) -> dict[Hashable, Row]:
        """The first row with each distinct cell. Only these need to be read."""
        firsts: dict[Hashable, Row] = {}
        for cell, row in zip(self._cells, self.rows, strict=True):
            firsts.setdefault(cell, row)
        return firsts

    def _is_stated(self, value: float) -> bool:
        return value > 0 or self.key != PRICE

    @cached_property
    def _prose(self) -> Prose:
        return Prose(self.feature)

    @cached_property
    def _texts(self) -> list[str]:
        cells = (row.cells.get(self.header, "") for row in self._firsts.values())
        return [plain(one_line(cell[:CELL_CHARACTERS])) for cell in cells]

    @cached_property
    def _terms(self) -> list[list[Term]]:
        return [self._parse(text) for text in self._texts]

    @cached_property
    def _has_other_unit(self) -> bool:
        """Whether the header gives a unit that does not convert, as mAh does not to hours."""
        stated = self.table.units.get(self.header) or split_unit(self.header)[1]
        unit = plain(stated).casefold()
        is_other = len(unit) > 1 and unit in SPELLINGS and unit not in self._prose.units.factors
        return is_other and self.key not in self.options.units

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

    def _value(self, row: Row, terms: list[Term], mark: str, factor: float) -> float | None:
        mark = "." if isinstance(row.cells.get(self.header), Exact) else mark
        total = 0.0
        for term in terms:
            number = numbers.value_of(term.numeral, mark)
            if number is None:
                return None
            total += number * (term.factor or factor)
        converted = any((term.factor or factor) != 1 for term in terms)
        return None if not terms else rounded(total) if converted else total

    def _fits(self, rows: Sequence[tuple[Row, list[Term]]], mark: str, factor: float) -> float:
        """The share of the rows' values, other than 0, that are plausible when read this way."""
        values = [value for row, terms in rows if (value := self._value(row, terms, mark, factor))]
        return sum(is_plausible(self.feature, v) for v in values) / len(values) if values else 1

    def _where(self, test: Callable[[Term], bool]) -> list[tuple[Row, list[Term]]]:
        pairs = zip(self._firsts.values(), self._terms, strict=True)
        return [(row, terms) for row, terms in pairs if any(map(test, terms))]

    def _bare_factor(self) -> float:
        """The size of the unit in which the column's bare numbers are."""
        units = self._prose.units
        if told := self.options.units.get(self.key):
            if plain(told).casefold() not in units.factors:
                raise InputError(f"--units: {told!r} does not convert to the unit of {self.key}.")
            return units.factors[plain(told).casefold()]
        bare = self._where(lambda term: term.factor is None)
        for hint in (
            split_unit(self.header)[1],
            self.header,
            self.table.units.get(self.header, ""),
        ):
            if plain(hint).casefold() in units.factors:
                return units.factors[plain(hint).casefold()]

        def fits(factor: float) -> bool:
            return max(self._fits(bare, mark, factor) for mark in numbers.MARKS) >= STRAY_SHARE

        named = {term.factor for terms in self._terms for term in terms if term.factor}
        if len(named) == 1 and fits(*named):
            return named.pop()
        if fits(1):
            return 1
        fitting = [unit for unit in units.usual if fits(units.factors[unit])]
        if len(fitting) > 1 and len(bare) > 1:
            row = bare[0][0]
            raise row.error(
                self.header,
                f"{row.cells[self.header]!r} has no unit, and is not plausible in "
                f"{self.feature.unit}. It could be in {' or '.join(fitting)}. "
                f"Say which, as in --units {self.key}={fitting[0]}.",
            )
        return units.factors[fitting[0]] if len(fitting) == 1 and len(bare) > 1 else 1

    def _mark(self, factor: float) -> str:
        """The decimal mark of numerals, such as 1,250, that can be read in two ways."""
        doubtful = [
            (row, terms)
            for row, terms in self._where(lambda term: numbers.is_ambiguous(term.numeral))
            if not isinstance(row.cells[self.header], Exact)
        ]
        if not doubtful or self.options.decimal:
            return self.options.decimal or "."
        point, comma = (self._fits(doubtful, mark, factor) for mark in numbers.MARKS)
        by_range = "." if point > comma else "," if comma > point else ""
        mark = numbers.evident_mark(term.numeral for terms in self._terms for term in terms)
        mark = mark or by_range or self._customary_mark(doubtful)
        if mark or not point:
            return mark or "."
        row, terms = doubtful[0]
        one, other = numbers.readings(terms[0].numeral).values()
        raise row.error(
            self.header,
            f"{row.cells[self.header]!r} could be {one:g} or {other:g}. "
            "Name the decimal mark with --decimal . or --decimal ,",
        )

    def _customary_mark(self, doubtful: list[tuple[Row, list[Term]]]) -> str:
        """The mark of the table's other columns."""
        cells = (cell for row in self.table.rows[:1000] for cell in row.cells.values())
        return numbers.evident_mark(cell for cell in cells if _NUMERAL.fullmatch(cell))


@dataclass
class PriceColumn(Column):
    currency_header: str = ""

    @cached_property
    def currency(self) -> str:
        """The one currency of the prices. Those in any other are not read."""
        if self.options.currency:
            return self.options.currency.upper()
        signed = [
            (row, codes)
            for row, codes in zip(self._firsts.values(), self._currencies, strict=True)
            if codes
        ]
        if not signed:
            return ""
        shared = Counter(code for _, codes in signed for code in codes).most_common(1)[0][0]
        for row, codes in signed:
            if shared not in codes:
                raise row.error(
                    self.header,
                    f"this price is in {codes[0]}, and others are in {shared}. A catalog has one "
                    f"currency: choose it, as in --currency {shared}, to leave the others unknown.",
                )
        return shared

    @cached_property
    def _amounts(self) -> list[prices.Amount | None]:
        return [prices.amount_in(text) for text in self._texts]

    @cached_property
    def _cells(self) -> list[Hashable]:
        cells = (row.cells.get(self.header, "") for row in self.rows)
        currencies = (row.cells.get(self.currency_header) for row in self.rows)
        return [(cell, type(cell), other) for cell, other in zip(cells, currencies, strict=True)]

    def _why_unread(self, row: Row) -> str:
        is_foreign = prices.amount_in(plain(row.cells[self.header][:CELL_CHARACTERS]))
        return (
            "is in another currency" if is_foreign and self.options.currency else "cannot be read"
        )

    @cached_property
    def _currencies(self) -> list[list[str]]:
        def named(*signs: str) -> list[str]:
            meanings = (prices.CURRENCIES.get(sign.strip().casefold()) for sign in signs)
            return next(filter(None, meanings), [])

        currencies = []
        usual = named(split_unit(self.header)[1], self.table.units.get(self.header, ""))
        for row, amount in zip(self._firsts.values(), self._amounts, strict=True):
            stated = named(row.cells.get(self.currency_header, "")) or usual
            signed = amount.currencies if amount else []
            agreed = [code for code in signed if code in stated]
            currencies.append((agreed or signed or stated) if amount else [])
        return currencies

    @cached_property
    def _terms(self) -> list[list[Term]]:
        return [
            [Term(amount.numeral, None)]
            if amount and self.currency in (codes or [self.currency])
            else []
            for amount, codes in zip(self._amounts, self._currencies, strict=True)
        ]

    def _bare_factor(self) -> float:
        return 1

    def _value(self, row: Row, terms: list[Term], mark: str, factor: float) -> float | None:
        value = super()._value(row, terms, mark, factor)
        return value / 100 if value and _IN_CENTS.search(self.header) else value

    def _customary_mark(self, doubtful: list[tuple[Row, list[Term]]]) -> str:
        """Money has two decimals, so three digits are thousands, unless a program wrote them."""
        numerals = "".join(terms[0].numeral for _, terms in doubtful)
        if "." not in numerals:
            return "."
        written_by_people = any(amount and amount.currencies for amount in self._amounts)
        if "," not in numerals and (written_by_people or super()._customary_mark(doubtful) == ","):
            return ","
        return ""
