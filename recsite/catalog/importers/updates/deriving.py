"""From listings and corrections to products, which keep their ids from one time to the next."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from critiquing.domain import PRICE, Domain
from recsite.catalog.importers import mapping
from recsite.catalog.importers.formats.rows import Row, headers_of, in_words, is_unknown, one_line
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.products.listings import Listing, ListingReader
from recsite.catalog.importers.products.merging import Group, merge
from recsite.catalog.importers.products.table import ProductTable
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.importers.report import Report
from recsite.catalog.importers.updates.corrections import Corrections, of_kind
from recsite.catalog.importers.updates.inventory import OWN_FIELDS, Inventory, StoredListing

MOST_SPECIFICATIONS = 60
SPECIFICATION_CHARACTERS = 300

Specifications = dict[Listing, dict[str, str]]


def derive(
    domain: Domain, inventory: Inventory, report: Report, rows: Mapping[StoredListing, Row]
) -> None:
    """Set the inventory's products and homes. Only the listings in `rows` are reported on."""
    listings, specifications = _read(domain, inventory, report, rows)
    groups = _identified(_grouped(domain, inventory, listings, report), inventory)
    groups = _regrouped(groups, inventory.corrections)
    values = of_kind(inventory.corrections, "value")
    spellings: dict[tuple[str, str], str] = {}
    finished = {each.id: each.name for each in inventory.listings if each.has_finished_name}
    inventory.products = []
    for key, group in groups.items():
        group.name = finished.get(key, group.name)
        product = _corrected(domain, _product(key, group, specifications), values.get(key, {}))
        for name in product.values.keys() & domain.choice_keys:
            choice = str(product.values[name])
            product.values[name] = spellings.setdefault((name, choice.casefold()), choice)
        inventory.products.append(product)


def _read(
    domain: Domain, inventory: Inventory, report: Report, rows: Mapping[StoredListing, Row]
) -> tuple[dict[Listing, StoredListing], Specifications]:
    """Each listing with what its name and description add to its columns."""
    listings = {_listing(domain, each, rows.get(each)): each for each in inventory.listings}
    for listing in listings:
        listing.is_founder = inventory.homes.get(listing.id) == listing.id
    layouts = defaultdict(list)
    for listing, stored in listings.items():
        columns = tuple((key, origin.column) for key, origin in stored.origins.items())
        layouts[stored.final, columns].append(listing)
    options = Options(map={key: "" for key, column in inventory.told.map.items() if not column})
    specifications: Specifications = {}
    for (final, columns), same in layouts.items():
        table = ProductTable([listing.row for listing in same], is_export=final)
        ListingReader(domain, table, dict(columns), options, report).describe(same)
        specifications |= _specifications(domain, same, dict(columns))
    for listing, stored in listings.items():
        for key in stored.fields.keys() - stored.origins.keys():  # a product's own fill the gaps
            if key in domain.features and (key not in listing.values or key in listing.inferred):
                _take(listing, stored, key)
    return listings, specifications


def _listing(domain: Domain, stored: StoredListing, row: Row | None) -> Listing:
    get = stored.fields.get
    listing = Listing(
        Row(row.file, row.number, stored.cells) if row else Row("", 0, stored.cells),
        stored.id,
        stored.name,
        tuple(get("bullets") or ()),
        get("url") or "",
        get("picture") or "",
        has_own_id=stored.has_own_id,
        in_stock=get("in_stock"),
    )
    for key in domain.features:
        if key in stored.origins or stored.final:
            _take(listing, stored, key)
    return listing


def _take(listing: Listing, stored: StoredListing, key: str) -> None:
    if (value := stored.fields.get(key)) is not None:
        listing.values[key] = value
        if key in stored.labels:
            listing.labels[key] = stored.labels[key]


def _specifications(
    domain: Domain, listings: list[Listing], columns: dict[str, str]
) -> Specifications:
    """The cells that describe the model, and are neither a field nor a feature."""
    headers = headers_of(listing.row for listing in listings)
    labels = {
        header: one_line(in_words(header))
        for header in mapping.specification_columns(domain, headers, columns)
        if header not in columns.values() and in_words(header)
    }

    def of(cells: dict[str, str]) -> dict[str, str]:
        texts = ((labels[header], one_line(cells[header])) for header in cells if header in labels)
        kept = (
            (label[:1].upper() + label[1:], text)
            for label, text in texts
            if not is_unknown(text) and len(text) <= SPECIFICATION_CHARACTERS and "://" not in text
        )
        return dict(islice(kept, MOST_SPECIFICATIONS))

    return {listing: of(listing.row.cells) for listing in listings} if labels else {}


