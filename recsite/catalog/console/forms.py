"""Uploading files, and a catalog's settings."""

import re
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import filesizeformat

from critiquing.domain import BUILT_IN, parse_domain
from critiquing.types import InputError
from recsite.catalog.importers.limits import UPLOAD_BYTES
from recsite.catalog.jobs.orders import Sent
from recsite.catalog.models import Catalog

TOO_LARGE = f"Files may hold {filesizeformat(UPLOAD_BYTES)} together. Try them gzipped."
DOMAIN_BYTES = 1 << 20
OTHER = "other"


class UploadForm(forms.Form):
    products = forms.FileField(
        label="Product file",
        help_text="CSV, a workbook, JSON, a Google Merchant feed, or an export from Shopify or "
        "WooCommerce.",
    )
    reviews = forms.FileField(
        label="Review file (optional)",
        required=False,
        help_text="One row for each review, with its product's id or name, its stars and its text.",
    )

    def clean(self) -> None:
        if sum(file.size or 0 for file in self._files().values()) > UPLOAD_BYTES:
            raise forms.ValidationError(TOO_LARGE)

    def _files(self) -> dict[str, UploadedFile]:
        given = {role: self.cleaned_data.get(role) for role in ("products", "reviews")}
        return {role: file for role, file in given.items() if file}

    def uploads(self) -> dict[str, Sent]:
        return {role: Sent(file.name or role, file) for role, file in self._files().items()}


class NewCatalogForm(UploadForm):
    name = forms.CharField(
        label="What are the products?",
        max_length=100,
        help_text="Shoppers see this as the catalog's name, such as “Headphones”.",
    )
    kind = forms.ChoiceField(
        label="Which features should shoppers compare them by?",
        choices=[
            (OTHER, "Suggest features from my files"),
            *((name, f"The ready-made features for {name}") for name in BUILT_IN),
        ],
        initial=OTHER,
        widget=forms.RadioSelect,
    )
    domain = forms.FileField(
        label="Domain file", required=False, help_text="Its features replace the choice above."
    )

    def clean_domain(self) -> Any:
        if not (file := self.cleaned_data["domain"]):
            return None
        if file.size > DOMAIN_BYTES:
            raise forms.ValidationError(f"A domain file may hold {filesizeformat(DOMAIN_BYTES)}.")
        try:
            return parse_domain(file.read().decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise forms.ValidationError("A domain file is TOML text, saved as UTF-8.") from None
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


class UpdateForm(UploadForm):
    products = forms.FileField(
        label="Product file",
        required=False,
        help_text="Only the columns that it has will change. An id and a price are enough.",
    )
    reviews = forms.FileField(
        label="Review file",
        required=False,
        help_text="New reviews are added, and edited ones replace their earlier wording.",
    )
    mode = forms.ChoiceField(
        label="What about products that are not in the new file?",
        choices=[
            ("update", "Keep them"),
            ("drop-missing", "Remove them"),
            ("replace", "Remove them, and remove every earlier review too"),
        ],
        initial="update",
        widget=forms.RadioSelect,
    )

    def clean(self) -> None:
        super().clean()
        if not (self.errors or self._files()):
            raise forms.ValidationError("Choose a product file, a review file, or both.")
        if (
            not self.errors
            and "products" not in self._files()
            and self.cleaned_data["mode"] != "update"
        ):
            raise forms.ValidationError("Removing products needs a file of those that stay.")


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Catalog
        fields = ["name", "source", "date", "currency", "fictional", "remote_pictures"]
        labels = {
            "date": "Date of the data",
            "fictional": "The products and reviews are made up",
            "remote_pictures": "Show pictures from other sites",
        }
        help_texts = {
            "source": "Where the data comes from. Shoppers see this.",
            "currency": "A code such as USD or EUR. Prices are not converted.",
            "fictional": "Every page then says so.",
            "remote_pictures": "Those sites then learn each shopper's address. Never in a study.",
        }
        widgets = {"date": forms.DateInput({"type": "date"}, "%Y-%m-%d")}

    def clean_currency(self) -> str:
        code = self.cleaned_data["currency"].upper()
        if code and not re.fullmatch("[A-Z]{3}", code):
            raise forms.ValidationError("Use a three-letter code, such as USD or EUR.")
        return code
