"""An exported table with its variables, which give both the CSV file and its description."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

VariableType = Literal["string", "integer", "number", "boolean", "datetime"]
CsvRow = dict[str, Any]


class Variable(NamedTuple):
    name: str
    type: VariableType
    description: str


def timestamp(time: datetime) -> str:
    """Of a time in UTC, as the database gives it."""
    return time.isoformat(timespec="microseconds").removesuffix("+00:00") + "Z"


WRITERS: dict[str, Callable[[Any], str]] = {
    "datetime": timestamp,
    "boolean": lambda value: "TRUE" if value else "FALSE",
}


@dataclass(frozen=True)
class CsvTable:
    name: str
    description: str
    variables: Sequence[Variable]
    rows: Callable[[], Iterable[CsvRow]]  # a variable that a row lacks is empty
    key: Sequence[str] = ()
    references: Mapping[str, Sequence[str]] = field(default_factory=dict)  # variables, by table

    def cells(self) -> Iterator[list[Any]]:
        """The header, then the rows."""
        names = [variable.name for variable in self.variables]
        writers = [
            (place, WRITERS[variable.type])
            for place, variable in enumerate(self.variables)
            if variable.type in WRITERS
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
        schema: dict[str, Any] = {"fields": [variable._asdict() for variable in self.variables]}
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
