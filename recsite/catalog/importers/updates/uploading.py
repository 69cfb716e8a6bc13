"""Laying an upload's rows over a catalog's listings. Only the columns that it has change."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from critiquing.domain import PRICE
from recsite.catalog.importers import mapping
from recsite.catalog.importers.formats.rows import Exact, Row, headers_of, is_unknown
from recsite.catalog.importers.products.listings import (
    BULLET_CHARACTERS,
    Listing,
    ListingReader,
    digest,
)
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.updates.inventory import OWN_FIELDS, Inventory, Origin, StoredListing
from recsite.catalog.importers.updates.matching import Matcher, Question
from recsite.catalog.importers.updates.sales import USUAL, copy_field, usual_prices

IN_DOUBT = "could be any of several products"
AGAIN = "the same listing again"
UNKNOWN_ID = "an id that no product has"
NOTHING: tuple[object, ...] = (None, "", [])


@dataclass
class Upload:
    """What a table of products did to the listings."""

    rows: dict[StoredListing, Row] = field(default_factory=dict)  # those that it has a row for
    new: set[StoredListing] = field(default_factory=set)
    questions: list[Question] = field(default_factory=list)
    in_doubt: int = 0  # rows left out, for want of an answer or because of one
    headers: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    has_reviews: bool = False  # in the same rows
    said: dict[str, dict[str, Any]] = field(default_factory=dict)  # each listing's fields, by id
    unread_prices: list[Row] = field(default_factory=list)  # whose listings keep their old ones


def apply(
    inventory: Inventory,
    reader: ListingReader,
    file: str,
    answers: Mapping[str, str],
    drop_missing: bool,
) -> Upload:
    """Update the inventory with the rows of the reader's table."""
    rows = reader.read()
    headers = headers_of(reader.table.rows)
    specifications = mapping.specification_columns(reader.domain, headers, reader.columns)
    matcher = Matcher(inventory, reader.columns, specifications, answers)
    matcher.match(rows)
    upload = Upload(questions=matcher.questions, headers=headers, columns=reader.columns)
    upload.has_reviews = reader.table.reviews is not None
    overlay = _Overlay(
        inventory, reader, file, upload, bool(specifications), usual_prices(reader, rows)
    )
    doubtful = {*matcher.skipped, *(question.row for question in matcher.questions)}
    upload.in_doubt = len(doubtful)
    known = {listing.id for listing in inventory.listings}
    matched = {row.id for row in matcher.found}
    for row in rows:
        listing = matcher.found.get(row)
        if row in doubtful:
            reader.report.skip(row.row, IN_DOUBT, row.name)
        elif not (listing or row.name):
            is_unknown = "name" not in reader.columns and row.id not in matched
            reason = UNKNOWN_ID if is_unknown else "no name" if "name" in reader.columns else AGAIN
            reader.report.skip(row.row, reason, row.id)
        else:
            if not listing:
                is_taken = row.id in known and not row.has_own_id
                key = f"{row.id} {digest(row.row.cells)}" if is_taken else row.id
                listing = StoredListing(key, has_own_id=row.has_own_id)
                listing.final = reader.table.is_export
                upload.new.add(listing)
            overlay.lay(row, listing)
            upload.rows[listing] = row.row
    if drop_missing:
        _drop_missing(inventory, upload, matcher, reader.table.is_export)
    inventory.listings += [listing for listing in upload.rows if listing in upload.new]
    return upload


def _drop_missing(inventory: Inventory, upload: Upload, matcher: Matcher, is_export: bool) -> None:
    """A row in doubt may be about any of its candidates, and an export's is about a product."""
    staying = {*upload.rows, *(each for doubt in upload.questions for each in doubt.candidates)}
    staying |= matcher.spared
    owners = inventory.owners()
    whole = {owners.get(each.id) for each in upload.rows} - {None} if is_export else set()
    inventory.listings = [
        each for each in inventory.listings if each in staying or owners.get(each.id) in whole
    ]


