"""From files to a catalog's records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from critiquing.domain import Domain
from critiquing.types import InputError, Remedy
from recsite.catalog.importers import mapping
from recsite.catalog.importers.formats import json_files
from recsite.catalog.importers.formats.reader import RowReader
from recsite.catalog.importers.formats.rows import as_key, header_key, headers_of
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.products.listings import ListingReader
from recsite.catalog.importers.products.merging import Group, merge
from recsite.catalog.importers.products.table import ProductTable, product_table
from recsite.catalog.importers.records import CatalogRecords
from recsite.catalog.importers.report import Report
from recsite.catalog.importers.reviews.table import ReviewRows, ReviewTable, once_each


class CatalogFiles:
    """A catalog's files, with the table of its products, or of the first `most` of them."""

    def __init__(
        self,
        domain: Domain | None,
        path: Path | str,
        options: Options,
        report: Report,
        most: int = 0,
    ) -> None:
        self._domain, self._options, self._reader = domain, options, RowReader(path, options)
        self._mapper = mapping.Mapper(mapping.product_names(domain), options)
        self.products = product_table(self._reader, self._mapper, options, report, most)

    def columns(self) -> dict[str, str]:
        mapping.check_fields(self._domain, self._options)
        return self._mapper.map(self.products.rows)

    def reviews(
        self, path: Path | str | None, groups: list[Group], known: Mapping[str, str]
    ) -> list[ReviewTable]:
        """The reviews in a file of their own, beside the products, and within them."""
        reader, options = self._reader, self._options
        is_field = mapping.Mapper(mapping.review_names(self._domain), options).is_field
        sources: list[ReviewRows] = []
        is_nested = any(json_files.HAS_REVIEWS in row.cells for row in self.products.rows)
        within = self.products.reviews
        if path and not ((is_nested or within) and Path(path) == reader.path):
            sources.append(partial(RowReader(path, options).rows, is_field, reviews=True))
        elif options.review_sheet or reader.lists_reviews_too():
            sources.append(partial(reader.rows, is_field, reviews=True))
        if within and not options.review_sheet:
            sources.append(within)
        if is_nested:
            sources.append(lambda _: reader.nested_reviews())
        join = cache(partial(_products_by_key, groups, self.products, known))
        return [ReviewTable(self._domain, rows, join, options) for rows in sources]


def read_catalog(
    domain: Domain,
    products_path: Path | str,
    reviews_path: Path | str | None,
    options: Options,
    report: Report,
    known: Mapping[str, str] | None = None,
) -> CatalogRecords:
    """Read the products, and open the stream of reviews.

    `known` gives the product of each listing that the catalog already has, whose reviews are
    taken even if these files no longer list it.
    """
    files = CatalogFiles(domain, products_path, options, report)
    reader = ListingReader(domain, files.products, files.columns(), options, report)
    groups = merge(domain, reader.read(), report, final=files.products.is_export)
    if not groups:
        reasons = ", ".join(f"{reason} ({count})" for reason, count in report.skipped.items())
        problem = f"holds no {domain.name}. Left out: {reasons}."
        raise InputError(problem, file=Path(products_path).name)
    if options.least_reviews:
        tables = files.reviews(reviews_path, groups, known or {})
        groups = _well_reviewed(groups, tables, options.least_reviews, report)
    stream = once_each(files.reviews(reviews_path, groups, known or {}), report)
    return CatalogRecords([group.record() for group in groups], stream, reader.currency)


def _products_by_key(
    groups: Sequence[Group], table: ProductTable, known: Mapping[str, str], column: str
) -> dict[str, list[str]]:
    """The products that each value of the reviews' `column` can name.

    A column of the same name among the products counts most, then ids, then codes and names.
    """
    listed = [(each, group.listings[0].id) for group in groups for each in group.listings]
    if column == json_files.PARENT:
        return {as_key(json_files.place(listing.row)): [product] for listing, product in listed}
    headers = headers_of(table.rows)
    usual = mapping.PRODUCT_NAMES["id"] + mapping.PRODUCT_NAMES["name"]

    def by_cell(header: str) -> list[tuple[str, str]]:
        return [(as_key(each.row.cells.get(header, "")), product) for each, product in listed]

    same = list(mapping.matching([header_key(column)], headers))
    kinds = [
        *map(by_cell, same),
        [(listing.id, product) for listing, product in listed],
        *(by_cell(header) for header in mapping.matching(usual, headers) if header not in same),
        [
            (as_key(k), product)
            for each, product in listed
            for k in table.aliases.get(each.row.number, ())
        ],
        [(listing.name, product) for listing, product in listed],
        list(known.items()),
    ]
    products: dict[str, list[str]] = {}
    for pairs in kinds:
        for key, product in dict.fromkeys(pair for pair in pairs if pair[0] not in products):
            products.setdefault(key, []).append(product)
    products.pop("", None)
    return products


def _well_reviewed(
    groups: list[Group], tables: list[ReviewTable], least: int, report: Report
) -> list[Group]:
    counts = Counter(review.product for review in once_each(tables, Report()))
    kept = []
    for group in groups:
        first = group.listings[0]
        if counts[first.id] >= least:
            kept.append(group)
        else:
            report.skip(first.row, "too few reviews", f"{counts[first.id]} for {first.name}")
    if not kept:
        raise InputError(f"No product has {least} reviews.", Remedy("least_reviews"))
    return kept
