"""The steps of an import: upload, features, columns, progress, changes."""

from collections.abc import Callable
from datetime import date
from functools import wraps
from itertools import count
from typing import Any

from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from critiquing.domain import load_domain
from critiquing.types import InputError
from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog import export, importers, summary
from recsite.catalog.console.catalogs import download, form_view, own_catalogs, own_published
from recsite.catalog.console.columns_form import ColumnsForm, field_of, posted_options
from recsite.catalog.console.features_form import DomainForm, unused_columns
from recsite.catalog.console.forms import OTHER, TOO_LARGE, NewCatalogForm, UpdateForm, UploadForm
from recsite.catalog.importers.limits import UPLOAD_BYTES
from recsite.catalog.jobs import orders, tasks
from recsite.catalog.models import SLUG_LENGTH, UNTOUCHED_JOB, Catalog, Job, StoredSnapshot
from recsite.catalog.storage import cleanup, inventories
from recsite.catalog.storage.snapshots import dump_domain

PUBLISHED = "Published. You can undo it under History."


def draft_view(view: Callable[[ConsoleRequest, Job], HttpResponse]) -> Callable[..., Any]:
    """For a job that can be edited. Any other is sent to where it stands."""

    @wraps(view)
    def guard(request: ConsoleRequest, slug: str) -> HttpResponse:
        job = _job(request, slug)
        if not job or job.under_way or job.task == Job.Task.REFRESH:
            return redirect("catalog:progress", slug)
        return view(request, job)

    return console_view(form_view(guard))


def _job(request: ConsoleRequest, slug: str) -> Job | None:
    catalog = get_object_or_404(own_catalogs(request), slug=slug)
    return Job.objects.filter(catalog=catalog).select_related("catalog").first()


def _queue(job: Job) -> HttpResponse:
    orders.queue(job)
    return redirect("catalog:progress", job.catalog.slug)


@console_view
@form_view
def new(request: ConsoleRequest) -> HttpResponse:
    form = NewCatalogForm(*_posted(request))
    if not form.is_valid():
        return _upload_page(request, form)
    name, kind, domain = (form.cleaned_data[field] for field in ("name", "kind", "domain"))
    if not domain and kind != OTHER:
        domain = load_domain(kind)
    job = _create_job(request, name, dump_domain(domain) if domain else "")
    orders.attach(job, form.uploads())
    return redirect("catalog:columns", job.catalog.slug) if domain else _queue(job)


@console_view
@form_view
def update(request: ConsoleRequest, slug: str) -> HttpResponse:
    """New files for a catalog, in place of any that are waiting."""
    catalog = get_object_or_404(own_catalogs(request), slug=slug)
    form = (UpdateForm if catalog.published else UploadForm)(*_posted(request))
    waiting = Job.objects.filter(~UNTOUCHED_JOB, catalog=catalog).first()
    try:
        if waiting and waiting.under_way:
            raise InputError(orders.RUNNING)
        if not form.is_valid():
            return _upload_page(request, form, catalog, waiting)
        job = orders.upload(catalog, form.uploads(), form.cleaned_data.get("mode", "update"))
    except InputError as error:
        messages.warning(request, f"{error}{' Your files were not taken.' * form.is_bound}")
        return redirect("catalog:progress", slug)
    return redirect("catalog:columns", slug) if job.domain else _queue(job)


def _posted(request: ConsoleRequest) -> tuple[Any, ...]:
    return (request.POST, request.FILES) if request.method == "POST" else ()


def _upload_page(
    request: ConsoleRequest,
    form: UploadForm,
    catalog: Catalog | None = None,
    waiting: Job | None = None,
) -> HttpResponse:
    context = {"form": form, "catalog": catalog, "limit": UPLOAD_BYTES, "too_large": TOO_LARGE}
    names = [file.name for file in waiting.files.all()] if waiting else []
    return render(request, "catalog/upload.html", {**context, "waiting": names})


def _create_job(request: ConsoleRequest, name: str, domain: str) -> Job:
    """The first job of a new catalog, under the first slug that is free."""
    stem = slugify(name)[: SLUG_LENGTH - 8].strip("-_") or "catalog"
    slug, numbers = stem, count(2)
    while True:
        try:
            with transaction.atomic():
                catalog = Catalog.objects.create(slug=slug, name=name, owner=request.user)
                return Job.objects.create(catalog=catalog, kind=name.lower(), domain=domain)
        except IntegrityError:
            if not Catalog.objects.filter(slug=slug).exists():
                raise
            slug = f"{stem}-{next(numbers)}"


@console_view
@require_POST
def revise(request: ConsoleRequest, slug: str) -> HttpResponse:
    """Start to edit the features of a published catalog."""
    catalog, _ = own_published(request, slug)
    Job.objects.filter(UNTOUCHED_JOB, catalog=catalog).delete()
    Job.objects.bulk_create([orders.next_job(catalog)], ignore_conflicts=True)
    return redirect("catalog:features", slug)


