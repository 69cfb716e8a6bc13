"""The page that works out how many participants a study needs."""

from django import forms
from django.http import HttpResponse
from django.views.decorators.http import require_safe

from recsite.accounts.access import ConsoleRequest
from recsite.studies.console.common import study_page, study_view
from recsite.studies.models import Study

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
def sample_size(request: ConsoleRequest, study: Study) -> HttpResponse:
    from recsite.studies.analysis import power

    usual = {name: field.initial for name, field in AssumptionsForm.base_fields.items()}
    form, needs = AssumptionsForm(usual | request.GET.dict()), []
    if form.is_valid():
        effect = form.cleaned_data.pop("effect")
        shares = {name: percent / 100 for name, percent in form.cleaned_data.items()}
        needs = power.sample_sizes(study.design, effect, **shares)
    needed = max((need.total for need in needs), default=0)
    return study_page(request, "sample_size", study, form=form, needs=needs, needed=needed)
