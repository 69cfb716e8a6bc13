"""The design: read as a whole, edited in parts, and previewed."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from critiquing.types import InputError
from recsite.accounts.access import ConsoleRequest
from recsite.studies import amendments, coauthors, lifecycle
from recsite.studies.console.common import study_page, study_view
from recsite.studies.design import catalogs, editing
from recsite.studies.design.forms.parts import PartForm
from recsite.studies.design.schema import QUESTIONNAIRES, scale_label
from recsite.studies.models import Study
from recsite.studies.participants import participation

ORDERED = ("hypotheses", *QUESTIONNAIRES)


@require_safe
@study_view
def design(request: ConsoleRequest, study: Study) -> HttpResponse:
    design = study.design
    differences = design.differences()
    settings = [
        (label, [getattr(each.settings, name) for each in design.conditions], name in differences)
        for name, label in editing.SETTING_LABELS.items()
    ]
    instructions = [each.instructions for each in design.conditions]
    if any(instructions):
        settings.append(("Instructions", instructions, len(set(instructions)) > 1))
    editable = tuple(editing.PARTS) if study.is_draft else amendments.amendable(study)
    context = {
        "editable": () if coauthors.role_of(request.user, study) == "reader" else editable,
        "settings": sorted(settings, key=lambda row: not row[2]),
        "differences": [label for label, _, differs in settings if differs],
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
    return study_page(request, "design", study, **context)


@require_http_methods(["GET", "POST"])
@study_view
def edit(
    request: ConsoleRequest, study: Study, part: str, index: int | None = None
) -> HttpResponse:
    """A list's address with no index adds an item, whatever has been added meanwhile."""
    if part not in editing.PARTS or (index is not None and not editing.PARTS[part].item):
        raise Http404
    is_new = editing.PARTS[part].item and index is None
    if request.method == "GET" and (is_new or part not in amendments.amendable(study)):
        lifecycle.require_draft(study)
    back = reverse("studies:design", args=[study.slug], fragment=part)
    if (verb := request.POST.get("verb")) in ("up", "down") and part in ORDERED:
        if index is None or index >= len(getattr(study.design, part)):
            raise InputError("The design has changed since you opened this page.")
        rearranged = editing.rearranged(study.design, part, index, verb)
        lifecycle.revise(study, rearranged, request.POST.get("based_on", ""))
        return redirect(back)
    form = PartForm(request.POST or None, study, part, index)
    if form.save(request.user):
        messages.success(
            request, "Saved." if study.is_draft else "Saved. Newcomers get this version."
        )
        return redirect(back)
    scales = list(map(scale_label, study.design.scales(part))) if "scale" in form.fields else []
    return study_page(request, "edit", study, form=form, back=back, scales=scales)


@require_POST
@study_view
def preview(request: ConsoleRequest, study: Study, condition: int) -> HttpResponse:
    if condition >= len(study.design.conditions):
        raise Http404
    catalogs.require(study)
    return redirect(participation.preview(study, condition))
