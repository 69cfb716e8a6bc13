"""Which column holds each field, beside the values as they are read."""

import re
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict
from django.utils.text import capfirst
from pydantic import ValidationError

from critiquing.domain import PRICE, Domain
from critiquing.types import InputError
from recsite.catalog import importers

AUTOMATIC, UNREAD, COLUMN = "", "-", ":"  # a column's name follows the last
EXAMPLES = 3
LABELS = {
    "id": "Product id",
    "url": "Link to the seller",
    "bullets": "Description",
    "review.product": "Which product",
    "review.rating": "Stars",
    "review.id": "Review id",
    "review.reviewer": "Reviewer id",
}


def _text(label: str, example: str) -> forms.Field:
    return forms.CharField(label=label, help_text=example, required=False, max_length=200)


def _choice(label: str, choices: dict[str, str]) -> forms.Field:
    return forms.ChoiceField(label=label, choices={"": "Automatic"} | choices, required=False)


DETAILS = {
    "decimal": _choice("Decimal mark", {".": "A point: 1,299.50", ",": "A comma: 1.299,50"}),
    "date_order": _choice("Date order", {"dmy": "Day first: 31/12", "mdy": "Month first: 12/31"}),
    "currency": _text("Currency", "Such as USD or EUR"),
    "rating_scale": forms.FloatField(
        label="Best rating", help_text="Such as 5 or 10", required=False
    ),
    "encoding": _text("Encoding", "Such as utf-8 or cp1252"),
    "sheet": _text("Product sheet", "Of an Excel file"),
    "review_sheet": _text("Review sheet", "Of an Excel file"),
    "category": _text("Category", "Import only its products"),
    "least_reviews": forms.IntegerField(
        label="Least reviews",
        help_text="Leave out products with fewer",
        required=False,
        min_value=0,
    ),
}


class FieldRow(NamedTuple):
    field: forms.BoundField
    examples: list[str]


def _label(name: str, domain: Domain | None = None) -> str:
    if domain and name in domain.features:
        return capfirst(domain.features[name].label)
    return LABELS.get(name) or capfirst(name.removeprefix("review.").replace("_", " "))


def in_console_terms(message: str) -> str:
    """Name this page's fields where a message names a command's options."""
    labels = {name.replace("_", "-"): f"“{field.label}”" for name, field in DETAILS.items()}
    labels["units"] = "“Unit in the file”"
    labels["drop-missing"] = "upload again and choose “Remove them”"
    flag = rf"--({'|'.join(labels)})\b(?: \w+=)?"
    message = re.sub(r"--map ([\w.]+)=COLUMN", lambda at: f"the “{_label(at[1])}” menu", message)
    return re.sub(flag, lambda found: labels[found[1]] + " " * found[0].endswith("="), message)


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
        self, domain: Domain | None, options: importers.Options, preview: importers.Preview
    ) -> None:
        super().__init__(initial=options.model_dump(exclude_defaults=True), label_suffix="")
        self.fields.update(DETAILS)
        for key in _measured(domain):
            self.fields[f"units.{key}"] = _text(f"Unit in the file: {_label(key, domain)}", "")
            self.initial[f"units.{key}"] = options.units.get(key)
        self.details = [self[name] for name in self.fields]
        self.has_details = any(field.initial for field in self.details)
        self.tables: dict[str, list[FieldRow]] = {}
        for name in importers.fields(domain):
            of_reviews = name.startswith("review.")
            sample = preview.reviews if of_reviews else preview.products
            if sample and sample.headers:
                row = self._add_row(name, _label(name, domain), options.map.get(name), sample)
                self.tables.setdefault("Reviews" if of_reviews else "Products", []).append(row)

    def _add_row(
        self, name: str, label: str, chosen: str | None, sample: importers.Sample
    ) -> FieldRow:
        examples = list(dict.fromkeys(row[name] for row in sample.rows if row.get(name)))[:EXAMPLES]
        if chosen is not None:
            automatic = "Automatic"
        elif sample.mapping.get(name):
            automatic = f"{sample.mapping[name]} (guessed)"
        elif examples:
            automatic = "The same as the name" if name == "id" else "Found in the text"
        else:
            automatic = "Not found"
        choices = {AUTOMATIC: automatic, UNREAD: "Do not read"}
        choices |= {COLUMN + header: header for header in sample.headers if header}
        self.fields[f"map.{name}"] = forms.ChoiceField(
            label=label,
            choices=choices,
            required=False,
            widget=forms.Select({"class": "form-select form-select-sm"}),
        )
        if chosen is not None:
            self.initial[f"map.{name}"] = COLUMN + chosen if chosen else UNREAD
        return FieldRow(self[f"map.{name}"], examples)
