"""What an import is asked to do, and where its data comes from."""

import datetime
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from critiquing.domain import Domain
from critiquing.types import Record
from recsite.catalog import importers
from recsite.catalog.importers.formats.rows import Row
from recsite.catalog.importers.reading import Update
from recsite.catalog.importers.records import CatalogRecords
from recsite.catalog.importers.updates.deriving import derive
from recsite.catalog.importers.updates.inventory import Inventory
from recsite.catalog.importers.updates.uploading import Upload


class Plan(Record):
    """How to import. What is None stays as the catalog has it."""

    mode: Literal["update", "drop-missing", "replace"] = "update"
    answers: dict[str, str] = {}  # to the questions of an earlier try
    yes: bool = False  # to changes that look like a mistake
    dry_run: bool = False
    pushed: bool = False  # through the API, so that the next push may take its place
    mine: bool = True
    engine: str | None = None
    preset: str | None = None
    scheduler: str | None = None
    name: str | None = Field(None, min_length=1, max_length=100)
    owner_id: int | None = None
    listed: bool | None = None
    source: str | None = Field(None, max_length=200)
    date: datetime.date | None = None
    fictional: bool | None = None


class Source(NamedTuple):
    """`read` updates an inventory, given the catalog's currency, and opens a stream of reviews."""

    note: str
    read: Callable[[Inventory, str, Plan, importers.Report], Update]


def from_files(
    domain: Domain,
    products: Path | None,
    reviews: Path | None,
    options: importers.Options | None = None,
) -> Source:
    def read(inventory: Inventory, currency: str, plan: Plan, report: importers.Report) -> Update:
        files = importers.CatalogFiles(
            domain, products, reviews, options or importers.Options(), inventory, currency
        )
        return files.read(report, plan.answers, drop_missing=plan.mode == "drop-missing")

    return Source(" and ".join(path.name for path in (products, reviews) if path), read)


def from_records(domain: Domain, records: CatalogRecords) -> Source:
    def read(inventory: Inventory, currency: str, plan: Plan, report: importers.Report) -> Update:
        known = {listing.id for listing in inventory.listings}
        inventory.put(records.products, drop_missing=plan.mode == "drop-missing")
        derive(domain, inventory, report, {})
        given = {key for each in records.products for key in (each.id, *each.listings)}
        rows = {each: Row("", 0, {}) for each in inventory.listings if each.id in given}
        upload = Upload(rows, {each for each in rows if each.id not in known})
        return Update(inventory.products, records.reviews, records.currency, upload)

    return Source("Records", read)
