"""A first draft of the features of a new kind of product, from the columns of its table."""

import math
import re
import statistics
import unicodedata
from collections import Counter
from pathlib import Path

from critiquing.domain import PRICE, Feature
from critiquing.domain.reading import Reading
from recsite.catalog.importers import mapping
from recsite.catalog.importers.cells import numbers
from recsite.catalog.importers.cells.answers import NO, YES
from recsite.catalog.importers.cells.units import SPELLINGS, split_unit
from recsite.catalog.importers.formats.reader import RowReader
from recsite.catalog.importers.formats.rows import (
    header_key,
    headers_of,
    in_words,
    is_unknown,
    one_line,
    plain,
)
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.products.prose import LARGEST
from recsite.catalog.importers.products.table import product_table
from recsite.catalog.importers.report import Report

ROWS_READ = 5000
MOST_FEATURES = 16
MOST_CHOICE_FEATURES = 3  # besides brand; the start page asks about each
MOST_CHOICES = 12
MOST_PLACES = 60
LEAST_SHARE_FILLED = 0.2
LEAST_SHARE_ALIKE = 0.8

_QUANTITY = re.compile(
    rf"(?:up ?to |about |approx\.? |~)?({numbers.NUMERAL})[ -]?([^\W\d][^\d(]{{0,11}}|[\"%”])?"
    r"(?: ?\(.*\))?",
    re.IGNORECASE,
)
_PLACE = re.compile(r"\b(city|town|neighbou?rhood|district|region|destination|country|location)$")
_KINDS_OF_LISTING = {"simple", "variable", "variation", "grouped", "external", "configurable"}
_VERSION = re.compile(r"v\.? ?\d.*|\d+(st|nd|rd|th) gen\w*", re.IGNORECASE)
_LESS_IS_BETTER = re.compile(
    r"weight|mass|noise|loud|consumption|thick|latency|delay|(charg\w*|boil\w*|response) time"
)


def draft_features(path: Path | str, options: Options | None = None) -> dict[str, Feature]:
    """A feature for each column of numbers, of yes and no, or of a few repeated words."""
    options = options or Options()
    mapper = mapping.Mapper(mapping.product_names(None), options)
    table = product_table(RowReader(path, options), mapper, options, Report(), ROWS_READ)
    columns = mapper.map(table.rows)
    features = {}
    if PRICE in columns:
        features[PRICE] = Feature(
            label="price",
            direction="less",
            step_share=0.05,
            scale="log",
            more="pricier",
            less="cheaper",
            reading=Reading(columns=(columns[PRICE],)),
        )
    if "brand" in columns and mapping.has_values(table.rows, columns["brand"]):
        reading = Reading(columns=(columns["brand"],))
        features["brand"] = Feature(label="brand", direction="choice", reading=reading)
    for place, header in enumerate(headers_of(table.rows), 1):
        written = (row.cells[header][:100] for row in table.rows if header in row.cells)
        cells = [plain(one_line(cell)) for cell in written if not is_unknown(cell)]
        if (
            header
            and header not in columns.values()
            and not mapping.is_bookkeeping(header)
            and not mapping.ABOUT_THE_LISTING.search(in_words(header).lower())
            and _tells_products_apart(cells, len(table.rows))
            and (feature := _feature(header, cells, table.units.get(header, "")))
        ):
            key = _key(feature.label)
            is_free = key and key not in features and key not in mapping.PRODUCT_NAMES
            features[key if is_free else f"{key[:30] or 'feature'}_{place}"] = feature
    return _most_useful(features)


def _tells_products_apart(cells: list[str], rows: int) -> bool:
    is_constant = len(cells) == rows > 1 and len(set(cells)) == 1
    is_filled = len(cells) >= LEAST_SHARE_FILLED * rows
    versions = sum(bool(_VERSION.fullmatch(cell)) for cell in cells)
    return is_filled and not is_constant and versions < len(cells) / 2


def _most_useful(features: dict[str, Feature]) -> dict[str, Feature]:
    kept = [key for key in features if not _is_detail(key, features)]
    choices = [key for key in kept if key != "brand" and features[key].direction == "choice"]
    others = [key for key in kept if key not in choices]
    choices.sort(key=lambda key: not _PLACE.search(features[key].label))
    del choices[MOST_CHOICE_FEATURES:]
    return {key: features[key] for key in others[: MOST_FEATURES - len(choices)] + choices}


def _is_detail(key: str, features: dict[str, Feature]) -> bool:
    """Whether a column only sorts or counts what another measures: "RAM type", "battery cells"."""
    subject, *rest = features[key].label.casefold().split()
    is_count = rest == [features[key].unit.casefold()]
    return (is_count or features[key].direction == "choice") and any(
        other != key
        and feature.direction != "choice"
        and feature.label.casefold().split()[0] == subject
        for other, feature in features.items()
    )


def _feature(header: str, cells: list[str], unit_below: str) -> Feature | None:
    name, unit = split_unit(header)
    if not (unit.casefold() in SPELLINGS or (header.endswith((")", "]")) and len(unit) <= 8)):
        name, unit = header, unit_below if unit_below.casefold() in SPELLINGS else ""
    label, reading = in_words(name) or header, Reading(columns=(header,))
    words = Counter(cell.casefold() for cell in cells)
    if words.keys() <= YES | NO and words.keys() & YES:
        label = re.sub(r"(?i)^(is|has) ", "", label)
        no = f"no {label}"
        return Feature(label=label, direction="yes_no", more=label, less=no, reading=reading)
    quantities = [match for cell in cells if (match := _QUANTITY.fullmatch(cell))]
    if len(quantities) >= LEAST_SHARE_ALIKE * len(cells):
        return _measure(label, unit, quantities, reading)
    if _is_choice(words, MOST_PLACES if _PLACE.search(label) else MOST_CHOICES):
        # "Location" is left free for what reviewers say of it.
        label = "place" if label == "location" else label.removesuffix(" name")
        return Feature(label=label, direction="choice", reading=reading)
    return None


def _is_choice(words: Counter[str], most: int) -> bool:
    return (
        1 < len(words) <= min(most, words.total() / 2)
        and max(map(len, words)) <= 30
        and max(words.values()) < 0.9 * words.total()
        and len(words.keys() & _KINDS_OF_LISTING) < 2
    )


def _measure(
    label: str, unit: str, quantities: list[re.Match[str]], reading: Reading
) -> Feature | None:
    units = Counter(match[2].strip() for match in quantities if match[2])
    if not unit and units.total() >= len(quantities) / 2:
        unit = units.most_common(1)[0][0]
    factors = SPELLINGS.get(unit.casefold(), {})
    mark = numbers.evident_mark(match[1] for match in quantities) or "."
    values = [
        value * factors.get((match[2] or "").strip().casefold(), 1)
        for match in quantities
        if (value := numbers.value_of(match[1], mark)) and abs(value) <= LARGEST
    ]
    if not values:
        return None
    lower, _, upper = statistics.quantiles(values * 2, method="inclusive")
    spread = (upper - lower) / 4
    return Feature(
        label=label,
        direction="less" if _LESS_IS_BETTER.search(label) else "more",
        unit="in" if unit in ('"', "”") else unit,
        step=10 ** math.floor(math.log10(spread)) if 0 < spread < math.inf else 0,
        scale="log" if min(values) > 0 and max(values) > 10 * min(values) else "linear",
        reading=reading,
    )


def _key(label: str) -> str:
    letters = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
    key = "_".join(filter(None, map(header_key, re.split(r"\W+", letters))))
    return key.lstrip("0123456789_")[:40]
