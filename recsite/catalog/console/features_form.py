"""Editing a domain in a form. What the form does not show is kept."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import slugify
from pydantic import ValidationError

from critiquing.domain import MOST_FEATURES, Domain, Feature
from recsite.catalog import importers
from recsite.catalog.importers.cells.units import Units
from recsite.catalog.importers.updates.features import conversion
from recsite.catalog.models import Catalog, Product

BLANK_ROWS = 2
MOST_UNUSED = 100
PRODUCTS_LOOKED_AT = 500
KEY_LENGTH = 36
PHRASES = ("words", "praise", "complaints")
DIRECTIONS = [
    ("", "By reviews alone"),
    ("more", "Higher is better"),
    ("less", "Lower is better"),
    ("target", "Nearest to a target"),
    ("yes_no", "Yes or no"),
    ("choice", "A choice, like brand"),
]


class FeatureForm(forms.Form):
    key = forms.CharField(required=False, widget=forms.HiddenInput)
    use = forms.BooleanField(required=False, initial=True)
    label = forms.CharField(label="Name", required=False, max_length=80)
    direction = forms.ChoiceField(label="How it is compared", choices=DIRECTIONS, required=False)
    unit = forms.CharField(required=False, max_length=30)
    target = forms.FloatField(required=False)
    words = forms.CharField(
        label="Reviewers' words for it, with commas between",
        required=False,
        widget=forms.TextInput({"placeholder": "Found by its name"}),
    )
    praise = forms.CharField(label="Praise that needs no name, such as “quiet”", required=False)
    complaints = forms.CharField(label="Complaints that need none, such as “noisy”", required=False)
    help = forms.CharField(label="A line of help for shoppers (optional)", required=False)

    def __init__(self, *args: Any, domain: Domain, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.domain = domain
        self.feature: Feature | None = None

    def clean(self) -> None:
        data = self.cleaned_data
        if self.errors or not data["use"] or not (data["label"] or data["key"]):
            return
        if not data["label"]:
            raise forms.ValidationError({"label": "Give it a name, or untick it."})
        if data["direction"] == "target" and data["target"] is None:
            raise forms.ValidationError({"target": "Say which value is best."})
        old = self.domain.features.get(data["key"])
        fields = old.model_dump(exclude_defaults=True) if old else {}
        if old and old.unit and old.unit != data["unit"]:
            fields = {
                name: value for name, value in fields.items() if name not in ("range", "step")
            }
            fields = _still_reading(old, data["unit"], fields)
        if old and old.more == old.label:  # a yes or no that is asked for by its name
            fields |= {"more": data["label"], "less": f"no {data['label']}"}
        fields["vocabulary"] = fields.get("vocabulary", {}) | {
            name: [phrase.strip() for phrase in data[name].split(",") if phrase.strip()]
            for name in self.changed_data
            if name in PHRASES
        }
        fields |= {name: data[name] for name in ("label", "unit", "target", "help")}
        try:
            self.feature = Feature(**fields | {"direction": data["direction"] or None})
        except ValidationError as error:
            raise forms.ValidationError(_messages(error)) from error


FeatureForms = forms.formset_factory(FeatureForm, extra=BLANK_ROWS)


class DomainForm(forms.Form):
    noun = forms.CharField(label="One of them is called a", max_length=100)
    name = forms.CharField(label="Several are called", max_length=100)

    def __init__(self, domain: Domain, data: QueryDict | None) -> None:
        super().__init__(data, initial={"noun": domain.noun, "name": domain.name})
        self.domain = domain
        initial = [
            feature.model_dump(include={"label", "direction", "unit", "target", "help"})
            | {"key": key}
            | {name: ", ".join(getattr(feature.vocabulary, name)) for name in PHRASES}
            for key, feature in domain.features.items()
        ]
        self.rows = FeatureForms(data, initial=initial, form_kwargs={"domain": domain})

    def clean(self) -> None:
        """Leaves the edited domain in `domain`."""
        if self.errors or not self.rows.is_valid():
            raise forms.ValidationError("Something below needs correcting.")
        features: dict[str, Feature] = {}
        taken = {*self.domain.features, *importers.fields(self.domain)}
        for row in self.rows:
            if row.feature:
                key = row.cleaned_data["key"] or _new_key(row.feature.label, taken | set(features))
                features[key] = row.feature
        if (over := len(features) - MOST_FEATURES) > 0:
            raise forms.ValidationError(
                f"A catalog may have {MOST_FEATURES} features. Untick {over}."
            )
        if all(feature.direction == "choice" for feature in features.values()):
            raise forms.ValidationError("Keep at least one feature that can be better or worse.")
        try:
            self.domain = Domain.model_validate(
                self.domain.model_dump() | self.cleaned_data | {"features": features}
            )
        except ValidationError as error:
            raise forms.ValidationError(_messages(error)) from error


def unused_columns(catalog: Catalog) -> list[str]:
    """What the stored listings say beside the features, from which a new one could be read."""
    rows = Product.objects.filter(
        dataset_id=catalog.published.dataset_id if catalog.published else 0
    )
    pairs = rows.values_list("specifications", flat=True)[:PRODUCTS_LOOKED_AT]
    return list(dict.fromkeys(label for each in pairs for label, _ in each))[:MOST_UNUSED]


def _still_reading(old: Feature, unit: str, fields: dict[str, Any]) -> dict[str, Any]:
    """The files go on spelling a unit as they did, whatever shoppers are to see."""
    new = Feature(label=old.label, direction=old.direction and "more", unit=unit)
    if not (factor := conversion(old, new)):
        return fields
    known = Units(new).factors
    units = {name: size * factor for name, size in Units(old).factors.items() if name not in known}
    return fields | {"reading": fields.get("reading", {}) | {"units": units}}


def _new_key(label: str, taken: set[str]) -> str:
    stem = slugify(label).replace("-", "_").lstrip("0123456789_")[:KEY_LENGTH] or "feature"
    options = [stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 3))]
    return next(key for key in options if key not in taken)


def _messages(error: ValidationError) -> list[str]:
    return [fault["msg"].removeprefix("Value error, ") for fault in error.errors()]
