"""A product's values in a form, and where each came from."""

import datetime
from typing import Any

from django import forms
from django.core.validators import URLValidator
from django.http import QueryDict
from django.utils.formats import date_format
from django.utils.text import Truncator, capfirst

from critiquing.domain import PRICE, Domain, Feature
from recsite.catalog.importers import limits
from recsite.catalog.importers.products.listings import CHOICE_CHARACTERS
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.updates.inventory import Inventory, StoredListing

UNKNOWN = ("", "Unknown")
LARGEST = 1e15


class ValuesForm(forms.Form):
    """It remembers what it showed, so that a page left open corrects only what was edited."""

    def __init__(
        self,
        domain: Domain,
        currency: str,
        product: ProductRecord,
        corrected: dict[str, Any],
        data: QueryDict | None,
    ) -> None:
        super().__init__(data, label_suffix="")
        self.fields["name"] = forms.CharField(max_length=limits.NAME_CHARACTERS)
        own = {"name": product.name, "url": product.url, "in_stock": product.in_stock is not False}
        values = own | product.values | product.labels | corrected
        for key, feature in domain.features.items():
            if feature.direction:
                unit = currency if key == PRICE else feature.unit
                self.fields[key] = _field(feature, key == PRICE, values.get(key))
                self.fields[key].label = capfirst(feature.label) + f" ({unit})" * bool(unit)
        self.fields["in_stock"] = forms.TypedChoiceField(
            label="In stock", choices=[(True, "Yes"), (False, "No")], coerce="True".__eq__
        )
        self.fields["url"] = forms.CharField(
            label="Link to the seller",
            required=False,
            max_length=limits.ADDRESS_CHARACTERS,
            validators=[URLValidator(["http", "https"])],
        )
        for key, field in self.fields.items():
            field.show_hidden_initial = True
            is_menu, value = isinstance(field, forms.ChoiceField), values.get(key, "")
            field.widget.attrs["class"] = "form-select" if is_menu else "form-control"
            self.initial[key] = f"{value:.15g}" if isinstance(value, float) else str(value)

    def changes(self) -> dict[str, Any]:
        """The fields that were edited, with "" for one that was emptied."""
        edited = {key: self.cleaned_data[key] for key in self.changed_data}
        return {key: "" if value is None else value for key, value in edited.items()}


def _field(feature: Feature, is_price: bool, value: object) -> forms.Field:
    if feature.direction == "choice":
        return forms.CharField(required=False, max_length=CHOICE_CHARACTERS)
    if feature.direction == "yes_no":
        choices = [UNKNOWN, ("1", "Yes"), ("0", "No")]
        return forms.TypedChoiceField(choices=choices, required=False, coerce=float)
    labels = sorted({tier.label for tier in feature.reading.tiers})
    if labels and (not value or value in labels):
        return forms.ChoiceField(
            choices=[UNKNOWN, *zip(labels, labels, strict=True)], required=False
        )
    low, high = (0.01, LARGEST) if is_price else feature.range or (-LARGEST, LARGEST)
    if isinstance(value, float):
        low, high = min(low, value), max(high, value)
    return forms.FloatField(required=False, min_value=low, max_value=high)


def origin_of(inventory: Inventory, listing: StoredListing, key: str, is_known: bool) -> str:
    """Where a listing's field came from, in a sentence."""
    origin, value = listing.origins.get(key), listing.fields.get(key)
    if origin and (value is not None or not is_known or key == "in_stock"):
        file, day = inventory.uploads[origin.upload]
        place = (
            f"{file} ({date_format(datetime.date.fromisoformat(day), 'j M Y')}), row {origin.row}"
        )
        if not origin.column:
            return f"From {place}"
        if (cell := listing.cells.get(origin.column)) is None:
            return f"From “{origin.column}” in {place}"
        text = f"“{Truncator(cell).chars(60)}”" if cell.strip() else "Empty"
        return f"{text} under “{origin.column}” in {place}"
    if not is_known:
        return "Not in your files"
    if listing.final or value is not None:
        return "From an earlier import"
    return "Found in the name or the description"
