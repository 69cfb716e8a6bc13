"""The form that crosses settings into the conditions of a factorial design."""

import math
from itertools import product
from typing import Any, Literal, NamedTuple, get_args, get_origin

from django import forms
from django.http import QueryDict
from django.utils.datastructures import MultiValueDict
from django.utils.text import slugify

from critiquing.types import InputError
from explain.settings import REGISTRIES, Settings
from recsite.studies import lifecycle
from recsite.studies.design import editing, methods
from recsite.studies.design.schema import MOST_CONDITIONS, Condition, Design
from recsite.studies.models import Study

OWN = "own"  # the factor that is no setting
SUBJECTS = {"between": "Between subjects", "within": "Within subjects"}
YES_NO = {"yes": True, "no": False}


class Varied(NamedTuple):
    name: str
    subjects: str
    levels: list[str]


class FactorForm(forms.Form):
    """A setting becomes a factor when two or more of its values are ticked. One sets it in all."""

    based_on = forms.CharField(widget=forms.HiddenInput)
    own_name = forms.CharField(label="Name", max_length=40, required=False)
    own = editing.LinesField(
        label="Levels, one on each line", required=False, widget=forms.Textarea({"rows": 3})
    )

    def __init__(self, data: QueryDict | None, study: Study):
        super().__init__(data, initial={"based_on": study.digest})
        self.study, design = study, study.design
        self.settings = {
            name: values for name in Settings.model_fields if (values := _values(study, name))
        }
        for name, values in self.settings.items():
            self.fields[name] = forms.MultipleChoiceField(
                label=editing.SETTING_LABELS[name],
                choices=values,
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        for name in (*self.settings, OWN):
            self.fields[f"{name}_subjects"] = forms.ChoiceField(
                choices=SUBJECTS,
                initial=design.subjects if not design.factors else "between",
                widget=forms.RadioSelect,
            )
        for each in self._now():
            name = each.name if each.name in self.settings else OWN
            self.initial.update({name: each.levels, f"{name}_subjects": each.subjects})
            if name == OWN:
                self.initial["own_name"] = each.name
        if pilots := study.pilots():
            label = f"Erase the pilot's data ({pilots} so far) if it no longer fits the design"
            self.fields["erase_pilot"] = forms.BooleanField(required=False, label=label)

    def _now(self) -> list[Varied]:
        """The design's factors or, with none, the settings in which its conditions differ."""
        design = self.study.design
        if design.factors:
            levels = design.crossing.levels
            return [Varied(f.name, f.subjects, levels(n)) for n, f in enumerate(design.factors)]
        return [
            Varied(name, design.subjects, list(map(_level, values)))
            for name, values in design.differences().items()
            if name in self.settings
        ]

    @property
    def rows(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[name], self[f"{name}_subjects"]) for name in self.settings]

    def save(self) -> bool:
        """Store the change, or else add the reasons to the form's errors."""
        if not self.is_valid():
            return False
        try:
            design = crossed(self.study.design, self._varied())
            given = self.cleaned_data
            lifecycle.revise(self.study, design, given["based_on"], given.get("erase_pilot", False))
        except InputError as error:
            for _, message in editing.faults(error):
                self.add_error(None, message)
            # If the design had changed meanwhile, they now know, and may send the form again.
            self.data = MultiValueDict({**self.data, "based_on": [self.study.digest]})
        return not self.errors

    def _varied(self) -> list[Varied]:
        given = self.cleaned_data
        own = slugify(given["own_name"]).replace("-", "_")
        if bool(own) != bool(given[OWN]) or own in Settings.model_fields:
            raise InputError("A factor of your own needs levels, and a name that no setting has.")
        return [
            Varied(own if name == OWN else name, given[f"{name}_subjects"], given[name])
            for name in (*self.settings, OWN)
            if given[name]
        ]


def crossed(design: Design, varied: list[Varied]) -> Design:
    """With a condition for each combination of levels, made from the likest that there was."""
    fixed = {
        v.name: v.levels[0]
        for v in varied
        if len(v.levels) == 1 and v.name in Settings.model_fields
    }
    varied = [each for each in varied if each.name not in fixed]
    design = _with_settings(design, _settings(fixed))
    if not varied:
        conditions = [each.model_dump() | {"levels": ()} for each in design.conditions]
        return design.revised(factors=(), conditions=conditions)
    if (count := math.prod(len(each.levels) for each in varied)) > MOST_CONDITIONS:
        raise InputError(f"That makes {count} conditions, and a study may have {MOST_CONDITIONS}.")
    names = [each.name for each in varied]
    wanted = [dict(zip(names, each, strict=True)) for each in product(*(v.levels for v in varied))]
    had = {each.name: _levels_of(design, each) for each in design.conditions}
    same_factors = names == [each.name for each in design.factors]

    def likeness(old: str, new: dict[str, str]) -> int:
        return sum(had[old].get(name) == level for name, level in new.items())

    conditions = []
    for new in wanted:
        old = max(design.conditions, key=lambda each: likeness(each.name, new))
        # A setting that is no longer varied goes back to being the same in all.
        start = old if same_factors else design.conditions[0]
        kept = same_factors and likeness(old.name, new) == len(new)
        conditions.append(
            old.model_dump()
            | {
                "name": old.name if kept else _name(new),
                "levels": list(new.values()),
                "settings": start.settings.model_dump() | _settings(new),
            }
        )

    def heir(old: str) -> str:
        return str(conditions[max(range(count), key=lambda n: likeness(old, wanted[n]))]["name"])

    hypotheses = [
        each.model_dump() | {"condition": heir(each.condition), "baseline": heir(each.baseline)}
        for each in design.hypotheses
    ]
    for number, each in enumerate(hypotheses, 1):
        if each["condition"] == each["baseline"]:
            raise InputError(
                f"H{number} compares conditions that would no longer differ. Keep what they "
                "differ in as a factor, or remove the hypothesis first."
            )
    factors = [{"name": each.name, "subjects": each.subjects} for each in varied]
    return design.revised(factors=factors, conditions=conditions, hypotheses=hypotheses)


def _with_settings(design: Design, settings: dict[str, Any]) -> Design:
    conditions = design.model_dump()["conditions"]
    return design.revised(
        conditions=[c | {"settings": c["settings"] | settings} for c in conditions]
    )


def _settings(levels: dict[str, str]) -> dict[str, Any]:
    """Those of these levels that are the values of settings."""
    return {
        name: YES_NO[level] if _is_switch(name) else level
        for name, level in levels.items()
        if name in Settings.model_fields
    }


def _values(study: Study, setting: str) -> dict[str, str]:
    """The levels that a setting can have, with their labels. A number has none."""
    if setting in REGISTRIES:
        return methods.choices(study, setting)
    kind = Settings.model_fields[setting].annotation
    values = get_args(kind) if get_origin(kind) is Literal else YES_NO if kind is bool else ()
    return {value: value for value in values}


def _is_switch(setting: str) -> bool:
    return setting in Settings.model_fields and Settings.model_fields[setting].annotation is bool


def _level(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _levels_of(design: Design, condition: Condition) -> dict[str, str]:
    settings = {name: _level(value) for name, value in condition.settings}
    return dict(zip((f.name for f in design.factors), condition.levels, strict=True)) | settings


def _name(levels: dict[str, str]) -> str:
    return " + ".join(
        f"{'no ' * (level == 'no')}{name.replace('_', ' ')}" if _is_switch(name) else level
        for name, level in levels.items()
    )
