"""Sale prices, beside which a listing keeps its usual price for when the sale ends."""

from contextlib import suppress
from dataclasses import replace

from critiquing.domain import PRICE
from critiquing.types import InputError
from recsite.catalog.importers.products.listings import Listing, ListingReader
from recsite.catalog.importers.report import Report
from recsite.catalog.importers.updates.inventory import Inventory, StoredListing

USUAL = "usual price"  # a field of the listings whose last price came from a column of sale prices


def usual_prices(
    reader: ListingReader, rows: list[Listing]
) -> dict[Listing, tuple[str, float | None]]:
    """The column and value that each row has beside its sale price."""
    found: dict[Listing, tuple[str, float | None]] = {}
    told = reader.options.model_copy(update={"currency": reader.currency, "map": {}})
    for column in reader.usual_price_columns():
        copies = {
            row: replace(row, values={})
            for row in rows
            if column in row.row.cells and found.get(row, ("", None))[1] is None
        }
        other = replace(
            reader, columns=reader.columns | {PRICE: column}, options=told, report=Report()
        )
        with suppress(InputError):  # a doubt about a price that is not shown stops nothing
            other.read_feature(PRICE, list(copies.values()))
        for row, copy in copies.items():
            price = copy.values.get(PRICE)
            found[row] = column, None if price is None else float(price)
    return found


def copy_field(listing: StoredListing, source: str, target: str) -> None:
    listing.fields[target] = listing.fields.get(source)
    listing.origins.pop(target, None)
    if source in listing.origins:
        listing.origins[target] = listing.origins[source]


def forget_usual_prices(inventory: Inventory, headers: list[str]) -> None:
    """Those that are in the old currency, since a table with these headers did not give them."""
    for listing in inventory.listings:
        origin = listing.origins.get(USUAL)
        if USUAL in listing.fields and not (origin and origin.column in headers):
            listing.fields[USUAL] = None
