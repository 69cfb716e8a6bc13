"""The form of what a shopper states, and of how results are worked out."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.http import QueryDict

from critiquing.preferences import LEAST_WEIGHT, MOST_WEIGHT, Aspect, Bound, Preferences
from critiquing.types import InputError
from explain.settings import REGISTRIES, Settings
from recsite.shop.formatting import Formatter
from recsite.shop.forms.fields import UNREADABLE, cleaned, number_field

# The prefixes of the fields that hold the two ends of a limit.
ENDS: dict[Aspect, tuple[str, str]] = {
    "value": ("min", "max"),
    "opinion": ("min_opinion", "max_opinion"),
}
# The settings that a shopper may choose, and how each is put to them.
CHOOSABLE = {
    "interface": "Alternatives",
    "rule": "Grouping rule",
    "priorities_lead": "Your priorities",
    "learner": "Learning from your choices",
}


class PreferencesForm(forms.Form):
    """A field's name is what it says of a feature, a dot, and the feature's key: `max.price`."""

    def __init__(self, formatter: Formatter, data: QueryDict) -> None:
        super().__init__(data)
        self.domain = domain = formatter.domain
        for key in domain.keys:
            label, least = domain.features[key].label, formatter.products.least_possible(key)
            self.fields[f"weight.{key}"] = forms.FloatField(
                min_value=LEAST_WEIGHT, max_value=MOST_WEIGHT, required=False
            )
            self.fields[f"has.{key}"] = forms.NullBooleanField(widget=_YesOrNo)
            for on, prefixes in ENDS.items():
                for prefix in prefixes:
                    self.fields[f"{prefix}.{key}"] = number_field(
                        label, least if on == "value" else 0
                    )
        for key in domain.choice_keys:
            label = domain.features[key].label.replace("%", "%%")
            for prefix in ("only", "never"):
                self.fields[f"{prefix}.{key}"] = forms.MultipleChoiceField(
                    choices=[(name, name) for name in formatter.choices[key]],
                    required=False,
                    error_messages={"invalid_choice": f"Nothing has the {label} “%(value).100s”."},
                )
        self.fields["kind"] = forms.IntegerField(required=False)

    def clean(self) -> dict[str, Any]:
        for key in self.domain.keys:
            low, high = (self.cleaned_data.get(f"{prefix}.{key}") for prefix in ENDS["value"])
            if low is not None and high is not None and low > high:
                label = self.domain.features[key].label
                self.add_error(f"min.{key}", f"The lowest {label} asked for is above the highest.")
        return self.cleaned_data

    def preferences(self, musts_matter: bool = False) -> Preferences:
        """With `musts_matter`, a must-have is a priority too, so how well it is done counts."""
        given, weights, limits = cleaned(self), {}, []
        for key in self.domain.keys:
            has = given[f"has.{key}"]
            if weight := given[f"weight.{key}"] or (has and musts_matter and MOST_WEIGHT):
                weights[key] = weight
            for on, prefixes in ENDS.items():
                low, high = (given[f"{prefix}.{key}"] for prefix in prefixes)
                if on == "value" and has is not None:
                    low, high = (1, None) if has else (None, 0)
                if low is not None or high is not None:
                    limits.append(Bound(feature=key, on=on, low=low, high=high))

        def chosen(prefix: str) -> dict[str, tuple[str, ...]]:
            named = {key: given[f"{prefix}.{key}"] for key in self.domain.choice_keys}
            return {key: tuple(dict.fromkeys(names)) for key, names in named.items() if names}

        return Preferences(
            weights=weights,
            limits=tuple(limits),
            required=chosen("only"),
            ruled_out=chosen("never"),
            kind=given["kind"],
        )


class _YesOrNo(forms.Widget):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> bool | None:
        return {"yes": True, "no": False}.get(data.get(name))


def fields_of(stated: Preferences, bounds: Iterable[Bound] = ()) -> QueryDict:
    """The fields that state these preferences, and these bounds too."""
    fields = QueryDict(mutable=True)
    tightest: dict[str, float] = {}
    for bound in (*stated.limits, *bounds):
        ends = zip(ENDS[bound.on], (bound.low, bound.high), (max, min), strict=True)
        for prefix, end, pick in ends:
            if end is not None:
                name = f"{prefix}.{bound.feature}"
                tightest[name] = pick(end, tightest.get(name, end))
    fields.update({name: f"{end:.12g}" for name, end in tightest.items()})
    fields.update({f"weight.{key}": f"{weight:.3g}" for key, weight in stated.weights.items()})
    for prefix, chosen in (("only", stated.required), ("never", stated.ruled_out)):
        for key, names in chosen.items():
            fields.setlist(f"{prefix}.{key}", list(names))
    if stated.kind is not None:
        fields["kind"] = str(stated.kind)
    return fields


def setting_choices(name: str) -> dict[str, str]:
    if name == "priorities_lead":
        return {"True": "Lead the ranking", "False": "A linear sum, as published"}
    return {
        choice: method.title
        for choice, method in REGISTRIES[name].items()
        if name != "interface" or method.critiques  # the others cannot use the start page's form
    }


def read_settings(data: QueryDict, usual: Settings) -> Settings:
    chosen = {name: data[name] for name in CHOOSABLE if data.get(name)}
    if any(choice not in setting_choices(name) for name, choice in chosen.items()):
        raise InputError(UNREADABLE)
    return Settings.model_validate(usual.model_dump() | chosen)