@dataclass
class _Overlay:
    inventory: Inventory
    reader: ListingReader
    file: str
    upload: Upload
    describes: bool  # whether the table has specifications, or is only a list of prices and such
    usual_prices: dict[Listing, tuple[str, float | None]]

    def lay(self, row: Listing, listing: StoredListing) -> None:
        is_new, cells = not listing.fields, row.row.cells
        given = self._given(row)
        if is_new:
            given |= {"url": row.url} if row.url else {}
        else:
            self._keep_what_is_echoed(row, listing, given)
            unread = self._keep_what_is_unread(row.row, listing, given)
            cells = {header: cell for header, cell in cells.items() if header not in unread}
            is_described = "bullets" in given or (self.describes and "name" in given)
            if is_described and not self.reader.table.is_export:
                listing.final = False
        if PRICE in given:
            self._keep_usual_price(row, listing, given)
        if row.has_own_id and "id" not in listing.origins and not self.reader.table.is_export:
            listing.origins["id"] = self._origin(row, "id")
        self.upload.said[listing.id] = given
        for key, value in given.items():
            self._set(row, listing, key, value)
        if not self.reader.table.is_export:
            listing.cells |= {header: cell[:BULLET_CHARACTERS] for header, cell in cells.items()}
            exact = [header for header, cell in cells.items() if isinstance(cell, Exact)]
            listing.exact = sorted({*exact, *(each for each in listing.exact if each not in cells)})
        listing.aliases = self.reader.table.aliases.get(row.row.number, listing.aliases)

    def _given(self, row: Listing) -> dict[str, Any]:
        """The fields that a row has a cell for."""
        read = {name: getattr(row, name) for name in OWN_FIELDS} | row.values
        read["bullets"] = list(row.bullets)
        return {
            key: read.get(key)
            for key, column in self.reader.columns.items()
            if key not in ("id", "currency") and (column in row.row.cells or read.get(key))
        } | ({"bullets": read["bullets"]} if row.bullets else {})

    def _keep_what_is_echoed(
        self, row: Listing, listing: StoredListing, given: dict[str, Any]
    ) -> None:
        """What only repeats the catalog is no news: a product's short name is not its listing's."""
        product = self._products.get(listing.id)
        column = self.reader.columns.get("name", "")
        is_known = column in listing.cells and listing.cells[column] == row.row.cells.get(column)
        is_shown = product and product.name == row.name
        is_first = listing.final and self.describes and not self.reader.table.is_export
        if not row.name or is_shown or (not is_first and (is_known or not row.has_own_id)):
            given.pop("name", None)
        if product and self.reader.table.is_export:
            shown = {"url": product.url, "picture": product.picture} | product.values
            for key in [key for key, value in given.items() if value == shown.get(key)]:
                del given[key]

    def _keep_what_is_unread(
        self, row: Row, listing: StoredListing, given: dict[str, Any]
    ) -> set[str]:
        """Only an empty cell clears a value. Gives the headers of the cells passed over."""
        unread = {}
        for key, column in self.reader.columns.items():
            is_lost = key in given and given[key] in NOTHING
            if (
                key == PRICE and self.reader.has_sale_prices
            ):  # where 0 too says that there is no sale
                is_lost = is_lost and set(filter(str.isdigit, row.cells[column])) != {"0"}
            if is_lost and row.cells[column].strip() and listing.fields.get(key) not in NOTHING:
                unread[column] = key
                del given[key]
        for header, cell in row.cells.items():
            is_error = cell.startswith("#") and is_unknown(cell)  # a spreadsheet's, such as #REF!
            if is_error and not is_unknown(listing.cells.get(header, "")):
                unread.setdefault(header, header)
        for header, key in unread.items():
            self.reader.report.put_aside(row, f"{key} keeps its old value", row.cells[header])
        if PRICE in unread.values():
            self.upload.unread_prices.append(row)
        return set(unread)

    def _keep_usual_price(
        self, row: Listing, listing: StoredListing, given: dict[str, Any]
    ) -> None:
        """A sale price stands beside the usual one, and an empty one brings that back."""
        if not self.reader.has_sale_prices:
            listing.fields.pop(USUAL, None)
            listing.origins.pop(USUAL, None)
        elif row in self.usual_prices:
            column, usual = self.usual_prices[row]
            is_unread = usual is None and row.row.cells[column].strip() and USUAL in listing.fields
            if not is_unread and listing.fields.get(USUAL, "") != usual:
                listing.fields[USUAL] = usual
                listing.origins[USUAL] = Origin(self._upload, row.row.number, column)
        elif given[PRICE] is not None:
            if USUAL not in listing.fields:
                copy_field(listing, PRICE, USUAL)
        elif listing.fields:
            del given[PRICE]
            if USUAL in listing.fields:
                copy_field(listing, USUAL, PRICE)
            if listing.fields.get(PRICE) is not None:
                self.upload.unread_prices.append(row.row)

    def _set(self, row: Listing, listing: StoredListing, key: str, value: Any) -> None:
        before, column = listing.origins.get(key), self.reader.columns.get(key, "")
        label = row.labels.get(key)
        is_same = listing.fields.get(key) == value and listing.labels.get(key) == label
        if before and before.column == column and is_same:
            return
        if before and key in self.reader.domain.features:
            listing.cells.pop(before.column, None)
        listing.fields[key], listing.origins[key] = value, self._origin(row, key)
        listing.labels.pop(key, None)
        if label:
            listing.labels[key] = label

    def _origin(self, row: Listing, key: str) -> Origin:
        return Origin(self._upload, row.row.number, self.reader.columns.get(key, ""))

    @cached_property
    def _upload(self) -> int:
        """An upload is noted when it first changes something."""
        self.inventory.uploads.append((self.file, datetime.date.today().isoformat()))
        return len(self.inventory.uploads) - 1

    @cached_property
    def _products(self) -> dict[str, ProductRecord]:
        return {key: product for product in self.inventory.products for key in product.listings}
