"""The parts in which a design is edited. Their fields come from the design's own declaration."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args, get_origin

from django import forms
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from critiquing.types import InputError
from explain.settings import Settings
from recsite.studies.design import fieldwork
from recsite.studies.design import schema as designs
from recsite.studies.design.questions import Question
from recsite.studies.design.schema import Design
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
        "differential": "A point between two opposite words (semantic differential)",
        "choice": "One of several options",
        "multiple": "Any of several options (multiple choice)",
        "ranking": "A ranking of options",
        "slider": "A slider",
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
PLACEHOLDERS: dict[str, tuple[str, ...]] = {  # by the field
    **dict.fromkeys(
        ("text", "options", "ends", "instructions", "consent", "debrief"), ("{product}",)
    ),
    "completion_url": ("{code}",),
    "public_title": (),
    "contact": (),
}
BRACED = re.compile(r"\{+[^{}\n]{0,40}\}+|\{\w{1,40}|\w{1,40}\}")

Text = str | Sequence[str] | None


def _paths(name: str, model: type[BaseModel]) -> list[str]:
    return [f"{name}.{field}" for field in model.model_fields]


class DesignPart(NamedTuple):
    """Some of a design's fields or, with an `item`, one of its lists."""

    title: str
    paths: list[str]
    item: type[BaseModel] | None = None


QUESTION = [
    *("text", "type", "options", "ends", "limits", "whole", "scale", "reversed", "required"),
    *("check", "accept", "only_if", "only_if_answers", "key"),
]
PARTS = {
    "texts": DesignPart(
        "Titles and texts", ["title", "public_title", "contact", "consent", "debrief"]
    ),
    "procedure": DesignPart("Procedure", ["subjects", "switching", "points"]),
    "sampling": DesignPart(
        "Sample and assignment", ["sample_size", *_paths("assignment", fieldwork.Assignment)]
    ),
    "analysis": DesignPart(
        "Analysis", ["significance", *_paths("exclusions", fieldwork.Exclusions)]
    ),
    "recruiting": DesignPart("Recruiting", _paths("recruiting", fieldwork.Recruiting)),
    "conditions": DesignPart(
        "Condition", ["name", "instructions", *_paths("settings", Settings)], designs.Condition
    ),
    "scenarios": DesignPart("Scenario", ["catalog", "text"], designs.Scenario),
    "practice": DesignPart("Practice", ["catalog", "text"], designs.Scenario),
    "hypotheses": DesignPart(
        "Hypothesis", list(designs.Hypothesis.model_fields), designs.Hypothesis
    ),
    "background": DesignPart("Background question", QUESTION, Question),
    "after_task": DesignPart("Question after each task", QUESTION, Question),
    "closing": DesignPart("Closing question", QUESTION, Question),
}


class LinesField(LongTextField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).split("\n") if line.strip()]


class NumbersField(LinesField):
    def prepare_value(self, value: Any) -> Any:
        lines = [f"{each:.15g}" for each in value] if isinstance(value, list | tuple) else value
        return super().prepare_value(lines)

    def clean(self, value: Any) -> list[Any]:
        return list(map(forms.FloatField().clean, super().clean(value)))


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


def placeholder_fault(field: str, text: Text, before: Text) -> str:
    """Names the first placeholder that an edit brings in and that nothing would fill in."""
    if field not in PLACEHOLDERS:
        return ""
    allowed = {*PLACEHOLDERS[field], *_braced(before)}
    unknown = next((each for each in _braced(text) if each not in allowed), None)
    if not unknown:
        return ""
    known = " or ".join(PLACEHOLDERS[field])
    advice = f"The only placeholder here is {known}." if known else "Write it out."
    return f"“{unknown}” would not be filled in. {advice}"


def _braced(text: Text) -> list[str]:
    return BRACED.findall(text if isinstance(text, str) else "\n".join(text or ()))


def _pattern_advice(field: str) -> str:
    if field == "completion_url":
        return "Write a whole address that begins with https://."
    if field in ("key", "scale"):
        return "Begin with a letter from a to z, and use at most 40 characters."
    if field.endswith("_code"):
        return "Use at most 40 letters, digits, hyphens and underscores."
    return "This text holds a control character. Please type it again."


def field_for(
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
        lines = NumbersField if get_args(get_args(kind)[0])[0] is float else LinesField
        rows = 5 if "max_length" in limits else 2
        return lines(required=False, widget=forms.Textarea({"rows": rows}))
    required = info.is_required() or "min_length" in limits
    if limits.get("max_length", 0) > LONGEST_LINE:
        return LongTextField(required=required, max_length=limits["max_length"])
    return forms.CharField(required=required, max_length=limits.get("max_length"))
