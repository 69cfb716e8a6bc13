"""Quantities in text, converted to a feature's unit."""

import re
from typing import NamedTuple

from critiquing.domain import Feature
from recsite.catalog.importers.cells.numbers import NUMERAL
from recsite.catalog.importers.formats.rows import plain

# For each dimension, the size of each unit and its spellings, the usual one first.
_DIMENSIONS: tuple[dict[float, str], ...] = (
    {
        1: "g|gr|gm|gms|gram|grams|gramm|grammes|г",
        1000: "kg|kgs|kilo|kilos|kilogram|kilograms|кг",
        28.349523125: "oz|ounce|ounces",
        453.59237: "lb|lbs|pound|pounds",
        4.5359237: "hundredths pounds|hundredths-pounds",
    },
    {
        1: "mm|millimeter|millimeters|millimetre|millimetres|мм",
        10: "cm|cms|centimeter|centimeters|centimetre|centimetres|см",
        1000: "m|meter|meters|metre|metres|м",
        1e6: "km|kilometers|kilometres",
        25.4: "in|inch|inches|\"|''|”|“|′′|zoll|pol|polegadas|pouces|pulgadas|дюйм|дюйма|дюймов",
        304.8: "ft|foot|feet",
        1_609_344: "mi|mile|miles",
    },
    {
        1: "mb|megabyte|megabytes|мб",
        1024: "gb|gib|gigabyte|gigabytes|go|гб",
        1024**2: "tb|tib|terabyte|terabytes|тб",
    },
    {
        1: "s|sec|secs|second|seconds",
        60: "min|mins|minute|minutes|мин",
        3600: "h|hr|hrs|hour|hours|std|stunden|heures|horas|ч|часов",
        86400: "days|day",
    },
    {
        1: "ml|milliliters|millilitres|мл",
        10: "cl",
        1000: "l|ltr|liter|liters|litre|litres|л",
        29.5735295625: "fl oz|fl. oz",
        946.352946: "qt|quart|quarts",
        3785.411784: "gal|gallon|gallons",
    },
    {1: "w|watt|watts|вт", 1000: "kw|kilowatts"},
    {1: "wh|whr|watt hours", 1000: "kwh"},
    {1: "mah", 1000: "ah"},
    {1: "hz", 1e3: "khz", 1e6: "mhz", 1e9: "ghz"},
    {1: "mp|mpx|mpix|megapixel|megapixels|mega pixel|mega pixels|mega-pixel|мп"},
    {1: "x|×|times"},
    {1: "km/h|kmh|kph", 1.609344: "mph"},
    {1: "ohm|ohms|ω", 1000: "kohm|kω"},
    {1: "db|dba|decibels"},
)
SPELLINGS = {
    spelling: {name: other / size for other, names in units.items() for name in names.split("|")}
    for units in _DIMENSIONS
    for size, spellings in units.items()
    for spelling in spellings.split("|")
}
_USUAL = {spellings.split("|")[0] for units in _DIMENSIONS for spellings in units.values()}


class Quantity(NamedTuple):
    numeral: str
    unit: str  # the word after the numeral, in lower case, or ""
    start: int
    end: int


class Units:
    """The units in which a feature's values can be written."""

    def __init__(self, feature: Feature) -> None:
        self.own = plain(feature.unit).casefold()
        self.factors = dict(SPELLINGS.get(self.own, {}))
        if self.own and not self.factors:
            self.factors = dict.fromkeys((self.own, self.own.rstrip("s"), f"{self.own}s"), 1.0)
        self.factors |= {plain(n).casefold(): size for n, size in feature.reading.units.items()}
        known = "|".join(map(re.escape, sorted(filter(None, self.factors), key=len, reverse=True)))
        unit = rf"(?:{known or '(?!)'})(?![^\W\d_])|[^\W\d_]+|[%\"]"
        self._quantity = re.compile(rf"({NUMERAL})(?:[ -]{{0,3}}({unit}))?", re.IGNORECASE)

    @property
    def usual(self) -> list[str]:
        """One spelling of each unit."""
        return [unit for unit in self.factors if unit in _USUAL]

    def quantities(self, text: str) -> list[Quantity]:
        return [
            Quantity(match[1], (match[2] or "").casefold(), *match.span())
            for match in self._quantity.finditer(text)
        ]


def split_unit(header: str) -> tuple[str, str]:
    """A header's name and what may be its unit, as in `Weight (kg)` or `weight_kg`."""
    if match := re.fullmatch(r"(.*?)\s*[(\[](?:in )?([^()\[\]]*)[)\]]", header):
        return match[1], match[2].strip()
    if match := re.fullmatch(r"([A-Za-z]{3}|[$€£])[ _](price)", header, re.IGNORECASE):
        return match[2], match[1]
    if match := re.fullmatch(
        r"(.*?\w)(?:[\s_]in)?(?:[\s_,/-]+|(?<=[a-z])(?=[A-Z]))([^\s_]+)", header
    ):
        return match[1], match[2]
    return header, ""
