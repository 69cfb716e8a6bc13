"""The shape of an exported table, which gives both its rows and their description."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

Type = Literal["string", "integer", "number", "boolean", "datetime"]
Row = dict[str, Any]


class Column(NamedTuple):
    name: str
    type: Type
    description: str


def timestamp(time: datetime) -> str:
    """Of a time in UTC, as the database gives it."""
    return time.isoformat(timespec="microseconds").removesuffix("+00:00") + "Z"


WRITERS: dict[str, Callable[[Any], str]] = {
    "datetime": timestamp,
    "boolean": lambda value: "TRUE" if value else "FALSE",
}


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: Sequence[Column]
    rows: Callable[[], Iterable[Row]]  # a column that a row lacks is empty
    key: Sequence[str] = ()
    references: Mapping[str, Sequence[str]] = field(default_factory=dict)  # columns, by their table

    def cells(self) -> Iterator[list[Any]]:
        """The header, then the rows."""
        names = [column.name for column in self.columns]
        writers = [
            (place, WRITERS[column.type])
            for place, column in enumerate(self.columns)
            if column.type in WRITERS
        ]
        yield names
        for row in self.rows():
            cells = list(map(row.get, names))
            for place, write in writers:
                if cells[place] is not None:
                    cells[place] = write(cells[place])
            yield cells

    def resource(self) -> dict[str, Any]:
        """Its entry in a Frictionless data package."""
        schema: dict[str, Any] = {"fields": [column._asdict() for column in self.columns]}
        if self.key:
            schema["primaryKey"] = self.key
        if self.references:
            schema["foreignKeys"] = [
                {"fields": names, "reference": {"resource": table, "fields": names}}
                for table, names in self.references.items()
            ]
        return {
            "name": self.name,
            "path": f"{self.name}.csv",
            "description": self.description,
            "profile": "tabular-data-resource",
            "format": "csv",
            "mediatype": "text/csv",
            "encoding": "utf-8",
            # In full, or readers guess at it from what people wrote.
            "dialect": {"delimiter": ",", "quoteChar": '"', "doubleQuote": True},
            "schema": schema,
        }
