"""The form for one part of a design. It changes what its user changed, and nothing else."""

import json
import re
from collections.abc import Mapping
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import Truncator, capfirst, slugify

from critiquing.types import InputError
from explain.settings import REGISTRIES
from recsite.accounts.models import User
from recsite.studies import amendments, lifecycle
from recsite.studies.design import catalogs, editing, methods
from recsite.studies.design.questions import ONLY_FOR, PICKED, Question
from recsite.studies.design.rewording import AMENDABLE, reworded
from recsite.studies.design.schema import ONLY_IN, QUESTIONNAIRES, Design
from recsite.studies.models import Study

Values = dict[str, Any]


class Opened(forms.JSONField):
    """What the form held when it was opened, and how long its list was."""

    widget = forms.HiddenInput

    def validate(self, value: Any) -> None:
        if not (isinstance(value, dict) and isinstance(value.get("values"), dict)):
            raise forms.ValidationError("Please open this page anew.")


class PartForm(forms.Form):
    """Edits some of a design's fields, or an item of a list: that at `index`, or a new one."""

    opened = Opened()
    overrules = forms.CharField(required=False, widget=forms.HiddenInput)  # a design's digest

    def __init__(self, data: QueryDict | None, study: Study, name: str, index: int | None = None):
        super().__init__(data.copy() if data else None)
        self.study, self.design, self.name = study, study.design, name
        self.part = part = editing.PARTS[name]
        self.dump: Values = self.design.model_dump(mode="json")
        self.items: list[Values] = self.dump[name] if part.item else [self.dump]
        self.index = 0 if not part.item else index if index in range(len(self.items)) else None
        stored = self._new() if self.index is None else self.items[self.index]
        shown = self._values(stored)
        # A form that was opened before the launch keeps its fields, so that no text is lost.
        as_draft = study.is_draft or "as_draft" in self.data
        for path in part.paths:
            leaf = path.rpartition(".")[2]
            if as_draft or leaf in AMENDABLE.get(name, ()):
                self.fields[leaf] = self._field(path, shown)
        values = {} if self.index is None else shown
        self.initial["opened"] = {"values": values, "count": len(self.items)}
        if as_draft:
            self.fields["as_draft"] = forms.CharField(widget=forms.HiddenInput, initial="yes")
        if not study.is_draft:
            self.fields["reason"] = forms.CharField(
                max_length=300,
                label="Reason for the amendment",
                help_text="It goes into the journal, with the design's new SHA-256.",
            )
        if self.design.factors and "subjects" in self.fields:
            self.fields["subjects"].disabled = True
            self.fields["subjects"].widget = forms.HiddenInput()  # the factors settle it
        if "key" in self.fields:
            self.fields["key"].required = self.fields["only_if"].required = False
            self.fields["key"].help_text = "Leave it empty to have one made."
            self.fields["scale"].widget.attrs["list"] = "scales"
        elif part.item is Question:
            for leaf in ("options", "ends"):
                if not (self.data.get(leaf) if self.is_bound else shown.get(leaf)):
                    del self.fields[leaf]
        if "erase_pilot" in self.data:
            self._offer_to_erase_pilot()

    @property
    def is_removable(self) -> bool:
        return bool(self.part.item) and self.index is not None and self.study.is_draft

    def clean(self) -> None:
        """Here and not in the schema, so that a stored design with such a slip still opens."""
        for leaf, value in list(self.cleaned_data.items()):
            if fault := editing.placeholder_fault(leaf, value, self.fields[leaf].initial):
                self.add_error(leaf, fault)

    def save(self, user: User | None) -> bool:
        """Store the change, or else add the reasons to the form's errors."""
        if not self.is_bound:
            return False
        removing = self.data.get("verb") == "remove"
        if not self.is_valid() and not (removing and "opened" in self.cleaned_data):
            return False
        try:
            design = self._without_it() if removing else self._revised()
            if self.study.is_draft:
                lifecycle.revise(self.study, design, self.study.digest, "erase_pilot" in self.data)
            else:
                amendments.amend(self.study, user, design, self.cleaned_data.get("reason", ""))
        except InputError as error:
            if isinstance(error, lifecycle.PilotAtRisk):
                self._offer_to_erase_pilot()
            for field, message in editing.faults(error):
                self.add_error(field if field in self.fields else None, message)
            return False
        return True

    def _offer_to_erase_pilot(self) -> None:
        label = f"Erase the pilot's data ({self.study.pilots()} so far)"
        self.fields["erase_pilot"] = forms.BooleanField(required=False, label=label)
        self.order_fields(["erase_pilot"])

    def _field(self, path: str, shown: Values) -> forms.Field:
        group, _, leaf = path.rpartition(".")
        model: Any = self.part.item or Design
        info = (model.model_fields[group].annotation if group else model).model_fields[leaf]
        offered = editing.EXPLAINED.get(path, {}).items()
        explained = {key: text for key, text in offered if ONLY_IN.get(key, self.name) == self.name}
        field = editing.field_for(info, explained, self._choices(path))
        label = editing.SETTING_LABELS.get(leaf) or info.title
        field.label = label or capfirst(leaf.replace("_", " "))
        field.help_text = info.description or ""
        field.initial = shown.get(leaf, None if info.is_required() else info.default)
        return field

    def _choices(self, path: str) -> Mapping[str, str] | None:
        if path == "catalog":
            usable = catalogs.usable(self.study.owner).order_by("name")
            return dict(usable.values_list("slug", "name"))
        if (setting := path.removeprefix("settings.")) in REGISTRIES:
            return methods.choices(self.study, setting)
        if path == "only_if":
            background = () if self.name == "background" else self.design.background
            earlier = (*background, *getattr(self.design, self.name)[: self.index])
            return {"": "Always ask it"} | {q.key: q.text for q in earlier if q.type in PICKED}
        conditions = {name: name for name in self.design.condition_names}
        return {
            "outcome": self.design.outcomes,
            "secondary": self.design.outcomes,
            "condition": conditions,
            "baseline": conditions,
        }.get(path)

    def _new(self) -> Values:
        """A new condition starts as the first one, so that it differs only where it is meant to."""
        names, first = self.design.condition_names, self.dump["conditions"][0]
        starts: dict[str, Values] = {
            "conditions": {
                "settings": dict(first["settings"]),
                "instructions": first["instructions"],
            },
            "scenarios": {"text": self.design.scenarios[0].text},
            "practice": {"text": "Try out the site, then choose any {product}."},
            "hypotheses": {"condition": names[0], "baseline": names[-1]},
        }
        return starts.get(self.name, {})

    def _values(self, item: Values) -> Values:
        """Those of its fields that this form is about."""
        places = (path.rpartition(".") for path in self.part.paths)
        held = ((item.get(group, item), leaf) for group, _, leaf in places)
        return {leaf: holder[leaf] for holder, leaf in held if leaf in holder}

    def _find(self, was: Values) -> int | None:
        """Where the item that was opened now is. Others may have been added, moved or removed."""
        if not self.part.item:
            return 0
        places = sorted(range(len(self.items)), key=lambda place: place != self.index)
        name = next((leaf for leaf in ("key", "name") if leaf in was), None)
        for place in places:
            values = self._values(self.items[place])
            if values[name] == was[name] if name in values else values == was:
                return place
        return None

    def _without_it(self) -> Design:
        lifecycle.require_draft(self.study)
        if (
            not self.part.item
            or (place := self._find(self.cleaned_data["opened"]["values"])) is None
        ):
            raise InputError("It has been changed or removed since you opened this page.")
        return editing.rearranged(self.design, self.name, place, "remove")

    def _revised(self) -> Design:
        opened = self.cleaned_data["opened"]
        was, given = opened["values"], self.cleaned_data
        leaves = (path.rpartition(".")[2] for path in self.part.paths)
        mine = {leaf: given[leaf] for leaf in leaves if leaf in given}
        changed = {leaf: value for leaf, value in mine.items() if was.get(leaf) != value}
        place = self._find(was) if was else None
        found = place is not None
        if was and not found and opened.get("count") == len(self.items):
            place = self.index  # it may be the same one, changed beyond recognition
        if was and place is None:
            self._warn("It has been removed since you opened this page. Save again to put it back.")
        elif place is not None:
            now = self._values(self.items[place])
            theirs = [leaf for leaf in mine if now[leaf] not in (was.get(leaf), mine[leaf])]
            if clashes := [leaf for leaf in theirs if leaf in changed or not found]:
                self._warn(self._clash(clashes, now))
        old = self._new() if place is None else self.items[place]
        item = json.loads(json.dumps(old))
        edits = changed if found else mine
        for group, _, leaf in (path.rpartition(".") for path in self.part.paths):
            if leaf in edits:
                item.get(group, item)[leaf] = edits[leaf]
        if not self.part.item:
            return self.design.revised(**item)
        if self.part.item is Question:
            item = self._question(item, old)
        self.items[slice(len(self.items), None) if place is None else slice(place, place + 1)] = [
            item
        ]
        if place is not None:
            self._carry_references(old, item)
        return self.design.revised(**self.dump)

    def _clash(self, leaves: list[str], now: Values) -> str:
        said = (f"{self.fields[leaf].label} is now “{_brief(now[leaf])}”." for leaf in leaves)
        return (
            f"This was changed after you opened the page. {' '.join(said)} "
            "Your version is kept below: save again to put it in its place."
        )

    def _warn(self, message: str) -> None:
        """Refuse once for each state of the design."""
        if self.cleaned_data["overrules"] != self.study.digest:
            self.data["overrules"] = self.study.digest  # type: ignore[index]
            raise InputError(message)

    def _question(self, question: Values, old: Values) -> Values:
        """Drop what the form hides for this kind of question, and make up the names."""
        hidden = [name for name, types in ONLY_FOR.items() if question.get("type") not in types]
        if question.get("check") in ("attention", "screening"):
            hidden += ["scale", "reversed"]
        else:
            hidden.append("accept")
        if not question.get("only_if"):
            hidden.append("only_if_answers")
        question |= {name: Question.model_fields[name].default for name in hidden}
        question["scale"] = question.get("scale") and _as_key(question["scale"])
        if key := question.get("key") or old.get("key"):
            return question | {"key": key if key == old.get("key") else _as_key(key)}
        stem, taken = (question["scale"] or "question")[:35], self.design.questions
        keys = (f"{stem}_{number}" for number in range(1, len(taken) + 2))
        return question | {"key": next(key for key in keys if key not in taken)}

    def _carry_references(self, old: Values, new: Values) -> None:
        """Whatever names a condition, a question or an answer follows its new name."""
        if self.name == "conditions":
            for hypothesis in self.dump["hypotheses"]:
                for role in ("condition", "baseline"):
                    if hypothesis[role] == old["name"]:
                        hypothesis[role] = new["name"]
        if self.part.item is not Question:
            return
        words: dict[str, str] = {}
        for name in ("ends", "options"):
            words |= reworded(tuple(old[name]), tuple(new[name])) or {}
        new["accept"] = [words.get(each, each) for each in new["accept"]]
        for later in (each for name in QUESTIONNAIRES for each in self.dump[name]):
            if later["only_if"] == old["key"]:
                later["only_if"] = new["key"]
                later["only_if_answers"] = [words.get(a, a) for a in later["only_if_answers"]]


def _brief(value: Any) -> str:
    return Truncator(", ".join(map(str, value)) if isinstance(value, list) else value).chars(300)


def _as_key(text: str) -> str:
    return re.sub(r"[-_]+", "_", slugify(text)) or text
