"""What a study compares: its factors, a researcher's own methods, and whether the pages differ."""

import tempfile
from pathlib import Path
from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from critiquing.types import InputError
from explain.settings import REGISTRIES
from explain.simulation.overlap import MOVES, SHOPPERS
from recsite.accounts.access import ConsoleRequest
from recsite.catalog.models import Catalog
from recsite.catalog.storage import snapshots
from recsite.catalog.storage.methods import add_scores
from recsite.studies import computing, lifecycle
from recsite.studies.console.common import study_page, study_view
from recsite.studies.design import editing, methods
from recsite.studies.design.forms.factors import FactorForm
from recsite.studies.models import Comparison, Study


class ScoresForm(forms.Form):
    catalog = forms.ChoiceField()
    name = forms.CharField(max_length=40, help_text="Letters, digits, hyphens and underscores.")
    file = forms.FileField(help_text="CSV, Excel or JSON, with the columns product and score.")

    def __init__(self, request: ConsoleRequest, study: Study):
        super().__init__(request.POST or None, request.FILES or None)
        own = Catalog.objects.filter(request.user.owns(), published__isnull=False)
        self.catalogs = dict(own.filter(slug__in=study.design.catalogs).values_list("slug", "name"))
        self.fields["catalog"] = forms.ChoiceField(choices=self.catalogs)

    def save(self) -> str:
        """What was stored, or nothing if the form now has errors."""
        if not self.is_valid():
            return ""
        given = self.cleaned_data
        upload: UploadedFile = given["file"]
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder, upload.name or "scores")).open("wb") as file:
                file.writelines(upload.chunks())
            try:
                return add_scores(snapshots.published(given["catalog"]), given["name"], path)
            except InputError as error:
                self.add_error(None, str(error))
                return ""


@require_http_methods(["GET", "POST"])
@study_view
def factors(request: ConsoleRequest, study: Study) -> HttpResponse:
    lifecycle.require_draft(study)
    form = FactorForm(request.POST or None, study)
    back = reverse("studies:design", args=[study.slug], fragment="conditions")
    if form.save():
        messages.success(request, "Saved. Check that each hypothesis names the right conditions.")
        return redirect(back)
    return study_page(request, "factors", study, form=form, back=back)


@require_http_methods(["GET", "POST"])
@study_view
def own_methods(request: ConsoleRequest, study: Study) -> HttpResponse:
    form = ScoresForm(request, study)
    if study.is_draft and (said := form.save()):
        messages.success(request, said)
        return redirect(request.path)
    offered = [
        (editing.SETTING_LABELS[setting], name, registry.plugin(name))
        for setting, registry in REGISTRIES.items()
        for name in methods.offered(study, setting)
        if name not in registry
    ]
    context = {"form": form, "offered": offered, "broken": methods.broken_plugins()}
    return study_page(request, "own_methods", study, **context)


@require_http_methods(["GET", "HEAD", "POST"])
@study_view
def overlap(request: ConsoleRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        Comparison.objects.filter(study=study).steer(request.POST.get("do", ""))
        return redirect(request.path)
    context: dict[str, Any] = {"shoppers": SHOPPERS, "moves": MOVES}
    try:
        context["comparison"] = comparison = computing.comparison_of(study)
        context["pairs"] = pairs = computing.compared(comparison) if comparison.finished else []
        context["alike"] = [each for each in pairs if each.nearly_the_same]
        context["several_catalogs"] = len({each.catalog for each in pairs}) > 1
    except InputError as error:
        context["trouble"] = str(error)
    return study_page(request, "overlap", study, **context)
