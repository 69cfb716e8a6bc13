"""A study while it runs: the funnel, and each participant."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from recsite.accounts.access import ConsoleRequest
from recsite.shop.formatting import formatter_of
from recsite.studies import lifecycle
from recsite.studies.analysis.funnel import Funnel
from recsite.studies.analysis.participant_data import ParticipantData, TaskData, data_of
from recsite.studies.console.common import chosen_cohort, study_page, study_view
from recsite.studies.design.schema import Design
from recsite.studies.models import Study
from recsite.studies.participants import assignment, participation
from recsite.studies.participants.questionnaires import worded

PEOPLE_PER_PAGE = 50


class ExclusionForm(forms.Form):
    exclude = forms.NullBooleanField(widget=forms.HiddenInput)  # empty: the rules decide
    reason = forms.CharField(
        label="Reason to change that",
        max_length=300,
        help_text="It goes into the journal and the export.",
    )


@require_safe
@study_view
def monitor(request: ConsoleRequest, study: Study) -> HttpResponse:
    cohort = chosen_cohort(request, study)
    funnel, counted = Funnel(cohort), assignment.counted(cohort)
    excluded = max(0, funnel.everyone.finished + funnel.everyone.over_quota - counted)
    context = {"cohort": cohort, "funnel": funnel, "counted": counted, "excluded": excluded}
    newest_first = cohort.participants.order_by("-number").values_list("pk", flat=True)
    page = Paginator(newest_first, PEOPLE_PER_PAGE).get_page(request.GET.get("page"))
    people = [_described(data) for data in data_of(cohort, pk__in=list(page))]
    return study_page(request, "monitor", study, page=page, people=people[::-1], **context)


@require_http_methods(["GET", "POST"])
@study_view
def participant(request: ConsoleRequest, study: Study, kind: str, number: int) -> HttpResponse:
    person = get_object_or_404(study.people(kind), number=number)
    (data,) = data_of(person.cohort, pk=person.pk)
    form = ExclusionForm(
        request.POST or None,
        initial={"exclude": not data.excluded if person.verdict is None else None},
    )
    if form.is_valid():
        lifecycle.set_exclusion(person, request.user, **form.cleaned_data)
        return redirect(request.path)
    context = _described(data) | {
        "tasks": list(map(_task, data.tasks)),
        "answers": _answers(study.design, data.answers, "product"),
        "notes": person.notes.select_related("user").order_by("-pk"),
    }
    return study_page(request, "participant", study, form=form, **context)


def _described(data: ParticipantData) -> dict[str, Any]:
    person = data.participant
    stage = participation.stage_of(person)
    return {
        "data": data,
        "participant": person,
        "cell": "" if person.cell is None else data.design.cell_name(person.cell),
        "status": data.status.replace("_", " ").replace("active", "under way"),
        "stage": stage and stage.label,
    }


def _task(data: TaskData) -> dict[str, Any]:
    catalog = formatter_of(data.task.visit.snapshot_id)
    return {
        "data": data,
        "chosen": data.effort.chosen and catalog.name(data.effort.chosen),
        "final": data.task.final and catalog.name(data.task.final),
        "answers": _answers(data.design, data.answers, catalog.domain.noun),
    }


def _answers(design: Design, answers: dict[str, str], noun: str) -> list[tuple[str, str, bool]]:
    """Each question that was put, the answer in words, and whether it failed a check."""
    return [
        (
            worded(each.text, noun),
            each.in_words(text, design.points),
            each.passes(text, design.points) is False,
        )
        for key, each in design.questions.items()
        if (text := answers.get(key)) is not None
    ]
