"""What the shop's forms share."""

from typing import Any

from django import forms
from django.http import QueryDict

from critiquing.types import InputError
from explain.needs.text import checked

LARGEST_NUMBER = 1e12
LONGEST_SEARCH = 100
UNREADABLE = "That is not something this page can do. Reload it and try again."


class FieldError(InputError):
    """The first thing wrong with a form, which a page can show at its field."""

    def __init__(self, form: forms.Form) -> None:
        self.form = form
        self.field, messages = next(iter(form.errors.items()))
        super().__init__(str(messages[0]))


def cleaned(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise FieldError(form)
    return form.cleaned_data


def number_field(label: str, least: float = 0) -> forms.FloatField:
    label = label.replace("%", "%%")
    plain = f"Write {label} as a plain number, such as 250 or 2.5."
    messages = {"invalid": plain, "max_value": plain}
    messages["min_value"] = f"Write {label} as a number of {least:g} or more."
    return forms.FloatField(
        min_value=max(least, -LARGEST_NUMBER),
        max_value=LARGEST_NUMBER,
        required=False,
        error_messages=messages,
    )


def typed(data: QueryDict, name: str) -> str:
    """A shopper's own words, as one line."""
    try:
        return checked(data.get(name, ""))
    except InputError as error:
        form = forms.Form(data)
        form.fields[name] = forms.Field(required=False)
        form.add_error(name, str(error))
        raise FieldError(form) from error


def search_text(data: QueryDict) -> str:
    return " ".join(data.get("q", "").replace("\0", "").split())[:LONGEST_SEARCH]
