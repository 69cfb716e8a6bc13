"""Budgets and limits as people type them: "under $300", "50k", "16GB or more"."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from critiquing.domain import PRICE
from critiquing.preferences import Bound
from explain.needs import english
from explain.needs.lexicon import Lexicon, Sense
from explain.needs.text import Text

ABOUT_PRICE, ABOUT = 0.1, 0.05
CUE_REACH = 3  # words that mean nothing, between a number and what says how it is meant
SIZES = ("in", "cm", "mm")  # a bare size is the one that is wanted, and no least or most
FAR_BELOW = 3  # times the lowest price; such a number is of something else, or in another currency
LARGEST = 1e12
_GROUPED = re.compile(r"\d{1,3}(?:[, ]\d{2,3})*[, ]\d{3}(?:\.\d+)?")
_GROUPED_BY_STOPS = re.compile(r"[1-9]\d{,2}(?:\.\d{3})+(?:,\d+)?")
_DECIMAL = re.compile(r"\d+(?:[.,]\d+)?")


class _Amount(NamedTuple):
    start: int
    end: int
    number: float
    multiplier: int
    unit: str  # a word for money too

    @property
    def value(self) -> float:
        return self.number * self.multiplier


def read_limits(text: Text, lexicon: Lexicon, *, bare: bool) -> Iterator[Bound]:
    """Take the amounts that have a unit or, with `bare`, those that have none as well."""
    reader = _Reader(text, lexicon)
    place = 0
    while place < len(text):
        amounts = reader.amounts_at(place)
        if amounts and (bare or amounts[-1].unit) and (limit := reader.limit(amounts)):
            yield limit
        elif bare:
            for amount in amounts:
                if _numeral(text[amount.start]) is not None or amount.unit in english.MONEY:
                    text.join(amount.start, amount.end)
        place = amounts[-1].end if amounts else place + 1


def one_each(limits: list[Bound]) -> tuple[Bound, ...]:
    """One limit for each feature. Of two ends on one side the looser stands: "8 or 16 GB"."""
    joined: dict[str, Bound] = {}
    for limit in limits:
        earlier = joined.get(limit.feature, limit)
        low = min((b.low for b in (earlier, limit) if b.low is not None), default=None)
        high = max((b.high for b in (earlier, limit) if b.high is not None), default=None)
        is_empty = low is not None and high is not None and low > high
        joined[limit.feature] = (
            limit if is_empty else Bound(feature=limit.feature, low=low, high=high)
        )
    return tuple(joined.values())


def has_other_currency(text: Text, lexicon: Lexicon) -> bool:
    """Whether a word that is still free is for money that the catalog's prices are not in."""
    named = [english.MONEY[word] for *_, (word,) in text.runs(1) if word in english.MONEY]
    return bool(lexicon.currency) and any(lexicon.currency not in codes for codes in named)


def _numeral(word: str) -> float | None:
    if _GROUPED_BY_STOPS.fullmatch(word):
        return float(word.replace(".", "").replace(",", "."))
    if _GROUPED.fullmatch(word):
        return float(re.sub("[, ]", "", word))
    return float(word.replace(",", ".")) if _DECIMAL.fullmatch(word) else None


