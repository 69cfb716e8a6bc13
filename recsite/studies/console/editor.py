"""The design: read as a whole, edited in parts, previewed and sized."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from critiquing.types import InputError
from recsite.accounts.access import ConsoleRequest
from recsite.studies import lifecycle
from recsite.studies.console.studies import study_view
from recsite.studies.design import catalogs, editing
from recsite.studies.design.schema import scale_label
from recsite.studies.models import Study
from recsite.studies.participants import participation

SMALLEST_GAP = 1  # percentage points


class AssumptionsForm(forms.Form):
    effect = forms.FloatField(
        label="Smallest effect worth finding (Cohen's d)",
        help_text="By convention 0.2 is small, 0.5 medium and 0.8 large. Within subjects it is dz.",
        initial=0.5,
        min_value=0.05,
        max_value=3,
    )
    higher = forms.FloatField(
        label="Switching rate in one condition (%)", initial=45, min_value=1, max_value=99
    )
    lower = forms.FloatField(label="and in the other (%)", initial=20, min_value=1, max_value=99)
    power = forms.FloatField(label="Power (%)", initial=80, min_value=50, max_value=99.9)
    excluded = forms.FloatField(
        label="Finishers you expect to exclude (%)", initial=10, min_value=0, max_value=90
    )

    def clean(self) -> None:
        given = self.cleaned_data
        if not self.errors and abs(given["higher"] - given["lower"]) < SMALLEST_GAP:
            self.add_error("lower", "The two rates must be at least one point apart.")


@require_safe
@study_view
def design(request: ConsoleRequest, study: Study) -> HttpResponse:
    design = study.design
    differences = design.differences()
    settings = [
        (label, [getattr(each.settings, name) for each in design.conditions], name in differences)
        for name, label in editing.SETTING_LABELS.items()
    ]
    context = {
        "study": study,
        "design": design,
        "settings": sorted(settings, key=lambda row: not row[2]),
        "differences": [editing.SETTING_LABELS[name] for name in differences],
        "cells": [design.cell_name(cell) for cell in range(len(design.cells))],
        "hypotheses": [(each, design.outcomes[each.outcome]) for each in design.hypotheses],
        "questionnaires": [
            ("background", "Background questions", design.background),
            ("after_task", "Questions after each task", design.after_task),
            ("closing", "Closing questions", design.closing),
        ],
        "subjects": editing.EXPLAINED["subjects"][design.subjects],
        "assignment": editing.EXPLAINED["assignment.method"][design.assignment.method],
        "recruiting": editing.EXPLAINED["recruiting.method"][design.recruiting.method],
    }
    return render(request, "studies/console/design.html", context)


@require_http_methods(["GET", "POST"])
@study_view
def edit(
    request: ConsoleRequest, study: Study, part: str, index: int | None = None
) -> HttpResponse:
    if part not in editing.PARTS or (index is None) != (editing.PARTS[part].item is None):
        raise Http404
    lifecycle.require_draft(study)
    back = reverse("studies:design", args=[study.slug], fragment=part)
    if (verb := request.POST.get("verb")) and index is not None:
        if verb not in ("up", "down", "remove") or index >= len(getattr(study.design, part)):
            raise InputError("The design has changed since you opened this page.")
        rearranged = editing.rearranged(study.design, part, index, verb)
        based_on, erase_pilot = request.POST.get("based_on", ""), "erase_pilot" in request.POST
        lifecycle.revise(study, rearranged, based_on, erase_pilot)
        return redirect(back)
    form = editing.PartForm(request.POST or None, study, part, index)
    if form.save():
        messages.success(request, "Saved.")
        return redirect(back)
    context: dict[str, Any] = {"study": study, "design": study.design, "form": form, "back": back}
    if "scale" in form.fields:
        context["scales"] = list(map(scale_label, study.design.scales(part)))
    return render(request, "studies/console/edit.html", context)


@require_POST
@study_view
def preview(request: ConsoleRequest, study: Study, condition: int) -> HttpResponse:
    if condition >= len(study.design.conditions):
        raise Http404
    catalogs.require(study)
    return redirect(participation.preview(study, condition))


@require_safe
@study_view
def sample_size(request: ConsoleRequest, study: Study) -> HttpResponse:
    from recsite.studies.analysis import power

    usual = {name: field.initial for name, field in AssumptionsForm.base_fields.items()}
    form, needs = AssumptionsForm(usual | request.GET.dict()), []
    if form.is_valid():
        given = form.cleaned_data
        rates = given["higher"] / 100, given["lower"] / 100
        assumed = power.Assumptions(
            given["effect"], rates, given["power"] / 100, given["excluded"] / 100
        )
        needs = power.needs(study.design, assumed)
    context = {"study": study, "design": study.design, "form": form, "needs": needs}
    context["needed"] = max((need.total for need in needs), default=0)
    return render(request, "studies/console/sample_size.html", context)
