"""A study while it runs: the funnel, each participant, and the results."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from recsite.accounts.access import ConsoleRequest
from recsite.shop.display import formatter_of
from recsite.studies import journal, lifecycle
from recsite.studies.analysis.funnel import Funnel
from recsite.studies.analysis.records import Record, Sheet, records
from recsite.studies.console import replaying
from recsite.studies.console.studies import chosen_cohort, study_view
from recsite.studies.models import Note, Participant, Study
from recsite.studies.participants import participation
from recsite.studies.participants.answering import worded

PEOPLE_PER_PAGE = 50


class VerdictForm(forms.Form):
    exclude = forms.BooleanField(required=False, widget=forms.HiddenInput)
    reason = forms.CharField(
        label="Reason to change that",
        max_length=300,
        help_text="It goes into the journal and the export.",
    )


@require_safe
@study_view
def monitor(request: ConsoleRequest, study: Study) -> HttpResponse:
    cohort = chosen_cohort(request, study)
    context = {"study": study, "design": study.design, "cohort": cohort, "funnel": Funnel(cohort)}
    if request.headers.get("HX-Target") == "funnel":
        return render(request, "studies/console/monitor.html#funnel", context)
    newest_first = cohort.participants.order_by("-number").values_list("pk", flat=True)
    page = Paginator(newest_first, PEOPLE_PER_PAGE).get_page(request.GET.get("page"))
    shown = list(records(cohort, cohort.participants.filter(pk__in=list(page))))
    context |= {"page": page, "people": [_described(record) for record in reversed(shown)]}
    return render(request, "studies/console/monitor.html", context)


@require_http_methods(["GET", "POST"])
@study_view
def person(request: ConsoleRequest, study: Study, kind: str, number: int) -> HttpResponse:
    participant = _participant(study, kind, number)
    cohort = participant.cohort
    (record,) = records(cohort, cohort.participants.filter(pk=participant.pk))
    form = VerdictForm(request.POST or None, initial={"exclude": not record.excluded})
    if form.is_valid():
        lifecycle.judge(participant, request.user, **form.cleaned_data)
        return redirect(request.path)
    tasks = [
        {
            "task": task,
            "chosen": task.effort.chosen and formatter_of(task.snapshot).name(task.effort.chosen),
            "final": task.final and formatter_of(task.snapshot).name(task.final),
            "answers": _answers(record, task.sheet, formatter_of(task.snapshot).domain.noun),
        }
        for task in record.tasks
    ]
    context = _described(record) | {
        "study": study,
        "design": study.design,
        "form": form,
        "tasks": tasks,
        "answers": _answers(record, record.sheet, "product"),
        "notes": participant.notes.select_related("user").order_by("-pk"),
    }
    return render(request, "studies/console/person.html", context)


@require_safe
@study_view
def replay(
    request: ConsoleRequest, study: Study, kind: str, number: int, position: int
) -> HttpResponse:
    participant = _participant(study, kind, number)
    visit = get_object_or_404(participant.tasks, position=position).visit
    context = {"study": study, "design": study.design, "participant": participant}
    context |= replaying.frame(visit, request.GET.get("page"))
    return render(request, "studies/console/replay.html", context)


@require_http_methods(["GET", "POST"])
@study_view
def results(request: ConsoleRequest, study: Study) -> HttpResponse:
    from recsite.studies.analysis.results import Results
    from recsite.studies.analysis.statistics import unequal_rates

    cohort = chosen_cohort(request, study)
    context: dict[str, Any] = {"study": study, "design": study.design, "cohort": cohort}
    if cohort.is_real and not journal.may_look(study):
        if request.method == "GET":
            return render(request, "studies/console/look.html", context)
        journal.record_look(study, request.user, "Results")
    everyone, funnel = list(records(cohort)), Funnel(cohort)
    applied = request.GET.get("exclusions") != "off"
    shown, other = (Results(study.design, everyone, each) for each in (applied, not applied))
    unfinished = [flow.unfinished for flow in funnel.conditions]
    finished = [flow.people - flow.unfinished for flow in funnel.conditions]
    context |= {
        "results": shown,
        "other": other,
        "findings": list(zip(shown.findings, other.findings, strict=True)),
        "funnel": funnel,
        "attrition_p": unequal_rates(unfinished, finished),
        "looks": study.notes.filter(kind=Note.Kind.LOOKED).count(),
    }
    return render(request, "studies/console/results.html", context)


def _participant(study: Study, kind: str, number: int) -> Participant:
    cohort = get_object_or_404(study.cohorts, kind=kind)
    return get_object_or_404(cohort.participants, number=number)


def _described(record: Record) -> dict[str, Any]:
    participant = record.participant
    stage = participation.stage_of(participant)
    return {
        "record": record,
        "participant": participant,
        "cell": "" if participant.cell is None else record.design.cell_name(participant.cell),
        "status": record.status.replace("_", " ").replace("active", "under way"),
        "stage": stage and stage.label,
    }


def _answers(record: Record, sheet: Sheet, noun: str) -> list[tuple[str, str, bool]]:
    """Each question that was put, the answer in words, and whether it failed a check."""
    points = sheet.points
    return [
        (
            worded(each.text, noun),
            each.choices(points).get(text, text),
            each.passes(text, points) is False,
        )
        for key, each in record.design.questions.items()
        if (text := sheet.answers.get(key)) is not None
    ]
