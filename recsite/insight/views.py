"""The console's Insight page, and its CSV."""

import datetime
import math
from typing import Any

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog.console.catalogs import download, heading, own_published
from recsite.insight import report, summaries
from recsite.shop.formatting import formatter_of
from recsite.spreadsheet import csv_chunks

PERIODS, USUAL_PERIOD = (7, 30, 90, 365), 30  # days
FIRST_SECONDS, LATER_SECONDS = 0.1, 1.5  # of counting, before the page opens and as it fills in
MOST_ROWS = 12


class PeriodForm(forms.Form):
    first = forms.DateField(label="From", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    last = forms.DateField(label="To", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["first"] > self.cleaned_data["last"]:
            raise forms.ValidationError("The period ends before it begins.")


def _last(days: int) -> dict[str, str]:
    today = timezone.now().date()
    return {"first": str(today - datetime.timedelta(days - 1)), "last": str(today)}


def _period(request: ConsoleRequest) -> PeriodForm:
    return PeriodForm(_last(USUAL_PERIOD) | request.GET.dict())


@console_view
@require_safe
def page(request: ConsoleRequest, slug: str) -> HttpResponse:
    catalog, snapshot = own_published(request, slug)
    form = _period(request)
    context = heading(catalog) | {"tab": "insight", "form": form}
    context["periods"] = [(days, _last(days)) for days in PERIODS]
    if not form.is_valid():
        return render(request, "insight/page.html", context, status=400)
    first, last = form.cleaned_data["first"], form.cleaned_data["last"]
    seconds = LATER_SECONDS if "HX-Request" in request.headers else FIRST_SECONDS
    totals, formatter = (
        summaries.totals(catalog.pk, first, last, seconds),
        formatter_of(snapshot.id),
    )
    winners, losers = report.products(formatter, totals)
    sums = totals.of("total")
    context |= {
        "uncounted": totals.uncounted,
        "visits": sums["visits"],
        "measures": [(key, label, sums[key]) for key, label in report.MEASURES.items()],
        "chart": _chart(report.spans(totals, first, last)),
        "tables": [
            (table, table.rows[:MOST_ROWS], max((count for _, count in table.rows), default=0))
            for table in report.tables(formatter, totals)
        ],
        "winners": winners,
        "losers": losers,
        "several": report.SEVERAL,
    }
    return render(request, "insight/page.html", context)


@console_view
@require_safe
def csv(request: ConsoleRequest, slug: str) -> HttpResponseBase:
    catalog, snapshot = own_published(request, slug)
    if not (form := _period(request)).is_valid():
        return page(request, slug)
    first, last = form.cleaned_data["first"], form.cleaned_data["last"]
    totals = summaries.totals(catalog.pk, first, last, math.inf)
    rows = report.csv_rows(formatter_of(snapshot.id), totals)
    return download(f"{slug}-insight-{first}-{last}.csv", "text/csv", csv_chunks(rows))


def _chart(spans: list[report.Span]) -> dict[str, Any]:
    most = max(1, *(span.visits for span in spans))
    bars = [
        (span, [(key, getattr(span, key)) for key in report.MEASURES if getattr(span, key)])
        for span in spans
    ]
    return {"most": most, "bars": bars, "first": spans[0].first, "last": spans[-1].last}
