"""What an owner has said about how to read their files, which need not be said again."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from recsite.catalog.importers.formats.rows import header_key
from recsite.catalog.importers.options import Options

FORMATS = {"decimal", "date_order", "rating_scale", "aspect_scale"}
SELECTIONS = {"encoding", "sheet", "review_sheet", "category", "least_reviews"}


@dataclass
class Told:
    map: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)  # by the `header_key` of their column
    formats: dict[str, dict[str, Any]] = field(default_factory=dict)  # by a table's headers
    offered: dict[str, Any] = field(default_factory=dict)  # for a person to confirm next time

    def recall(self, options: Options, headers: Iterable[str]) -> Options:
        """Add the named columns that a table has, and the formats of one with the same headers."""
        headers = set(headers)
        usable = headers - set(options.map.values()) | {""}
        columns = {key: column for key, column in self.map.items() if column in usable}
        formats = self.formats.get(_layout(headers), {}) | _given(options, FORMATS)
        return options.model_copy(update=formats | {"map": columns | options.map})

    def units_of(self, columns: dict[str, str]) -> dict[str, str]:
        known = {key: self.units.get(header_key(column)) for key, column in columns.items()}
        return {key: unit for key, unit in known.items() if unit}

    def note(self, options: Options, columns: dict[str, str]) -> None:
        self.map |= options.map
        self.units |= {header_key(columns.get(k, k)): unit for k, unit in options.units.items()}
        self.offered |= _given(options, SELECTIONS)

    def note_formats(self, options: Options, headers: Iterable[str]) -> None:
        if formats := _given(options, FORMATS):
            self.formats[_layout(headers)] = formats


def _given(options: Options, names: set[str]) -> dict[str, Any]:
    return options.model_dump(include=names, exclude_defaults=True)


def _layout(headers: Iterable[str]) -> str:
    return " ".join(sorted(map(header_key, headers)))
