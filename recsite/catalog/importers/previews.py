"""A look at the start of the files, for a person to check before the import."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

from critiquing.domain import Domain
from critiquing.types import InputError
from recsite.catalog.importers import mapping
from recsite.catalog.importers.formats import json_files
from recsite.catalog.importers.formats.rows import Row, as_key, clean, headers_of, one_line
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.products.listings import Listing, ListingReader
from recsite.catalog.importers.reading import CatalogFiles
from recsite.catalog.importers.report import Report
from recsite.catalog.importers.reviews import language
from recsite.catalog.importers.reviews.table import SAMPLE_ROWS, ReviewTable
from recsite.catalog.importers.updates.deriving import derive
from recsite.catalog.importers.updates.inventory import Inventory
from recsite.catalog.importers.updates.joining import listings_by_key
from recsite.catalog.importers.updates.uploading import Upload, apply

ROWS_READ = 2000
ROWS_SHOWN = 8
CHARACTERS_SHOWN = 200


@dataclass
class Sample:
    headers: list[str] = field(default_factory=list)
    mapping: dict[str, str] = field(default_factory=dict)  # field to column
    rows: list[dict[str, str]] = field(default_factory=list)  # field to its value as read
    problem: InputError | None = None  # what an import would stop at
    notice: str = ""  # what its owner should know, though the import would go on


@dataclass
class Preview:
    products: Sample | None
    reviews: Sample | None
    notices: list[str] = field(default_factory=list)  # of encodings that are guesses


def preview(
    domain: Domain | None,
    products_path: Path | None,
    reviews_path: Path | None,
    options: Options,
    inventory: Inventory | None = None,
    currency: str = "",
) -> Preview:
    """As much as can be read. Without a domain, cells are shown as they are written.

    The first rows are put into `inventory`, which is the catalog's if it has one.
    """
    inventory, upload = inventory or Inventory(), Upload()
    products, reviews = Sample(), Sample()
    report = Report()
    result = Preview(products if products_path else None, None, report.notices)
    with _noting(products if products_path else reviews):
        result.reviews = None if products_path else reviews
        files = CatalogFiles(domain, products_path, reviews_path, options, inventory, currency)
        table = files.table(report, ROWS_READ)
        if products_path:
            with _noting(products):
                products.headers = _choices(table.rows)
                products.mapping = files.columns()
                _show_cells(products, table.rows)
                if domain:
                    upload = _show_listings(products, files.listing_reader(domain, Report()), files)
        result.reviews = reviews
        with _noting(reviews):
            if tables := files.review_tables(partial(listings_by_key, inventory, upload)):
                _show_reviews(reviews, tables[0], report)
            else:
                result.reviews = None
    return result


def _show_listings(sample: Sample, reader: ListingReader, files: CatalogFiles) -> Upload:
    shown = reader.read()[:ROWS_SHOWN]
    reader.describe(shown)
    sample.rows = [_as_read(reader.domain, each, reader.currency) for each in shown]
    upload = apply(files.inventory, reader, "", {}, drop_missing=False)
    derive(reader.domain, files.inventory, Report(), {})
    return upload


@contextmanager
def _noting(sample: Sample) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        sample.problem = error


def _choices(rows: list[Row]) -> list[str]:
    return [h for h in headers_of(rows) if h not in (json_files.HAS_REVIEWS, json_files.PARENT)]


def _show_cells(sample: Sample, rows: list[Row]) -> None:
    sample.rows = [
        {name: _short(row.cells.get(column, "")) for name, column in sample.mapping.items()}
        for row in rows[:ROWS_SHOWN]
    ]


def _as_read(domain: Domain, listing: Listing, currency: str) -> dict[str, str]:
    texts = {
        "id": listing.id,
        "name": listing.name,
        "bullets": "; ".join(listing.bullets),
        "url": listing.url,
        "picture": listing.picture,
        "currency": currency,
        "in_stock": {True: "yes", False: "no", None: ""}[listing.in_stock],
    }
    for key, feature in domain.features.items():
        value = listing.labels.get(key, listing.values.get(key, ""))
        if not feature.direction:
            continue
        if isinstance(value, str):
            texts[key] = value
        elif feature.direction == "yes_no":
            texts[key] = "yes" if value else "no"
        else:
            texts[key] = f"{value:.10g} {feature.unit}"
    return {name: _short(text) for name, text in texts.items()}


def _show_reviews(sample: Sample, table: ReviewTable, report: Report) -> None:
    sample.headers = _choices(table.sample)
    columns = table.columns()
    sample.mapping = {name: column for name, column in columns.items() if column in sample.headers}
    _show_cells(sample, table.sample)
    # The first reviews are shown whether or not their products are among the first.
    keys = {row.cells.get(columns.get("review.product", ""), "") for row in table.sample}
    anyone = {key: [key] for key in map(as_key, keys)}
    texts = [clean(row.cells.get(columns.get("review.text", ""), "")) for row in table.sample]
    among = f"{'the first ' * (len(texts) == SAMPLE_ROWS)}{len(texts):,} reviews"
    sample.notice = language.notice(sum(map(language.is_foreign, texts)), len(texts), among)
    told = table.options.map | {"review.product": sample.mapping.get("review.product", "")}
    options = table.options.model_copy(update={"map": told})
    table = replace(table, join=lambda _: anyone, options=options)
    found = islice(table.records(report, set()), ROWS_SHOWN)
    sample.rows = [
        {
            "review.product": _short(review.product) * ("review.product" in sample.mapping),
            "review.rating": "" if review.stars is None else f"{review.stars:g}",
            "review.title": _short(review.title),
            "review.text": _short(review.text),
            "review.date": str(review.date or ""),
            "review.reviewer": review.reviewer,
        }
        | {mapping.ASPECT + key: f"{stars:g}" for key, stars in review.aspect_stars.items()}
        for review in found
    ]


def _short(text: str) -> str:
    text = one_line(text[: 2 * CHARACTERS_SHOWN])
    return text if len(text) <= CHARACTERS_SHOWN else f"{text[: CHARACTERS_SHOWN - 1]}…"
