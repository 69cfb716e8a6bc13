"""Which column holds each field, beside the values as they are read."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.text import capfirst
from pydantic import ValidationError

from critiquing.domain import PRICE, Domain
from critiquing.types import InputError, Remedy
from recsite.catalog import importers
from recsite.catalog.importers.mapping import ASPECT

AUTOMATIC = ""  # in a menu. Any other choice is one sign, and then a column's name or nothing.
EXAMPLES = 3
ASPECTS = "Stars for single features"
LABELS = {
    "id": "Product id",
    "url": "Link to the seller",
    "bullets": "Description",
    "review.product": "Which product",
    "review.rating": "Stars",
    "review.id": "Review id",
    "review.reviewer": "Reviewer id",
}
OPTIONS = importers.Options.model_fields
DETAILS = [name for name in OPTIONS if name not in ("map", "units")]
TEXT = partial(forms.CharField, max_length=200)
MENUS = {
    "decimal": {"": "Automatic", ".": "A point: 1,299.50", ",": "A comma: 1.299,50"},
    "date_order": {"": "Automatic", "dmy": "Day first: 31/12", "mdy": "Month first: 12/31"},
}


class FieldRow(NamedTuple):
    """A menu of columns. Drawn as widgets, hundreds of menus of hundreds would take a minute."""

    name: str
    label: str
    automatic: str  # what the first choice comes to
    chosen: str | None  # a column, or "" for none
    examples: list[str]


@dataclass
class Table:
    headers: list[str]
    rows: list[FieldRow]

    @cached_property
    def options(self) -> str:
        """Drawn once, for all the menus in which no column is chosen."""
        return render_to_string("catalog/column_options.html", {"headers": self.headers})


def _label(name: str, domain: Domain | None = None) -> str:
    if domain and (feature := domain.features.get(name.removeprefix(ASPECT))):
        return f"Stars for {feature.label}" if name.startswith(ASPECT) else capfirst(feature.label)
    return LABELS.get(name) or capfirst(name.removeprefix("review.").replace("_", " "))


def field_of(remedy: Remedy, domain: Domain | None) -> tuple[str, str]:
    """The name of the form's field that settles an error, and what to call it."""
    name, label = f"{remedy.option}.{remedy.field}", _label(remedy.field, domain)
    if remedy.option == "map":
        return name, f"the “{label}” menu"
    if remedy.option == "units":
        return name, f"“{OPTIONS['units'].title}: {label}”"
    if remedy.option == "mode":
        return "", "“Remove them” when you upload again"
    return remedy.option, f"“{OPTIONS[remedy.option].title}”"


def posted_options(data: QueryDict, domain: Domain | None) -> importers.Options:
    """The options that a `ColumnsForm` sent. The importer checks them against the files."""
    chosen = {name: data.get(f"map.{name}", AUTOMATIC) for name in importers.fields(domain)}
    units = {key: data.get(f"units.{key}", "").strip() for key in _measured(domain)}
    options: dict[str, Any] = {
        name: value for name in DETAILS if (value := data.get(name, "").strip())
    }
    options["map"] = {name: value[1:] for name, value in chosen.items() if value != AUTOMATIC}
    options["units"] = {key: unit for key, unit in units.items() if unit}
    if "\0" in "".join(map(str, data.values())):
        raise InputError("A field holds a null character.")
    try:
        return importers.Options(**options)
    except ValidationError as error:
        raise InputError.from_validation("A detail", error) from error


def _measured(domain: Domain | None) -> list[str]:
    features = domain.features if domain else {}
    return [key for key, feature in features.items() if feature.unit and key != PRICE]


class ColumnsForm(forms.Form):
    def __init__(
        self,
        domain: Domain | None,
        options: importers.Options,
        preview: importers.Preview,
        updates: bool,
    ) -> None:
        super().__init__(initial=options.model_dump(exclude_defaults=True), label_suffix="")
        self._not_found = "None: it stays as it is" if updates else "Not found"
        for name in DETAILS:
            kind = partial(forms.ChoiceField, choices=MENUS[name]) if name in MENUS else TEXT
            label, help = OPTIONS[name].title, OPTIONS[name].description or ""
            self.fields[name] = kind(label=label, help_text=help, required=False)
        for key in _measured(domain):
            label = f"{OPTIONS['units'].title}: {_label(key, domain)}"
            self.fields[f"units.{key}"] = TEXT(label=label, required=False)
            self.initial[f"units.{key}"] = options.units.get(key)
        self.details = [self[name] for name in self.fields]
        self.has_details = any(field.initial for field in self.details)
        self.tables: dict[str, Table] = {}
        for name in importers.fields(domain):
            of_reviews = name.startswith("review.")
            sample = preview.reviews if of_reviews else preview.products
            title = ASPECTS if name.startswith(ASPECT) else "Reviews" if of_reviews else "Products"
            if sample and sample.headers:
                row = self._row(name, _label(name, domain), options.map.get(name), sample)
                self.tables.setdefault(title, Table(sample.headers, [])).rows.append(row)
        mapped = [*options.map, *(preview.reviews.mapping if preview.reviews else ())]
        self.folded = "" if any(name.startswith(ASPECT) for name in mapped) else ASPECTS

    def _row(self, name: str, label: str, chosen: str | None, sample: importers.Sample) -> FieldRow:
        examples = list(dict.fromkeys(row[name] for row in sample.rows if row.get(name)))[:EXAMPLES]
        if chosen is not None:
            automatic = "Automatic"
        elif sample.mapping.get(name):
            automatic = f"{sample.mapping[name]} (guessed)"
        elif examples:
            automatic = "The same as the name" if name == "id" else "Found in the text"
        else:
            automatic = "Not found" if name.startswith("review.") else self._not_found
        return FieldRow(f"map.{name}", label, automatic, chosen, examples)
