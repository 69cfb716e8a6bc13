"""A participant's own link, which always shows the stage that they are at."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from recsite.catalog import evidence
from recsite.catalog.storage.snapshots import CatalogSnapshot
from recsite.shop import access, visits
from recsite.shop.display import formatter_of
from recsite.shop.models import Event, Visit
from recsite.studies.models import Cohort, Participant
from recsite.studies.participants import participation, switching
from recsite.studies.participants.answering import Questionnaire, worded
from recsite.studies.participants.entrance import ending, find_participant, nouns, participant_view
from recsite.studies.participants.stages import Stage, stages_of

LONGEST_SEARCH = 100


@require_http_methods(["GET", "POST"])
@participant_view
def take_part(request: HttpRequest, key: str) -> HttpResponse:
    participant = find_participant(key)
    stage = participation.stage_of(participant)
    _hold(request, participant, stage)
    if request.method == "POST" and request.POST.get("stage") != str(participant.stage):
        return redirect(participant)  # a second click, or a tab that was left behind
    if stage is None:
        return _ended(request, participant)
    view = {"scenario": _scenario, "task": _task, "switching": _switching}.get(
        stage.kind, _questions
    )
    return view(request, participant, stage)


def _hold(request: HttpRequest, participant: Participant, stage: Stage | None) -> None:
    """Remember them in this browser, and keep it out of the public shop until they are done."""
    cohort = participant.cohort
    if cohort.kind == Cohort.Kind.PREVIEW:
        return
    if request.session.get(cohort.key) != participant.key:
        request.session[cohort.key] = participant.key
    if stage:
        access.confine(request, participant.get_absolute_url())
    else:
        access.release(request)


def _questions(request: HttpRequest, participant: Participant, stage: Stage) -> HttpResponse:
    cohort = participant.cohort
    form = Questionnaire(
        request.POST or None,
        stage.questions,
        cohort.study.design.points,
        skippable=cohort.kind == Cohort.Kind.PREVIEW,
    )
    if form.is_valid():
        participation.answer(participant, stage, form.answers())
        return redirect(participant)
    items = list(form.items(nouns(_catalogs(participant, stage))))
    missed = [item for item in items if item.error]
    return _page(request, participant, "questions", stage=stage, items=items, missed=missed)


def _scenario(request: HttpRequest, participant: Participant, stage: Stage) -> HttpResponse:
    design = participant.cohort.study.design
    (snapshot,) = _catalogs(participant, stage).values()
    scenario = design.scenario_of(participant.cell or 0, stage.position)
    text = worded(scenario.text, snapshot.domain.noun)
    if request.method == "GET":
        return _page(request, participant, "scenario", stage=stage, text=text)
    participation.begin_task(participant, stage, snapshot.id, text)
    if task := participant.tasks.select_related("visit").filter(position=stage.position).first():
        access.grant(request, task.visit)
    return redirect(task.visit if task else participant)


def _task(request: HttpRequest, participant: Participant, stage: Stage) -> HttpResponse:
    visit = participation.task_of(participant, stage).visit
    if visit.closed:
        participation.end_task(participant)
        return redirect(participant)
    access.grant(request, visit)
    return _page(request, participant, "scenario", stage=stage, text=visit.task, visit=visit)


def _switching(request: HttpRequest, participant: Participant, stage: Stage) -> HttpResponse:
    task = participation.task_of(participant, stage)
    visit, catalog = task.visit, formatter_of(task.visit.snapshot_id)
    chosen = visit.steps.filter(kind="choose").values_list("action", flat=True)[0]["product"]
    if request.method == "POST":
        keeps = request.POST.get("decision") == "keep"
        if (
            final := chosen
            if keeps
            else _product(catalog.snapshot, request.POST.get("product", ""))
        ):
            participation.keep_or_switch(participant, task, final)
            return redirect(participant)
    elif "reviews" in request.GET:
        return _reviews(request, participant, visit, catalog.snapshot)
    search = "".join(filter(str.isprintable, request.GET.get("search", "")[:LONGEST_SEARCH]))
    order = request.GET.get("order", "")
    listing = switching.listing(visit.snapshot_id, search, order, request.GET.get("page"))
    shown = {"search": search, "order": order if order in listing.orders else ""}
    _log_look(visit, Event.Kind.LIST, page=listing.page.number, **shown)
    (yours,) = catalog.table([chosen]).rows
    return _page(
        request,
        participant,
        "switching",
        listing=listing,
        yours=yours,
        your_row=catalog.products.row(chosen),
        your_values=zip(listing.headers, yours.cells, strict=True),
        noun=catalog.domain.noun,
        fictional=catalog.snapshot.fictional,
        undecided=request.method == "POST",
        **shown,
    )


def _reviews(
    request: HttpRequest, participant: Participant, visit: Visit, snapshot: CatalogSnapshot
) -> HttpResponse:
    if not (product := _product(snapshot, request.GET["reviews"])):
        raise Http404
    page = evidence.reviews(snapshot, product, page=request.GET.get("page"))
    _log_look(visit, Event.Kind.REVIEWS, product, page=page.number)
    last_list = visit.events.filter(kind=Event.Kind.LIST, step=None).order_by("number").last()
    left_at = last_list.detail if last_list else {}
    query = {name: left_at[name] for name in ("search", "order", "page") if left_at.get(name)}
    row = snapshot.products.row(product)
    back = reverse("studies:take_part", args=[participant.key], query=query, fragment=f"row-{row}")
    name = snapshot.info[product].name
    return _page(
        request,
        participant,
        "reviews",
        page=page,
        name=name,
        back=back,
        fictional=snapshot.fictional,
    )


def _log_look(visit: Visit, kind: Event.Kind, product: str = "", **detail: Any) -> None:
    detail["during"] = "switching"
    visits.look(visit, None, Event(kind=kind, product=product, detail=detail))


def _ended(request: HttpRequest, participant: Participant) -> HttpResponse:
    cohort = participant.cohort
    how = "done" if participant.status == Participant.Status.FINISHED else "screened_out"
    debrief = worded(cohort.study.design.debrief, nouns(participation.catalogs_of(cohort.study)))
    context = ending(cohort, how) | {"participant": participant, "how": how, "debrief": debrief}
    return render(request, "studies/path/ended.html", context)


def _catalogs(participant: Participant, stage: Stage) -> dict[str, CatalogSnapshot]:
    """The catalog of the stage's task or, outside any task, all of the study's."""
    study = participant.cohort.study
    catalogs = participation.catalogs_of(study)
    if not stage.position:
        return catalogs
    slug = study.design.scenario_of(participant.cell or 0, stage.position).catalog
    return {slug: catalogs[slug]}


def _product(snapshot: CatalogSnapshot, row: str) -> str:
    ids = snapshot.products.ids
    return ids[int(row)] if row.isdecimal() and len(row) < 10 and int(row) < len(ids) else ""


def _page(
    request: HttpRequest, participant: Participant, template: str, **context: Any
) -> HttpResponse:
    design = participant.cohort.study.design
    context |= {
        "participant": participant,
        "cohort": participant.cohort,
        "design": design,
        "stages": len(stages_of(design)),
    }
    return render(request, f"studies/path/{template}.html", context)