@draft_view
def features(request: ConsoleRequest, job: Job) -> HttpResponse:
    if not (domain := tasks.domain_of(job)):
        return redirect("catalog:columns", job.catalog.slug)
    form = DomainForm(domain, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        context = {"form": form, "catalog": job.catalog, "job": job}
        context["unused"] = unused_columns(job.catalog)
        return render(request, "catalog/features.html", context)
    options = job.options | {
        name: {key: value for key, value in job.options.get(name, {}).items() if key in usable}
        for name, usable in [("map", importers.fields(form.domain)), ("units", form.domain.keys)]
    }
    orders.edit(job, domain=dump_domain(form.domain), options=options)
    return redirect("catalog:columns", job.catalog.slug) if job.reads_files else _queue(job)


@draft_view
def columns(request: ConsoleRequest, job: Job) -> HttpResponse:
    slug, errors = job.catalog.slug, []
    if not job.files.filter(role__in=("products", "reviews")).exists():
        return redirect("catalog:update" if job.reads_files else "catalog:features", slug)
    domain = tasks.domain_of(job)
    options = importers.Options(**job.options)
    if request.method == "POST":
        try:
            options = posted_options(request.POST, domain)
        except InputError as error:
            errors.append(error)
        orders.edit(job, options=options.model_dump(exclude_defaults=True))
    with tasks.uploads(job) as paths:
        inventory = inventories.for_domain(job.catalog.published, domain)
        preview = importers.preview(domain, *paths, options, inventory, job.catalog.currency)
    errors += [
        each.problem for each in (preview.products, preview.reviews) if each and each.problem
    ]
    problems = {str(error): [field_of(each, domain) for each in error.remedies] for error in errors}
    if "go" in request.POST and not problems:
        return _queue(job)
    context = {"catalog": job.catalog, "job": job, "problems": problems, "preview": preview}
    context["form"] = ColumnsForm(domain, options, preview, bool(job.catalog.published_id))
    return render(request, "catalog/columns.html", context)


@console_view
@require_safe
def progress(request: ConsoleRequest, slug: str) -> HttpResponse:
    """A job under way or failed. Otherwise, the way to its next step or to its result."""
    job = _job(request, slug)
    is_poll = "HX-Request" in request.headers  # which can only move the bar
    if job and (job.under_way or (job.state == Job.State.FAILED and not is_poll)):
        return render(request, "catalog/progress.html", {"catalog": job.catalog, "job": job})
    address = reverse(f"catalog:{_next_page(job)}", args=[slug])
    return HttpResponseClientRedirect(address) if is_poll else redirect(address)


def _next_page(job: Job | None) -> str:
    if not job:
        return "overview"
    if job.state == Job.State.FAILED:
        return "progress"
    if job.state == Job.State.READY:
        return "changes"
    if job.task == Job.Task.REFRESH:
        return "overview"
    return "features" if job.task == Job.Task.DISCOVER else "columns"


@console_view
@require_POST
def stop(request: ConsoleRequest, slug: str) -> HttpResponse:
    """Stop a job, and keep its files."""
    if job := _job(request, slug):
        running = Job.objects.filter(pk=job.pk).exclude(state__in=orders.EDITABLE)
        running.filter(task=Job.Task.REFRESH).delete()
        running.update(state=Job.State.DRAFT)
    return redirect("catalog:progress", slug)


@draft_view
def changes(request: ConsoleRequest, job: Job) -> HttpResponse:
    """What a ready job would change, and the way to publish it."""
    slug, snapshot = job.catalog.slug, job.snapshot
    if job.state != Job.State.READY or not snapshot:
        return redirect("catalog:progress", slug)
    if request.method != "POST":
        return render(request, "catalog/changes.html", _changes(job, snapshot))
    if request.POST.get("snapshot") != str(snapshot.pk):
        messages.warning(request, "The update has changed since you saw it. Check it again.")
    elif "answer" in request.POST:
        keys = [question["key"] for question in snapshot.summary["questions"]]
        given = {key: request.POST.get(f"row.{place}", "") for place, key in enumerate(keys)}
        orders.answer(job, {key: answer for key, answer in given.items() if answer.isprintable()})
    else:
        try:
            orders.publish(job, yes="yes" in request.POST)
        except InputError as error:
            messages.warning(request, str(error))
        else:
            is_same = snapshot.summary["unchanged"]
            messages.success(request, "Nothing changed." if is_same else PUBLISHED)
    return redirect("catalog:progress", slug)


def _changes(job: Job, snapshot: StoredSnapshot) -> dict[str, Any]:
    counts = summary.counts(snapshot.summary) if job.reads_files else {}
    counts.pop("In the catalog", None)
    return {
        "catalog": job.catalog,
        "job": job,
        "before": job.catalog.published,
        "snapshot": snapshot,
        "changes": summary.changes(snapshot.summary["changes"]),
        "counts": counts,
        "date": snapshot.date
        if (snapshot.date or date.min) > (job.catalog.date or date.min)
        else None,
    }


@console_view
@require_safe
def changes_report(request: ConsoleRequest, slug: str) -> HttpResponseBase:
    job = _job(request, slug)
    if not (job and job.snapshot):
        return redirect("catalog:progress", slug)
    return download(f"{slug}-report.csv", "text/csv", export.report_csv(job.snapshot.dataset_id))


@console_view
@form_view
def discard(request: ConsoleRequest, slug: str) -> HttpResponse:
    if job := _job(request, slug):
        if request.method != "POST":
            context = {"catalog": job.catalog, "job": job, "files": job.files.all()}
            return render(request, "catalog/discard.html", context)
        messages.success(request, "It is discarded.")
        if not job.catalog.published_id:
            cleanup.withdraw(job.catalog)
            return redirect("catalog:index")
        job.delete()
    return redirect("catalog:overview", slug)
