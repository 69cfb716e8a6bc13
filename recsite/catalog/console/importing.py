"""The steps of an import: upload, features, columns, progress."""

import re
from collections.abc import Callable
from functools import wraps
from itertools import count
from typing import Any

from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from critiquing.domain import load_domain
from critiquing.types import InputError
from recsite.accounts.access import ConsoleRequest, console_view
from recsite.catalog import importers
from recsite.catalog.console.catalogs import form_view, own_catalogs, own_published
from recsite.catalog.console.columns_form import ColumnsForm, field_of, posted_options
from recsite.catalog.console.features_form import DomainForm
from recsite.catalog.console.forms import OTHER, TOO_LARGE, NewCatalogForm, UpdateForm, UploadForm
from recsite.catalog.importers.limits import UPLOAD_BYTES
from recsite.catalog.jobs import tasks
from recsite.catalog.models import SLUG_LENGTH, UNTOUCHED_JOB, Catalog, Job
from recsite.catalog.storage import cleanup, files
from recsite.catalog.storage.snapshots import dump_domain

FORM_BYTES = 2 << 20  # what a request may hold beside its two files
NAME_CHARACTERS = 60  # of an uploaded file, so that its bytes fit any file system
EDITABLE = (Job.State.DRAFT, Job.State.FAILED)


def upload_view(view: Callable[..., HttpResponse]) -> Callable[..., Any]:
    """Refuse a stranger or too large a request before the CSRF check reads its body."""
    checked = csrf_protect(view)

    @wraps(view)
    def guard(request: ConsoleRequest, **arguments: str) -> HttpResponse:
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if length.isdecimal() and int(length) > UPLOAD_BYTES + FORM_BYTES:
            return render(request, "catalog/too_large.html", {"reason": TOO_LARGE}, status=413)
        return checked(request, **arguments)

    return csrf_exempt(console_view(form_view(guard)))


def draft_view(view: Callable[[ConsoleRequest, Job], HttpResponse]) -> Callable[..., Any]:
    """For a job that can be edited. Any other is sent to where it stands."""

    @wraps(view)
    def guard(request: ConsoleRequest, slug: str) -> HttpResponse:
        job = _job(request, slug)
        if not job or job.under_way:
            return redirect("catalog:progress", slug)
        return view(request, job)

    return console_view(form_view(guard))


def _job(request: ConsoleRequest, slug: str) -> Job | None:
    catalog = get_object_or_404(own_catalogs(request), slug=slug)
    return Job.objects.filter(catalog=catalog).select_related("catalog").first()


def _edit(job: Job, **fields: Any) -> None:
    Job.objects.filter(pk=job.pk, state__in=EDITABLE).update(**fields)


def _queue(job: Job) -> HttpResponse:
    task = Job.Task.IMPORT if job.domain else Job.Task.DISCOVER
    _edit(job, state=Job.State.QUEUED, task=task, attempts=0, stage="", done=0, total=None)
    return redirect("catalog:progress", job.catalog.slug)


@upload_view
def new(request: ConsoleRequest) -> HttpResponse:
    form = NewCatalogForm(*_posted(request))
    if not form.is_valid():
        return _upload_page(request, form)
    name, kind, domain = (form.cleaned_data[field] for field in ("name", "kind", "domain"))
    if not domain and kind != OTHER:
        domain = load_domain(kind)
    job = _create_job(request, name, dump_domain(domain) if domain else "")
    _attach_uploads(form, job)
    return redirect("catalog:columns", job.catalog.slug) if domain else _queue(job)


@upload_view
def update(request: ConsoleRequest, slug: str) -> HttpResponse:
    """New files for a catalog, in place of any that are waiting."""
    catalog = get_object_or_404(own_catalogs(request), slug=slug)
    form = (UpdateForm if catalog.published else UploadForm)(*_posted(request))
    if not form.is_valid():
        return _upload_page(request, form, catalog)
    with transaction.atomic():
        waiting = Job.objects.filter(~UNTOUCHED_JOB, catalog=catalog).first()
        job = waiting or _next_job(catalog)
        Job.objects.filter(catalog=catalog).delete()
        job.pk, job.state = None, Job.State.DRAFT
        if catalog.published:
            job.plan = {"mode": form.cleaned_data["mode"]}
        job.save(force_insert=True)
    _attach_uploads(form, job)
    return redirect("catalog:columns", slug) if job.domain else _queue(job)