def _grouped(
    domain: Domain, inventory: Inventory, listings: dict[Listing, StoredListing], report: Report
) -> list[Group]:
    """In the order of the listings. A product that came finished keeps all that it had."""

    def home(listing: Listing) -> str:
        return inventory.homes.get(listing.id, listing.id)

    finished = {home(listing) for listing, stored in listings.items() if stored.final}
    whole: dict[str, Group] = {}
    for group in merge(domain, [each for each in listings if home(each) in finished], report, True):
        whole.setdefault(home(group.listings[0]), Group([])).listings += group.listings
    others = [each for each in listings if home(each) not in finished]
    groups = [*whole.values(), *merge(domain, others, report, False)]
    order = {listing: place for place, listing in enumerate(listings)}
    return sorted(groups, key=lambda group: min(map(order.__getitem__, group.listings)))


def _identified(groups: list[Group], inventory: Inventory) -> dict[str, Group]:
    """Each group under the id of the product that it was, or else of the listing that speaks."""
    homes = inventory.homes
    live = {key for product in inventory.products for key in product.listings}
    claims = [
        (listing.id not in live, homes[listing.id] != listing.id, place, homes[listing.id])
        for place, group in enumerate(groups)
        for listing in group.listings
        if listing.id in homes
    ]
    ids: dict[Group, str] = {}
    taken: set[str] = set()
    for *_, place, key in sorted(claims):
        if groups[place] not in ids and key not in taken:
            ids[groups[place]] = key
            taken.add(key)
    for group in groups:
        if group not in ids:
            key = group.listings[0].id
            while key in taken:
                key += "+"
            ids[group] = key
            taken.add(key)
    now = {listing.id: ids[group] for group in groups for listing in group.listings}
    absorbed = {homes[key]: new for key, new in now.items() if key in homes}
    for key, old in homes.items():
        homes[key] = old if old in taken else absorbed.get(old, old)
    homes |= now
    return {ids[group]: group for group in groups}


def _regrouped(groups: dict[str, Group], corrections: Corrections) -> dict[str, Group]:
    apart = of_kind(corrections, "split")
    result = {}
    for key, group in groups.items():
        leaving = [each for each in group.listings if each.id in apart and each.id not in groups]
        if len(leaving) == len(group.listings):
            leaving = leaving[1:]
        result[key] = Group([each for each in group.listings if each not in leaving], group.name)
        result |= {each.id: Group([each]) for each in leaving}
    moved: dict[str, str] = {}
    for key, fields in sorted(of_kind(corrections, "join").items()):
        target = fields[""]
        while target in moved:
            target = moved[target]
        if key in result and target in result and key != target:
            result[target].listings += result.pop(key).listings
            moved[key] = target
    return result


def _unfit_to_speak(listing: Listing) -> tuple[bool, bool]:
    return PRICE not in listing.values, listing.in_stock is False


def _product(key: str, group: Group, specifications: Specifications) -> ProductRecord:
    """The listing whose id a product has speaks for it, as long as it can be bought."""
    own = min(group.listings, key=lambda listing: listing.id != key)
    listings = sorted(group.listings, key=lambda each: (_unfit_to_speak(each), each is not own))
    speaker, record = listings[0], Group(listings, group.name or own.name).record()
    labels = {name: label for name, label in own.labels.items() if name not in speaker.values}
    return replace(
        record,
        id=key,
        values=own.values | speaker.values,
        labels=labels | speaker.labels,
        specifications=specifications.get(own, {}),
    )


def _corrected(domain: Domain, product: ProductRecord, fields: dict[str, Any]) -> ProductRecord:
    values, labels = product.values, product.labels
    for key in fields.keys() & domain.features.keys():
        feature, value = domain.features[key], fields[key]
        if tier := next((each for each in feature.reading.tiers if each.label == value), None):
            values[key], labels[key] = tier.value, tier.label
        elif value == "":
            values.pop(key, None)
            labels.pop(key, None)
        elif isinstance(value, str) == (feature.direction == "choice"):  # or its tier has gone
            values[key] = value
            labels.pop(key, None)
    own = {key: fields[key] for key in OWN_FIELDS if key in fields}
    return replace(product, **own) if own else product
