"""The page of what a study found."""

from django.http import HttpResponse
from django.views.decorators.http import require_http_methods

from recsite.accounts.access import ConsoleRequest
from recsite.studies import journal
from recsite.studies.analysis.funnel import Funnel
from recsite.studies.analysis.participant_data import data_of
from recsite.studies.console.common import chosen_cohort, study_page, study_view
from recsite.studies.models import Note, Study


@require_http_methods(["GET", "POST"])
@study_view
def results(request: ConsoleRequest, study: Study) -> HttpResponse:
    from recsite.studies.analysis.results import Analysis
    from recsite.studies.analysis.statistics import unequal_rates

    cohort = chosen_cohort(request, study)
    if cohort.is_real and request.method == "GET" and journal.would_peek(study):
        return study_page(request, "peek", study, cohort=cohort)
    everyone, funnel = list(data_of(cohort)), Funnel(cohort)
    applied = request.GET.get("exclusions") != "off"
    if cohort.is_real and any(each.status == "finished" for each in everyone):
        what = "Results" if applied else "Results without exclusions"
        journal.record_peek(study, request.user, what)
    shown, other = (Analysis(study.design, everyone, each) for each in (applied, not applied))
    left = [each.left for each in funnel.conditions]
    stayed = [each.stayed for each in funnel.conditions]
    context = {
        "analysis": shown,
        "other": other,
        "findings": list(zip(shown.findings, other.findings, strict=True)),
        "funnel": funnel,
        "attrition_p": unequal_rates(left, stayed),
        "peeks": study.notes.filter(kind=Note.Kind.LOOKED).count(),
    }
    return study_page(request, "results", study, cohort=cohort, **context)
