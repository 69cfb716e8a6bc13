"""A catalog's listings after a change of its features."""

from critiquing.domain import Domain, Feature
from critiquing.types import InputError
from recsite.catalog.importers import mapping
from recsite.catalog.importers.cells.units import SPELLINGS, Units
from recsite.catalog.importers.formats.rows import Row, as_cell, headers_of
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.products.listings import Listing, ListingReader
from recsite.catalog.importers.products.prose import rounded
from recsite.catalog.importers.products.table import ProductTable
from recsite.catalog.importers.report import Report
from recsite.catalog.importers.updates.inventory import Inventory, Origin, StoredListing

MEASURED = ("more", "less", "target")


def conversion(old: Feature, new: Feature | None) -> float | None:
    """What turns a value of `old` into one of `new`. A unit that is not known was respelled."""
    if new is None or not old.direction:
        return None
    if old.direction not in MEASURED or new.direction not in MEASURED:
        return 1 if old.direction == new.direction else None
    before, after = Units(old), Units(new)
    is_other = before.own in SPELLINGS and after.own in SPELLINGS
    return after.factors.get(before.own, None if is_other else 1)


def adapt(inventory: Inventory, old: Domain, new: Domain) -> None:
    """Convert the values that there are, and look in the stored cells for those that are not."""
    for key, feature in old.features.items():
        factor = conversion(feature, new.features.get(key))
        if feature.direction and factor != 1:
            _convert(inventory, key, feature, factor)
    changed = [
        key
        for key, feature in new.features.items()
        if feature.direction and _reading(feature) != _reading(old.features.get(key))
    ]
    if changed and inventory.listings:
        _read_again(inventory, new, changed)


def _reading(feature: Feature | None) -> object:
    return feature and feature.model_dump(exclude={"vocabulary", "help"})


def _convert(inventory: Inventory, key: str, feature: Feature, factor: float | None) -> None:
    for listing in inventory.listings:
        if factor is None:
            _give_up(listing, key, feature)
        elif listing.fields.get(key) is not None:
            listing.fields[key] = float(rounded(listing.fields[key] * factor))
    for subject, value in list(inventory.corrections.items()):
        if subject.kind == "value" and subject.field == key:
            if factor is None:
                del inventory.corrections[subject]
            elif not isinstance(value, str):
                inventory.corrections[subject] = float(rounded(value * factor))


def _give_up(listing: StoredListing, key: str, feature: Feature) -> None:
    """The value stays as a cell, where a later feature can find it."""
    value, label = listing.fields.pop(key, None), listing.labels.pop(key, None)
    origin = listing.origins.pop(key, None)
    if value is not None and not (origin and origin.column in listing.cells):
        text = label or as_cell(bool(value) if feature.direction == "yes_no" else value)
        listing.cells[feature.label] = f"{text} {feature.unit}".strip()


def _read_again(inventory: Inventory, domain: Domain, keys: list[str]) -> None:
    stored = inventory.listings
    rows = [Row("The stored listings", n, each.typed_cells()) for n, each in enumerate(stored, 1)]
    used = {key: origin.column for each in stored for key, origin in each.origins.items()}
    headers = headers_of(rows)
    told = {key: column for key, column in (used | inventory.told.map).items() if column in headers}
    told |= {key: "" for key, column in inventory.told.map.items() if not column}
    found = mapping.Mapper(mapping.product_names(domain), Options(map=told)).map(rows)
    options = Options(units=inventory.told.units_of(found), currency=inventory.currency)
    reader = ListingReader(domain, ProductTable(rows), found, options, Report())
    for key in filter(found.get, keys):
        lacking = {
            Listing(row, each.id, each.name, (), "", ""): each
            for row, each in zip(rows, stored, strict=True)
            if each.fields.get(key) is None and found[key] in row.cells
        }
        try:
            reader.read_feature(key, list(lacking))
        except InputError as error:
            raise InputError(f"{error} Upload the file again, to say which.") from error
        for read, each in lacking.items():
            each.fields[key] = read.values.get(key)
            each.labels |= read.labels
            if origin := each.origins.get(key) or each.origins.get("name"):
                each.origins[key] = Origin(origin.upload, origin.row, found[key])