def _next_job(catalog: Catalog) -> Job:
    """A published catalog's job starts with the features and the columns of the last one."""
    assert catalog.published
    options = files.load_json(catalog.published.dataset_id, "options") or {}
    return Job(catalog=catalog, domain=catalog.published.domain, options=options)


def _posted(request: ConsoleRequest) -> tuple[Any, ...]:
    return (request.POST, request.FILES) if request.method == "POST" else ()


def _upload_page(
    request: ConsoleRequest, form: UploadForm, catalog: Catalog | None = None
) -> HttpResponse:
    context = {"form": form, "catalog": catalog, "limit": UPLOAD_BYTES, "too_large": TOO_LARGE}
    return render(request, "catalog/upload.html", context)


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


def _attach_uploads(form: UploadForm, job: Job) -> None:
    # The products go last: a job that has them has all that was sent.
    for role, upload in reversed(form.uploads().items()):
        name = re.sub(r"[^\w .()-]", "_", upload.name or role)[-NAME_CHARACTERS:]
        files.save(upload, role, name=name.strip(". ") or role, job_id=job.pk)


@console_view
@require_POST
def revise(request: ConsoleRequest, slug: str) -> HttpResponse:
    """Start to edit the features of a published catalog."""
    catalog, _ = own_published(request, slug)
    Job.objects.filter(UNTOUCHED_JOB, catalog=catalog).delete()
    Job.objects.bulk_create([_next_job(catalog)], ignore_conflicts=True)
    return redirect("catalog:features", slug)


@draft_view
def features(request: ConsoleRequest, job: Job) -> HttpResponse:
    if not (domain := tasks.domain_of(job)):
        return redirect("catalog:columns", job.catalog.slug)
    form = DomainForm(domain, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        context = {"form": form, "catalog": job.catalog, "job": job}
        return render(request, "catalog/features.html", context)
    options = job.options | {
        name: {key: value for key, value in job.options.get(name, {}).items() if key in usable}
        for name, usable in [("map", importers.fields(form.domain)), ("units", form.domain.keys)]
    }
    _edit(job, domain=dump_domain(form.domain), options=options)
    return redirect("catalog:columns", job.catalog.slug) if job.reads_files else _queue(job)


@draft_view
def columns(request: ConsoleRequest, job: Job) -> HttpResponse:
    slug, errors = job.catalog.slug, []
    if not job.files.filter(role="products").exists():
        return redirect("catalog:update" if job.reads_files else "catalog:features", slug)
    domain = tasks.domain_of(job)
    options = importers.Options(**job.options)
    if request.method == "POST":
        try:
            options = posted_options(request.POST, domain)
        except InputError as error:
            errors.append(error)
        _edit(job, options=options.model_dump(exclude_defaults=True))
    with tasks.uploads(job) as paths:
        preview = importers.preview(domain, *paths, options)
    errors += [
        each.problem for each in (preview.products, preview.reviews) if each and each.problem
    ]
    problems = {str(error): [field_of(each, domain) for each in error.remedies] for error in errors}
    if "go" in request.POST and not problems:
        return _queue(job)
    context = {"catalog": job.catalog, "job": job, "problems": problems, "preview": preview}
    context["form"] = ColumnsForm(domain, options, preview)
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
    return "features" if job.task == Job.Task.DISCOVER else "columns"


@console_view
@require_POST
def stop(request: ConsoleRequest, slug: str) -> HttpResponse:
    """Stop a job, and keep its files."""
    if job := _job(request, slug):
        Job.objects.filter(pk=job.pk).update(state=Job.State.DRAFT)
    return redirect("catalog:progress", slug)


@console_view
@require_POST
def discard(request: ConsoleRequest, slug: str) -> HttpResponse:
    if job := _job(request, slug):
        messages.success(request, "The import is discarded.")
        if not job.catalog.published_id:
            cleanup.withdraw(job.catalog)
            return redirect("catalog:index")
        job.delete()
    return redirect("catalog:overview", slug)
