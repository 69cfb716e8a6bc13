"""From files to a catalog's records."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from critiquing.domain import Domain
from critiquing.types import InputError, Remedy
from recsite.catalog.importers import mapping
from recsite.catalog.importers.formats import json_files
from recsite.catalog.importers.formats.reader import RowReader
from recsite.catalog.importers.formats.rows import Row, headers_of
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.products.listings import ListingReader
from recsite.catalog.importers.products.table import ProductTable, product_table
from recsite.catalog.importers.records import CatalogRecords
from recsite.catalog.importers.report import Report
from recsite.catalog.importers.reviews.table import Join, ReviewRows, ReviewTable, once_each
from recsite.catalog.importers.updates import joining, uploading
from recsite.catalog.importers.updates.deriving import derive
from recsite.catalog.importers.updates.inventory import Inventory
from recsite.catalog.importers.updates.uploading import Upload


@dataclass(frozen=True)
class Update(CatalogRecords):
    """All of a catalog's products after an upload, and the upload's reviews."""

    upload: Upload
    is_currency_told: bool = False


@dataclass
class CatalogFiles:
    """An upload of products, reviews or both, to a catalog that has `inventory` so far."""

    domain: Domain | None
    products_path: Path | None
    reviews_path: Path | None
    options: Options
    inventory: Inventory
    currency: str = ""  # the catalog's, in which prices are taken to be unless they say otherwise

    def __post_init__(self) -> None:
        self._table = ProductTable([])
        self._reader = self.products_path and RowReader(self.products_path, self.options)

    def table(self, report: Report, most: int = 0) -> ProductTable:
        """The rows that are products, or the first `most` of them."""
        mapping.check_fields(self.domain, self.options)
        if self._reader:
            options = self.options.model_copy(
                update={"map": self.inventory.told.map | self.options.map}
            )
            mapper = mapping.Mapper(mapping.product_names(self.domain), options)
            self._table = product_table(self._reader, mapper, options, report, most)
        return self._table

    def columns(self) -> dict[str, str]:
        options = self._recalled(self._table.rows)
        return mapping.Mapper(mapping.product_names(self.domain), options).map(self._table.rows)

    def listing_reader(self, domain: Domain, report: Report) -> ListingReader:
        columns, options = self.columns(), self._recalled(self._table.rows)
        if "name" not in columns and not ("id" in columns and self.inventory.listings):
            raise mapping.missing("name", "that is known to hold the names", self._table.rows)
        units = self.inventory.told.units_of(columns)
        options = options.model_copy(update={"units": units | options.units})
        reader = ListingReader(domain, self._table, columns, options, report)
        return reader.in_currency(self.currency) if self.currency else reader

    def _recalled(self, rows: list[Row]) -> Options:
        return self.inventory.told.recall(self.options, headers_of(rows))

    def review_tables(self, join: Join) -> list[ReviewTable]:
        """The reviews in a file of their own, beside the products, and within them."""
        reader, path, options = self._reader, self.reviews_path, self.options
        named = options.model_copy(update={"map": self.inventory.told.map | options.map})
        is_field = mapping.Mapper(mapping.review_names(self.domain), named).is_field
        sources: list[ReviewRows] = []
        is_nested = any(json_files.HAS_REVIEWS in row.cells for row in self._table.rows)
        within = self._table.reviews
        if path and not ((is_nested or within) and path == self.products_path):
            sources.append(partial(RowReader(path, options).rows, is_field, reviews=True))
        elif reader and (options.review_sheet or reader.lists_reviews_too()):
            sources.append(partial(reader.rows, is_field, reviews=True))
        if within and not options.review_sheet:
            sources.append(within)
        if reader and is_nested:
            sources.append(lambda _: reader.nested_reviews())
        tables = [ReviewTable(self.domain, rows, cache(join), options) for rows in sources]
        for table in tables:
            table.options = self._recalled(table.sample)
        return tables

    def read(
        self, report: Report, answers: Mapping[str, str], *, drop_missing: bool = False
    ) -> Update:
        """Update the inventory with the products, and open the stream of reviews."""
        domain, inventory = self.domain, self.inventory
        assert domain
        upload, currency = Upload(), ""
        self.table(report)
        if self.products_path:
            reader, name = self.listing_reader(domain, report), self.products_path.name
            upload = uploading.apply(inventory, reader, name, answers, drop_missing)
            inventory.told.note_formats(reader.options, upload.headers)
            currency = reader.currency
        elif not inventory.listings or drop_missing:
            raise InputError("A product file is needed: reviews alone can only be added.")
        inventory.told.note(self.options, upload.columns)
        derive(domain, inventory, report, upload.rows)
        if self.products_path and not (inventory.products and (upload.rows or upload.in_doubt)):
            reasons = ", ".join(f"{reason} ({count})" for reason, count in report.skipped.items())
            problem = f"holds no {domain.name}. Left out: {reasons}."
            skipped = [each for each in report.first_rows if each["outcome"] == "skipped"]
            if named := [repr(each["detail"]) for each in skipped if each["detail"]]:
                problem += f" The first is {named[0]}."
            raise InputError(problem, file=self.products_path.name)
        join = partial(joining.listings_by_key, inventory, upload)
        if self.options.least_reviews:
            self._drop_seldom_reviewed(upload, self.review_tables(join), report)
            derive(domain, inventory, Report(), {})
        tables = self.review_tables(join)
        for table in tables:
            inventory.told.note_formats(table.options, headers_of(table.sample))
        reviews = once_each(tables, report)
        currency = self.options.currency.upper() or currency * (currency != self.currency)
        return Update(inventory.products, reviews, currency, upload, bool(self.options.currency))

    def _drop_seldom_reviewed(
        self, upload: Upload, tables: list[ReviewTable], report: Report
    ) -> None:
        """Only among the products that are new."""
        least, owners = self.options.least_reviews, self.inventory.owners()
        reviews = defaultdict(set)
        for review in once_each(tables, Report()):
            reviews[owners[review.product]].add(review.identity)
        new = {listing.id: listing for listing in upload.new}
        dropped: set[str] = set()
        for product in self.inventory.products:
            if len(reviews[product.id]) < least and new.keys() >= set(product.listings):
                detail = f"{len(reviews[product.id])} for {new[product.listings[0]].name}"
                report.skip(upload.rows[new[product.listings[0]]], "too few reviews", detail)
                dropped.update(product.listings)
        listings = [each for each in self.inventory.listings if each.id not in dropped]
        if not any(owners.get(each.id) for each in listings):
            raise InputError(f"No product has {least} reviews.", Remedy("least_reviews"))
        self.inventory.listings = listings


def read_catalog(
    domain: Domain,
    products_path: Path | str,
    reviews_path: Path | str | None,
    options: Options,
    report: Report,
) -> CatalogRecords:
    """The records of a new catalog."""
    paths = Path(products_path), Path(reviews_path) if reviews_path else None
    return CatalogFiles(domain, *paths, options, Inventory()).read(report, {})
