"""A design as forms. Their fields come from the design's own declaration."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args, get_origin

from django import forms
from django.http import QueryDict
from django.utils.text import capfirst, slugify
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from critiquing.types import InputError
from explain.settings import REGISTRIES, Settings
from recsite.studies import lifecycle
from recsite.studies.design import catalogs, methods
from recsite.studies.design import schema as designs
from recsite.studies.design.questions import Question
from recsite.studies.design.schema import ONLY_IN, Design
from recsite.studies.models import Study
from recsite.studies.participants.questionnaires import LongTextField

LONGEST_LINE = 500
SETTING_LABELS = {
    "interface": "Interface",
    "rule": "Grouping rule",
    "recommender": "Reviewer model",
    "learner": "Learner",
    "rank_with_reviews": "Rank with reviews",
    "priorities_lead": "Priorities lead",
    "resemblance": "Stay near a critiqued product",
    "reviewers_chose": "Show what like-minded reviewers chose",
    "own_words": "Needs in the shopper’s own words",
    "ask_reviews": "Asking the reviews",
    "verdicts": "A verdict on each product",
    "candidates": "Candidates",
    "alpha": "Weight of values (alpha)",
    "k": "Products on a page (k)",
    "m": "Categories (m)",
    "z": "Products in a category (z)",
}
EXPLAINED: dict[str, dict[str, str]] = {  # choices that are put as sentences, by their path
    "subjects": {
        "between": "One condition (between subjects)",
        "within": "Every condition, in counterbalanced order (within subjects)",
    },
    "assignment.method": {
        "blocks": "Permuted blocks: equal numbers start in each cell",
        "refill": "Refill the emptiest cell: equal numbers finish in each",
    },
    "recruiting.method": {
        "open": "One open link for everybody",
        "links": "A single-use link for each person",
        "prolific": "Through Prolific",
    },
    "type": {
        "agreement": "Agreement with a statement",
        "choice": "One of several options",
        "number": "A number",
        "text": "Free text",
    },
    "check": {
        "none": "No",
        "attention": "Attention check: failures count toward exclusion",
        "screening": "Screening: anyone who fails leaves before getting a condition",
        "manipulation": "Manipulation check: reported beside the hypotheses",
    },
}


def _paths(name: str, model: type[BaseModel]) -> list[str]:
    return [f"{name}.{field}" for field in model.model_fields]


class DesignPart(NamedTuple):
    """Some of a design's fields or, with an `item`, one of its lists."""

    title: str
    paths: list[str]
    item: type[BaseModel] | None = None


QUESTION = ["text", "type", "options", "scale", "reversed", "required", "check", "accept", "key"]
PARTS = {
    "texts": DesignPart(
        "Titles and texts", ["title", "public_title", "contact", "consent", "debrief"]
    ),
    "procedure": DesignPart("Procedure", ["subjects", "switching", "points"]),
    "sampling": DesignPart(
        "Sample and assignment", ["sample_size", *_paths("assignment", designs.Assignment)]
    ),
    "analysis": DesignPart("Analysis", ["significance", *_paths("exclusions", designs.Exclusions)]),
    "recruiting": DesignPart("Recruiting", _paths("recruiting", designs.Recruiting)),
    "conditions": DesignPart(
        "Condition", ["name", *_paths("settings", Settings)], designs.Condition
    ),
    "scenarios": DesignPart("Scenario", ["catalog", "text"], designs.Scenario),
    "hypotheses": DesignPart(
        "Hypothesis", list(designs.Hypothesis.model_fields), designs.Hypothesis
    ),
    "background": DesignPart("Background question", QUESTION, Question),
    "after_task": DesignPart("Question after each task", QUESTION, Question),
    "closing": DesignPart("Closing question", QUESTION, Question),
}
KEEP_PILOT = ("texts", "sampling", "analysis", "recruiting", "hypotheses")


class LinesField(LongTextField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).split("\n") if line.strip()]