class _Reader:
    def __init__(self, text: Text, lexicon: Lexicon) -> None:
        self.text, self.lexicon = text, lexicon
        self.before = {end - 1: (start, cue) for start, end, cue in text.find(english.BEFORE)}
        self.after = {start: (end, cue) for start, end, cue in text.find(english.AFTER)}
        self.named = {
            place: meaning.feature
            for start, end, meaning in text.find(lexicon.phrases)
            if meaning.sense in (Sense.NAME, Sense.HINT) and meaning.feature in lexicon.spreads
            for place in range(start, end)
        }

    def amounts_at(self, place: int) -> list[_Amount]:
        """One amount, or the two ends of a range, which share what only one of them says."""
        text = self.text
        if not (low := self._amount(place)):
            return []
        joins = ("-", "to", "and", "or") if text[place - 1] == "between" else ("-", "to")
        if text[low.end] not in joins or not (high := self._amount(low.end + 1)):
            return [low]
        if low.unit and high.unit and low.unit not in english.MONEY and high.unit in english.MONEY:
            return [low]
        if low.multiplier == 1 and low.number * high.multiplier <= high.value:
            low = low._replace(multiplier=high.multiplier)
        return [low._replace(unit=low.unit or high.unit), high._replace(unit=high.unit or low.unit)]

    def _amount(self, start: int) -> _Amount | None:
        text, units = self.text, self.lexicon.units
        unit = text[start] if text[start] in english.MONEY else ""
        place = start + bool(unit)
        number = _numeral(text[place])
        if is_spelled := number is None and text[place] in english.NUMBERS:
            number = english.NUMBERS[text[place]]
            if number >= 20 and 0 < english.NUMBERS.get(text[place + 1], 0) < 10:
                number += english.NUMBERS[text[place := place + 1]]
        if number is None or number > LARGEST:
            return None
        multiplier, place = 1, place + 1
        while text[place] in english.MULTIPLIERS and text[place] not in units and multiplier < 1e6:
            multiplier, place = multiplier * english.MULTIPLIERS[text[place]], place + 1
        at = place + (text[place] in ("-", "+"))
        for length in (2, 1):
            written = " ".join(text[at + each] for each in range(length))
            is_next_price = written in english.MONEY and (unit or _numeral(text[at + 1]))
            is_preposition = written == "in" and _numeral(text[at + 1])
            if (written in units or written in english.MONEY) and not (
                is_next_price or is_preposition or unit
            ):
                unit, place = written, at + length
        if is_spelled and multiplier == 1 and (not unit or text[start] == "a" or unit == "in"):
            return None
        return _Amount(start, place, number, multiplier, unit)

    def limit(self, amounts: list[_Amount]) -> Bound | None:
        """Take the words of a limit, if the amounts make one."""
        start, end = amounts[0].start, amounts[-1].end
        start, cues, before = self._cues_before(start)
        end, later, after = self._cues_after(end)
        if any(self.text.words[each] == "+" for each in range(amounts[0].start, amounts[-1].end)):
            later.append("least")
        cues += later
        key = self._feature(amounts[-1], cues, after or before, amounts[-1].end)
        if key is None:
            return None
        factors = [self.lexicon.units.get(each.unit, {}).get(key, 1) for each in amounts]
        values = [round(each.value * by, 3) for each, by in zip(amounts, factors, strict=True)]
        cue = next((cue for cue in cues if cue in ("most", "least")), "about" * ("about" in cues))
        low, high = (min(values), max(values)) if values[1:] else self._ends(key, values[0], cue)
        if values[1:] and cue == "most":
            low = None
        self.text.take(start, end)
        for place, step in ((start - 1, -1), (end, 1)):  # a limit's name is no priority as well
            while self.named.get(place) == key or self.text[place] in ("of", ":", "is"):
                self.text.take(place, place + 1)
                place += step
        return Bound(feature=key, low=low, high=high)

    def _cues_before(self, start: int) -> tuple[int, list[str], str | None]:
        """Where an amount's words begin, what they say, and the feature that they name."""
        text, cues, named = self.text, [], None
        place, idle = start - 1, 0
        while text[place] and idle <= CUE_REACH:
            if place in self.before and (not idle or self.before[place][1] == "budget"):
                place, cue = self.before[place]
                cues.append(cue)
                start, idle = place, 0
            elif text[place] in english.NEGATIONS and cues and cues[0] in ("most", "least"):
                cues[0], start = "most" if cues[0] == "least" else "least", place
                break
            elif place in self.named and not named:
                named = self.named[place]
            elif text[place] in ("between", "from", ":"):
                start = place
            elif text[place] in english.FILLERS - english.CONTRASTS - {"and", ",", "with"}:
                idle += text[place] not in ("is", "of", "a", "to")
            else:
                break
            place -= 1
        return start, cues, named

    def _cues_after(self, end: int) -> tuple[int, list[str], str | None]:
        text, cues, named, place = self.text, [], None, end
        while text[place]:
            stop, cue = self.after.get(place, (place + 1, "least" * (text[place] == "+")))
            is_of_next = stop - 1 in self.before and self._amount(stop)
            if cue and not is_of_next and not (text[place] == "plus" and text.left([stop])):
                cues.append(cue)
                end = stop
            elif place in self.named and named in (None, self.named[place]):
                named = self.named[place]
            elif text[place] not in ("of", "is", "my", "the"):
                break
            place = stop
        return end, cues, named

    def _feature(self, amount: _Amount, cues: list[str], named: str | None, end: int) -> str | None:
        """What an amount is of: by its unit, the name beside it, or else by its size."""
        spreads, units = self.lexicon.spreads, self.lexicon.units.get(amount.unit, {})
        fitting = [
            key for key in units if self.lexicon.is_plausible(key, amount.value * units[key])
        ]
        if fitting:

            def oddness(key: str) -> float:
                return abs(math.log((amount.value * units[key] + 1) / (abs(spreads[key][1]) + 1)))

            return named if named in fitting else min(fitting, key=oddness)
        is_bare = not amount.unit and named != PRICE
        if named and is_bare and spreads[named][0] / 2 <= amount.value <= 2 * spreads[named][2]:
            return named
        if PRICE not in spreads:
            return None
        if amount.unit in english.MONEY and not self.lexicon.currency:
            return PRICE if amount.value >= spreads[PRICE][0] / FAR_BELOW else None
        if amount.unit:
            return PRICE if self.lexicon.currency in english.MONEY.get(amount.unit, ()) else None
        return PRICE if self._is_budget(amount, cues, end) else None

    def _is_budget(self, amount: _Amount, cues: list[str], end: int) -> bool:
        """A bare number is one if it is of a price's size, and counts nothing that follows it."""
        least, _, most = self.lexicon.spreads[PRICE]
        text = self.text
        counts = bool(text.left([end])) and end not in self.after and end not in self.before
        if cues:
            return amount.value >= least / FAR_BELOW and not (counts and text[end].endswith("s"))
        is_resolution = " ".join(text.words[amount.start : end]) in english.RESOLUTIONS
        is_round = amount.value % 5 == 0 or amount.value % 10 == 9
        return (
            is_round
            and least <= amount.value <= 2 * most
            and not is_resolution
            and (not counts or amount.multiplier > 1)
        )

    def _ends(self, key: str, value: float, cue: str) -> tuple[float | None, float | None]:
        feature = self.lexicon.domain.features[key]
        if cue == "about" and key == PRICE:
            return None, round(value * (1 + ABOUT_PRICE), 2)
        if not cue and feature.unit not in SIZES:
            cue = {"more": "least", "less": "most"}.get(feature.direction or "", "")
        if cue in ("most", "least"):
            return (None, value) if cue == "most" else (value, None)
        leeway = max(feature.step, ABOUT * value)
        return max(0, round(value - leeway, 3)), round(value + leeway, 3)
