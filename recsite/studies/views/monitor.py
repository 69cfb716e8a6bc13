"""A study while it runs: the funnel, each participant, and the results."""

from operator import attrgetter
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from recsite.accounts.access import ConsoleRequest
from recsite.shop.display import shelf
from recsite.shop.models import Event, Step
from recsite.shop.replay import render_step
from recsite.studies import lifecycle, participation
from recsite.studies.analysis.funnel import Funnel
from recsite.studies.models import Note, Participant, Study
from recsite.studies.records import Record, Sheet, records
from recsite.studies.views.console import chosen_cohort, study_view

PEOPLE_PER_PAGE = 50
EVENTS_SHOWN = 200


class VerdictForm(forms.Form):
    exclude = forms.BooleanField(required=False, widget=forms.HiddenInput)
    reason = forms.CharField(max_length=300, help_text="It goes into the journal and the export.")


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
            "chosen": task.effort.chosen and shelf(task.snapshot).name(task.effort.chosen),
            "final": task.final and shelf(task.snapshot).name(task.final),
            "answers": _answers(record, task.sheet),
        }
        for task in record.tasks
    ]
    context = _described(record) | {
        "study": study,
        "design": study.design,
        "form": form,
        "tasks": tasks,
        "answers": _answers(record, record.sheet),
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
    page = Paginator(visit.steps.order_by("number"), 1).get_page(request.GET.get("page"))
    context = {"study": study, "design": study.design, "participant": participant, "page": page}
    for step in page:
        catalog, events = shelf(visit.snapshot_id), _events_after(step)
        for event in events:
            event.product = event.product and catalog.name(event.product)
        product = step.action.get("product")
        context |= {
            "step": step,
            "product": product and catalog.name(product),
            "seconds": (step.created - visit.created).total_seconds(),
            "shown": render_step(step),
            "looks": [event for event in events if event.kind != Event.Kind.SEEN],
            "seen": [event.product for event in events if event.kind == Event.Kind.SEEN],
        }
    return render(request, "studies/console/replay.html", context)


@require_http_methods(["GET", "POST"])
@study_view
def results(request: ConsoleRequest, study: Study) -> HttpResponse:
    from recsite.studies.analysis.results import Results
    from recsite.studies.analysis.statistics import unequal_rates

    cohort = chosen_cohort(request, study)
    context: dict[str, Any] = {"study": study, "design": study.design, "cohort": cohort}
    if cohort.is_real and not lifecycle.may_look(study):
        if request.method == "GET":
            context["finished"] = lifecycle.finished(study)
            return render(request, "studies/console/look.html", context)
        lifecycle.record_look(study, request.user, "Results")
    everyone, funnel = list(records(cohort)), Funnel(cohort)
    applied = request.GET.get("exclusions") != "off"
    shown, other = (Results(study.design, everyone, each) for each in (applied, not applied))
    unfinished = list(map(attrgetter("unfinished"), funnel.conditions))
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


def _answers(record: Record, sheet: Sheet) -> list[tuple[str, str, bool]]:
    """Each question that was put, the answer in words, and whether it failed a check."""
    return [
        (each.text, each.choices(sheet.points).get(text, text), each.passes(text) is False)
        for key, each in record.design.questions.items()
        if (text := sheet.answers.get(key)) is not None
    ]


def _events_after(step: Step) -> list[Event]:
    later = step.visit.events.filter(number__gt=step.number).order_by("number")
    if following := step.visit.steps.filter(number__gt=step.number).order_by("number").first():
        later = later.filter(number__lt=following.number)
    return list(later[:EVENTS_SHOWN])
