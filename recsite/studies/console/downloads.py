"""Files that a researcher takes away."""

from collections.abc import Iterable

from django.http import StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_safe

from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog.models import Catalog
from recsite.spreadsheet import csv_chunks
from recsite.studies import journal
from recsite.studies.console.common import study_page, study_view
from recsite.studies.export import archive
from recsite.studies.models import Cohort, Study


@require_http_methods(["GET", "POST"])
@study_view
def export(request: ConsoleRequest, study: Study) -> HttpResponseBase:
    if request.method == "GET":
        return study_page(request, "export", study)
    journal.record_peek(study, request.user, "Export")
    chunks = archive.of_study(study, "pilot" in request.POST, "recruiter_ids" in request.POST)
    return _download(chunks, f"{study.slug}.zip", "application/zip")


@require_safe
@console_view
def visits(request: ConsoleRequest) -> HttpResponseBase:
    chunks = archive.of_visits(Catalog.objects.filter(request.user.owns()))
    return _download(chunks, "visits.zip", "application/zip")


@require_safe
@study_view
def design_file(request: ConsoleRequest, study: Study) -> HttpResponseBase:
    files = {str(number): (text, f"-v{number}") for number, text in study.sources.items()}
    source, suffix = files.get(request.GET.get("version", ""), (study.source, ""))
    return _download([source], f"{study.slug}{suffix}.toml", "application/toml; charset=utf-8")


@require_safe
@study_view
def tickets(request: ConsoleRequest, study: Study) -> HttpResponseBase:
    rows = [
        (request.build_absolute_uri(ticket.get_absolute_url()), "yes" if ticket.used else "no")
        for ticket in study.cohort(Cohort.Kind.REAL).tickets.order_by("pk")
    ]
    return _download(csv_chunks([("link", "used"), *rows]), f"{study.slug}-links.csv", "text/csv")


def _download(chunks: Iterable[str] | Iterable[bytes], name: str, type: str) -> HttpResponseBase:
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(chunks, content_type=type, headers=headers)