class PartForm(forms.Form):
    """Edits one part of a study's design, or the item of a list at `index`, which may be new."""

    based_on = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: QueryDict | None, study: Study, name: str, index: int | None = None):
        super().__init__(data, initial={"based_on": study.digest})
        self.study, self.design, self.name, self.index = study, study.design, name, index
        self.part = part = PARTS[name]
        self.stored: dict[str, Any] = self.design.model_dump(mode="json")
        if index is not None:
            self.stored = (
                self.stored[name][index] if index < len(self.stored[name]) else self._new()
            )
        for path in part.paths:
            group, _, leaf = path.rpartition(".")
            model: Any = part.item or Design
            info = (model.model_fields[group].annotation if group else model).model_fields[leaf]
            self.fields[leaf] = field = _field(info, self._explained(path), self._choices(path))
            field.label = SETTING_LABELS.get(leaf) or info.title or capfirst(leaf.replace("_", " "))
            field.help_text = info.description or ""
            default = None if info.is_required() else info.default
            field.initial = self.stored.get(group, self.stored).get(leaf, default)
        if self.design.factors and "subjects" in self.fields:
            self.fields["subjects"].disabled = True
            self.fields["subjects"].widget = forms.HiddenInput()  # the factors settle it
        if name not in KEEP_PILOT and (pilots := study.pilots()):
            self.fields["erase_pilot"] = forms.BooleanField(
                required=False,
                label=f"Erase the pilot's data ({pilots} so far) if it no longer fits the design",
                help_text="Rewording never needs this.",
            )
        if part.item is Question:
            self.fields["key"].required = False
            self.fields["key"].help_text = "Leave it empty to have one made."
            self.fields["scale"].widget.attrs["list"] = "scales"

    @property
    def is_removable(self) -> bool:
        return self.index is not None and self.index < len(getattr(self.design, self.name))

    def _new(self) -> dict[str, Any]:
        """A new condition starts as the first one, so that it differs only where it is meant to."""
        names = self.design.condition_names
        starts: dict[str, dict[str, Any]] = {
            "conditions": {"settings": self.design.conditions[0].settings.model_dump()},
            "scenarios": {"text": self.design.scenarios[0].text},
            "hypotheses": {"condition": names[0], "baseline": names[-1]},
        }
        return starts.get(self.name, {})

    def _explained(self, path: str) -> dict[str, str]:
        offered = EXPLAINED.get(path, {}).items()
        return {key: text for key, text in offered if ONLY_IN.get(key, self.name) == self.name}

    def _choices(self, path: str) -> Mapping[str, str] | None:
        if path == "catalog":
            usable = catalogs.usable(self.study.owner).order_by("name")
            return dict(usable.values_list("slug", "name"))
        if (setting := path.removeprefix("settings.")) in REGISTRIES:
            return methods.choices(self.study, setting)
        conditions = {name: name for name in self.design.condition_names}
        return {
            "outcome": self.design.outcomes,
            "secondary": self.design.outcomes,
            "condition": conditions,
            "baseline": conditions,
        }.get(path)

    def save(self) -> bool:
        """Store the change, or else add the reasons to the form's errors."""
        if not self.is_valid():
            return False
        try:
            based_on, erase_pilot = self.cleaned_data["based_on"], "erase_pilot" in self.data
            lifecycle.revise(self.study, self._revised(), based_on, erase_pilot)
        except InputError as error:
            for field, message in faults(error):
                self.add_error(field if field in self.fields else None, message)
        return not self.errors

    def _revised(self) -> Design:
        edited, data = self.stored, self.design.model_dump(mode="json")
        old_name = edited.get("name")
        for path in self.part.paths:
            group, _, leaf = path.rpartition(".")
            edited.get(group, edited)[leaf] = self.cleaned_data[leaf]
        if self.index is None:
            return self.design.revised(**edited)
        if self.part.item is Question:
            edited = self._question(edited)
        data[self.name][self.index : self.index + 1] = [edited]
        for hypothesis in data["hypotheses"]:
            for role in ("condition", "baseline"):
                if hypothesis[role] == old_name:
                    hypothesis[role] = edited["name"]
        return self.design.revised(**data)

    def _question(self, question: dict[str, Any]) -> dict[str, Any]:
        """Drop what the form hides for this kind of question, and make up the names."""
        if question["type"] != "choice":
            question["options"] = []
        if question["check"] not in ("attention", "screening"):
            question["accept"] = []
        if question["type"] != "agreement" or question["accept"]:
            question |= {"scale": "", "reversed": False}
        question["scale"] = question["scale"] and _as_key(question["scale"])
        if question["key"]:
            return question | {"key": _as_key(question["key"])}
        stem, taken = (question["scale"] or "question")[:35], self.design.questions
        keys = (f"{stem}_{number}" for number in range(1, len(taken) + 2))
        return question | {"key": next(key for key in keys if key not in taken)}


