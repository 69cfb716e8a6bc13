"""A person's catalogs: the list, and each one's health, settings and downloads."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import tomli_w
from django.contrib import messages
from django.db.models import F, OuterRef, QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from critiquing.domain import PRICE
from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog import evidence, export, summary
from recsite.catalog.console import health
from recsite.catalog.console.forms import SettingsForm
from recsite.catalog.models import UNTOUCHED_JOB, Catalog, Description, Evaluation, Job
from recsite.catalog.publishing import history
from recsite.catalog.storage import cleanup, snapshots
from recsite.spreadsheet import csv_chunks

form_view = require_http_methods(["GET", "HEAD", "POST"])


def own_catalogs(request: ConsoleRequest) -> QuerySet[Catalog]:
    """A command that failed leaves a catalog with neither data nor a job, which is not shown."""
    return Catalog.objects.filter(request.user.owns(), deleted=False).exclude(
        published=None, job=None
    )


def own_published(request: ConsoleRequest, slug: str) -> tuple[Catalog, snapshots.CatalogSnapshot]:
    catalog = get_object_or_404(own_catalogs(request), slug=slug, published__isnull=False)
    assert catalog.published_id
    return catalog, snapshots.load(catalog.published_id)


def heading(catalog: Catalog) -> dict[str, Any]:
    """What stands at the top of each of a published catalog's pages."""
    return {
        "catalog": catalog,
        "job": Job.objects.filter(~UNTOUCHED_JOB, catalog=catalog).only("state", "task").first(),
        "unpublished": catalog.corrections.count(),
    }


@console_view
@require_safe
def index(request: ConsoleRequest) -> HttpResponse:
    catalogs = own_catalogs(request).annotate(
        products=F("published__product_count"),
        reviews=F("published__review_count"),
        state=Job.objects.filter(~UNTOUCHED_JOB, catalog=OuterRef("pk")).values("state"),
    )
    return render(request, "catalog/index.html", {"catalogs": catalogs.order_by("name", "pk")})


@console_view
@require_safe
def overview(request: ConsoleRequest, slug: str) -> HttpResponse:
    catalog = get_object_or_404(own_catalogs(request), slug=slug)
    if not catalog.published:
        return redirect("catalog:progress", slug)
    snapshot = snapshots.load(catalog.published.pk)
    context = heading(catalog) | {
        "snapshot": snapshot,
        "counts": summary.counts(catalog.published.summary),
        "language_notice": summary.language_notice(catalog.published),
        "has_prices": PRICE in summary.stated(snapshot.domain, snapshot.products.values),
        "completeness": health.completeness(snapshot.products),
        "sparse": health.sparse_attributes(snapshot.products),
        "bands": health.review_bands(snapshot.products),
        "classes": health.reviewer_classes(snapshot),
    }
    return render(request, "catalog/overview.html", context | _sentences(request, snapshot))


def _sentences(request: ConsoleRequest, snapshot: snapshots.CatalogSnapshot) -> dict[str, object]:
    labels = {key: snapshot.domain.features[key].label for key in snapshot.domain.keys}
    feature = request.GET.get("feature") if request.GET.get("feature") in labels else None
    drawn = evidence.spot_check(snapshot, feature, np.random.default_rng())
    sentences = [(card, key, labels[key], quotation) for card, key, quotation in drawn]
    return {"labels": labels, "feature": feature, "sentences": sentences}


@console_view
@form_view
def evaluation(request: ConsoleRequest, slug: str) -> HttpResponse:
    catalog, snapshot = own_published(request, slug)
    found = health.evaluation_of(snapshot)
    if request.method == "POST":
        Evaluation.objects.filter(pk=found.pk).steer(request.POST.get("do", ""))
        return redirect(request.path)
    context = {"catalog": catalog, "evaluation": found, "rows": list(filter(None, found.results))}
    return render(request, "catalog/evaluation.html", context)


@console_view
@require_POST
def listing(request: ConsoleRequest, slug: str) -> HttpResponse:
    catalog, _ = own_published(request, slug)
    listed = request.POST.get("listed") == "yes"
    Catalog.objects.filter(pk=catalog.pk, deleted=False).update(listed=listed)
    messages.success(request, "It is now in the shop." if listed else "It is now private.")
    return redirect("catalog:overview", slug)


@console_view
@form_view
def settings(request: ConsoleRequest, slug: str) -> HttpResponse:
    catalog, _ = own_published(request, slug)
    posted = request.POST if request.method == "POST" else None
    form = SettingsForm(posted, instance=Catalog.objects.get(pk=catalog.pk))
    if form.is_valid():
        changes = {name: form.cleaned_data[name] for name in form.changed_data}
        frozen = {field.name for field in Description._meta.fields} & set(changes)
        if frozen:
            history.redescribe(catalog.pk, **{name: changes.pop(name) for name in frozen})
        Catalog.objects.filter(pk=catalog.pk).update(**changes)
        messages.success(request, "Saved.")
        return redirect("catalog:overview", slug)
    return render(request, "catalog/settings.html", {"catalog": catalog, "form": form})


@console_view
@form_view
def delete(request: ConsoleRequest, slug: str) -> HttpResponse:
    catalog = get_object_or_404(own_catalogs(request), slug=slug)
    if request.method == "POST":
        cleanup.withdraw(catalog)
        messages.success(request, f"“{catalog.name}” is deleted.")
        return redirect("catalog:index")
    return render(request, "catalog/delete.html", {"catalog": catalog})


@console_view
@require_safe
def products_csv(request: ConsoleRequest, slug: str) -> StreamingHttpResponse:
    _, snapshot = own_published(request, slug)
    return download(f"{slug}.csv", "text/csv", csv_chunks(export.product_rows(snapshot)))


@console_view
@require_safe
def report_csv(request: ConsoleRequest, slug: str) -> StreamingHttpResponse:
    _, snapshot = own_published(request, slug)
    return download(f"{slug}-report.csv", "text/csv", export.report_csv(snapshot.dataset_id))


@console_view
@require_safe
def domain_toml(request: ConsoleRequest, slug: str) -> StreamingHttpResponse:
    _, snapshot = own_published(request, slug)
    text = tomli_w.dumps(snapshot.domain.model_dump(exclude_defaults=True, exclude_none=True))
    return download(f"{slug}.toml", "application/toml", [text])


def download(name: str, kind: str, content: Iterable[object]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return StreamingHttpResponse(content, f"{kind}; charset=utf-8", headers=headers)
