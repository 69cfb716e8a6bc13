"""An owner's program sends files or prices, follows the job, and publishes what it has seen."""

import io
import json
from typing import Annotated, Any, Literal

from django.http import HttpRequest
from ninja import File, Form, Router, Status, UploadedFile
from ninja.security import HttpBearer
from pydantic import BaseModel, Field

from critiquing.types import Record
from recsite.accounts.access import go_on_if_asking, length_of
from recsite.api.replies import Answered, Refused, answers, blaming
from recsite.catalog import summary
from recsite.catalog.console.forms import TOO_LARGE, UpdateForm
from recsite.catalog.importers.limits import FORM_BYTES, UPLOAD_BYTES
from recsite.catalog.jobs import orders
from recsite.catalog.models import UNTOUCHED_JOB, Catalog, Job, StoredSnapshot
from recsite.embedding import tokens

UPDATE = "/catalogs/{slug}/update"
MOST_PRICES = 20_000


class OwnerToken(HttpBearer):
    """One made in the console, on the catalog's page “On your site”."""

    def authenticate(self, request: HttpRequest, token: str) -> Catalog | None:
        assert request.resolver_match
        catalog = tokens.owned_catalog(token, request.resolver_match.kwargs["slug"])
        # Here, before ninja reads the body.
        if catalog and length_of(request) > UPLOAD_BYTES + FORM_BYTES:
            raise Refused(413, "body", TOO_LARGE)
        if catalog and (response := go_on_if_asking(request)):
            raise Answered(response)
        return catalog


router = Router(tags=["updates"], auth=OwnerToken())


class Price(Record):
    sku: str = Field(min_length=1)
    price: float = Field(gt=0, lt=1e12)


class Prices(Record):
    prices: list[Price] = Field(min_length=1, max_length=MOST_PRICES)


class Approval(Record):
    version: str = Field(description="As the ready update gave it")
    yes: bool = Field(False, description="Publish despite the warnings")


class Change(BaseModel):
    kind: str
    title: str
    total: int
    examples: list[list[str]] = Field(description="What changes, and how")


class ReportedRow(BaseModel):
    file: str
    row: int = Field(description="As a spreadsheet numbers it. JSON records count from 1.")
    outcome: Literal["skipped", "set aside"]
    reason: str
    detail: str = Field(description="Such as the SKU, or the cell")


class Update(BaseModel):
    state: Literal["draft", "queued", "running", "ready", "failed"]
    stage: str
    done: int
    total: int | None
    error: str = Field(description="Why it failed")
    version: str | None = Field(None, description="Of what would be published, once it is ready")
    changes: list[Change] = []
    warnings: list[str] = Field([], description="Why it looks like a mistake")
    skipped: dict[str, int] = Field({}, description="Rows merged or left out, by reason")
    set_aside: dict[str, int] = Field({}, description="Values not used, by reason")
    first_rows: list[ReportedRow] = Field([], description="The first few for each reason")
    questions: int = Field(0, description="Rows in doubt, which the console asks about")


class Published(BaseModel):
    changed: bool
    products: int
    reviews: int


@router.post(UPDATE, response=answers({202: Update}, 401, 409), url_name="upload_files")
def send_files(
    request: Any,
    slug: str,
    products: File[UploadedFile | None] = None,
    reviews: File[UploadedFile | None] = None,
    mode: Annotated[Literal["update", "drop-missing", "replace"], Form()] = "update",
) -> Any:
    """Either file or both, in any format that the console reads. Nothing is published yet."""
    form = UpdateForm({"mode": mode}, request.FILES)
    for field, errors in form.errors.items():
        raise Refused(400, field if field in form.fields else "products", str(errors[0]))
    return _begin(request.auth, form.uploads(), mode)


@router.post(
    "/catalogs/{slug}/prices", response=answers({202: Update}, 401, 409), url_name="upload_prices"
)
def send_prices(request: Any, slug: str, body: Prices) -> Any:
    """The same as a product file of SKUs and prices."""
    rows = json.dumps([{"sku": each.sku, "price": each.price} for each in body.prices])
    sent = orders.Sent("prices.json", io.BytesIO(rows.encode()))
    return _begin(request.auth, {"products": sent}, "update")


@router.get(UPDATE, response=answers({200: Update}, 401), url_name="upload_files")
def follow_the_update(request: Any, slug: str) -> Update:
    return _described(_waiting(request.auth))


@router.post(f"{UPDATE}/publish", response=answers({200: Published}, 401, 409))
def publish_the_update(request: Any, slug: str, body: Approval) -> Published:
    """Sent again, it finds that version published, and answers as before."""
    if body.version == str(request.auth.published_id):
        return _published(request.auth.published)
    job = _waiting(request.auth)
    if job.state != Job.State.READY or not (snapshot := job.snapshot):
        raise Refused(409, None, f"The update is not ready: its state is {job.state}. {job.error}")
    if body.version != str(snapshot.pk):
        raise Refused(409, "version", "The update has changed since. Read it again.")
    if (warnings := snapshot.summary["warnings"]) and not body.yes:
        raise Refused(409, "yes", f"This looks like a mistake. {' '.join(warnings)}")
    with blaming(None, 409):
        orders.publish(job, yes=body.yes)
    return _published(snapshot)


def _published(snapshot: StoredSnapshot) -> Published:
    counts = {"products": snapshot.product_count, "reviews": snapshot.review_count}
    return Published(changed=not snapshot.summary["unchanged"], **counts)


def _begin(catalog: Catalog, sent: dict[str, orders.Sent], mode: str) -> Any:
    assert catalog.published
    waiting = Job.objects.filter(~UNTOUCHED_JOB, catalog=catalog).exclude(task=Job.Task.REFRESH)
    if waiting.exclude(domain=catalog.published.domain).exists():
        problem = "A change of features is waiting in the console. Publish or discard it first."
        raise Refused(409, None, problem)
    with blaming(None, 409):
        orders.queue(orders.upload(catalog, sent, mode, pushed=True))
    return Status(202, _described(_waiting(catalog)))


def _waiting(catalog: Catalog) -> Job:
    jobs = Job.objects.filter(~UNTOUCHED_JOB, catalog=catalog).select_related("snapshot")
    if not (job := jobs.first()):
        raise Refused(404, None, "No update of this catalog is waiting or under way.")
    return job


def _described(job: Job) -> Update:
    fields = {name: getattr(job, name) for name in ("state", "stage", "done", "total", "error")}
    if job.state != Job.State.FAILED:
        fields["error"] = ""
    if job.state == Job.State.READY and job.snapshot:
        found = job.snapshot.summary
        fields |= {
            "version": str(job.snapshot.pk),
            "changes": [each._asdict() for each in summary.changes(found["changes"])],
            "warnings": found["warnings"],
            "skipped": found["skipped"],
            "set_aside": found["set_aside"],
            "first_rows": found.get("first_rows", []),
            "questions": len(found["questions"]),
        }
    return Update(**fields)
