"""A researcher's studies, and the page from which each is run."""

from pathlib import PurePath
from urllib.parse import urlsplit

from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from critiquing.types import InputError
from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog.models import Catalog
from recsite.studies import amendments, coauthors, lifecycle
from recsite.studies.console.common import acts_once, study_page, study_view, whole_number
from recsite.studies.console.piloting import pilot_context
from recsite.studies.design import catalogs, methods
from recsite.studies.design import schema as designs
from recsite.studies.models import Cohort, Note, Study, sha256
from recsite.studies.participants import assignment
from recsite.studies.participants.recruiting import PROLIFIC_QUERY

NOTES_SHOWN = 30
TICKETS_SHOWN = 10


@require_safe
@console_view
def index(request: ConsoleRequest) -> HttpResponse:
    studies = coauthors.studies_of(request.user).select_related("owner").order_by("-created")
    context = {
        "studies": [(each, assignment.counted(each.cohort(Cohort.Kind.REAL))) for each in studies],
        "ready_made": {
            name: each for name, each in designs.ready_made().items() if name != "blank"
        },
        "has_catalogs": Catalog.objects.filter(request.user.owns()).exists(),
    }
    return render(request, "studies/console/index.html", context)


@require_POST
@console_view
def new(request: ConsoleRequest) -> HttpResponse:
    try:
        response: HttpResponse = _create(request)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("studies:index")
    return response


@acts_once
def _create(request: ConsoleRequest) -> HttpResponse:
    name = request.POST.get("ready_made", "")
    if upload := request.FILES.get("file"):
        design = designs.read(upload.read(designs.MOST_BYTES + 1))
        name = PurePath(upload.name or "").stem
    elif ready_made := designs.ready_made().get(name):
        design = catalogs.adapted(ready_made, request.user)
    else:
        raise InputError("Pick a design file to import.")
    return redirect(lifecycle.create(design, name, request.user))


@require_safe
@study_view
def overview(request: ConsoleRequest, study: Study) -> HttpResponse:
    real, pilot = study.cohort(Cohort.Kind.REAL), study.cohort(Cohort.Kind.PILOT)
    method = study.design.recruiting.method
    link = request.build_absolute_uri(real.get_absolute_url())
    problems = (
        lifecycle.launch_problems(study, catalogs.snapshot_ids(study)) if study.is_draft else {}
    )
    is_running = not (study.is_draft or study.is_closed)
    notes = study.notes.select_related("participant__cohort", "user").order_by("-pk")
    context = {
        "launch_problems": problems,
        "method_faults": methods.faults(study) if is_running else [],
        "plugins_changed": is_running and bool(methods.replaced(study)),
        "counted": (counted := assignment.counted(real)),
        "excluded": real.participants.filter(status="finished").count() - counted,
        "is_full": assignment.is_full(real),
        "replaces_excluded": assignment.replaces_excluded(study.design),
        "digests": {version: sha256(source) for version, source in study.sources.items()},
        "waves": amendments.other_waves(study),
        "coauthors": study.coauthors.select_related("user").order_by("user__username"),
        "link": link + (PROLIFIC_QUERY if method == "prolific" else ""),
        "is_local": urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1"),
        "pilot_link": request.build_absolute_uri(pilot.get_absolute_url()),
        "pilots": study.pilots(),
        "tickets": real.tickets.aggregate(all=Count("pk"), used=Count("pk", Q(used=True))),
        "unused": real.tickets.filter(used=False).order_by("pk")[:TICKETS_SHOWN],
        "recruiter_ids": real.participants.exclude(recruiter={}).count(),
        "notes": notes[:NOTES_SHOWN],
    }
    return study_page(request, "overview", study, **context, **pilot_context(study))


@require_POST
@study_view
def act(request: ConsoleRequest, study: Study, verb: str) -> HttpResponse:
    user, given = request.user, request.POST
    if verb in ("coauthor", "delete") and coauthors.role_of(user, study) != "owner":
        raise InputError("Only the study's owner can do that.")
    if verb in ("closed", "purge", "delete") and not given.get("sure"):
        raise InputError("That cannot be undone. Tick the box beside the button if you mean it.")
    match verb:
        case "launch":
            lifecycle.launch(study, user, given.get("based_on", ""))
        case "paused" | "resumed" | "closed":
            lifecycle.move(study, user, Note.Kind(verb))
        case "tickets":
            lifecycle.issue_tickets(study, whole_number(given.get("number", ""), "links to make"))
        case "purge":
            lifecycle.purge_recruiter_ids(study, user)
            messages.success(request, "The recruiter's ids are erased.")
        case "plugins":
            amendments.accept_changed_plugins(study, user)
        case "wave":
            return redirect(amendments.next_wave(study, user))
        case "coauthor":
            coauthors.set_role(study, user, given.get("username", ""), given.get("role", ""))
            return redirect(f"{study.get_absolute_url()}#coauthors")
        case "delete":
            lifecycle.delete(study)
            return redirect("studies:index")
        case _:
            raise Http404
    return redirect(study)


@require_POST
@study_view
def copy(request: ConsoleRequest, study: Study) -> HttpResponse:
    return redirect(lifecycle.create(study.design, study.slug, request.user))