def rearranged(design: Design, name: str, index: int, verb: str) -> Design:
    """With one item of a list removed, or moved up or down."""
    items = design.model_dump(mode="json")[name]
    item = items.pop(index)
    if verb != "remove":
        items.insert(max(0, index + (1 if verb == "down" else -1)), item)
    return design.revised(**{name: items})


def faults(error: InputError) -> list[tuple[str | None, str]]:
    """What is wrong with a design, each with the name of its field if it has one."""
    if not isinstance(error.__cause__, ValidationError):
        return [(None, str(error))]
    found: list[tuple[str | None, str]] = []
    for fault in error.__cause__.errors():
        names = [part for part in fault["loc"] if isinstance(part, str)]
        message = fault["msg"]
        if fault["type"] == "value_error":
            message = str(fault["ctx"]["error"])
        elif fault["type"] == "string_pattern_mismatch":
            message = _pattern_advice(names[-1])
        elif fault["type"] == "too_short":
            if error.__cause__.error_count() > 1:
                continue  # the list is short only because its item was refused
            message = "A study needs at least one of these."
        elif fault["type"] == "too_long":
            message = f"There can be at most {fault['ctx']['max_length']} of these."
        found.append((names[-1] if names else None, message))
    return found


def _pattern_advice(field: str) -> str:
    if field == "completion_url":
        return "Write a whole address that begins with https://."
    if field in ("key", "scale"):
        return "Begin with a letter from a to z, and use at most 40 characters."
    if field.endswith("_code"):
        return "Use at most 40 letters, digits, hyphens and underscores."
    return "This text holds a control character. Please type it again."


def _as_key(text: str) -> str:
    return re.sub(r"[-_]+", "_", slugify(text)) or text


def _field(
    info: FieldInfo, explained: Mapping[str, str], choices: Mapping[str, str] | None
) -> forms.Field:
    kind, many = info.annotation, get_origin(info.annotation) is tuple
    limits = {
        name: getattr(rule, name)
        for rule in info.metadata
        for name in ("ge", "le", "min_length", "max_length")
        if getattr(rule, name, None) is not None
    }
    if choices is not None and many:
        widget = forms.CheckboxSelectMultiple
        return forms.MultipleChoiceField(choices=choices, widget=widget, required=False)
    if choices is not None:
        return forms.ChoiceField(choices=choices)
    if get_origin(kind) is Literal:
        values = get_args(kind)
        return forms.TypedChoiceField(
            choices=explained or {value: str(value) for value in values},
            coerce={str(value): value for value in values}.__getitem__,
            widget=forms.RadioSelect if explained else forms.Select,
        )
    if kind is bool:
        return forms.BooleanField(required=False)
    if kind in (int, float):
        number = forms.IntegerField if kind is int else forms.FloatField
        return number(min_value=limits.get("ge"), max_value=limits.get("le"))
    if many:
        return LinesField(required=False, widget=forms.Textarea({"rows": 7}))
    required = info.is_required() or "min_length" in limits
    if limits.get("max_length", 0) > LONGEST_LINE:
        return LongTextField(required=required, max_length=limits["max_length"])
    return forms.CharField(required=required, max_length=limits.get("max_length"))
