"""Each row of a product table as a listing, with its values read from cells and from prose."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import urlsplit

from critiquing.domain import PRICE, Domain, Feature
from critiquing.domain.patterns import compiled
from recsite.catalog.importers import limits, mapping
from recsite.catalog.importers.cells import stock
from recsite.catalog.importers.cells.answers import NO, YES
from recsite.catalog.importers.cells.number_columns import (
    CELL_CHARACTERS,
    NumberColumn,
    PriceColumn,
)
from recsite.catalog.importers.formats.rows import (
    Row,
    as_key,
    clean,
    header_key,
    headers_of,
    is_unknown,
    one_line,
    plain,
)
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.products.prose import Disagreement, Prose, captured
from recsite.catalog.importers.products.table import ProductTable
from recsite.catalog.importers.report import Report

BULLET_CHARACTERS = 5000
CHOICE_CHARACTERS = 100

_ASIN = re.compile(r"B[\dA-Z]{9}|\d{9}[\dX]")
_RELATIVE_PICTURE = re.compile(r"([\w-]+/)*[\w-]+\.(svg|png|jpe?g|webp|gif)", re.IGNORECASE)


@dataclass(eq=False)
class Listing:
    row: Row
    id: str
    name: str
    bullets: tuple[str, ...]
    url: str
    picture: str
    values: dict[str, float | str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    details: dict[str, str] = field(default_factory=dict)
    inferred: set[str] = field(default_factory=set)  # the features that are "no" by its silence
    has_own_id: bool = True
    tabulated: int = 0  # how many of its specifications came from columns
    written: dict[str, str] = field(default_factory=dict)  # its specification cells, by header
    in_stock: bool | None = None
    is_founder: bool = False  # a product has its id already

    @property
    def specifications(self) -> dict[str, float]:
        return {k: v for k, v in self.values.items() if k != PRICE and not isinstance(v, str)}


@dataclass
class ListingReader:
    """Reads the listings of one table."""

    domain: Domain
    table: ProductTable
    columns: dict[str, str]
    options: Options
    report: Report

    def __post_init__(self) -> None:
        self.currency = self.options.currency.upper()
        self._headers = headers_of(self.table.rows)
        self._bullets = mapping.bullet_columns(self._headers, self.columns, self.options)

    def in_currency(self, currency: str) -> "ListingReader":
        """A reader of prices in this currency, unless they are said to be in another."""
        if self.options.currency or PRICE not in self.columns.keys() & self.domain.features:
            return self
        options, doubts = self.options.model_copy(update={"currency": currency}), Report()
        trial = replace(self, options=options, report=doubts)
        trial.read_feature(PRICE, [Listing(row, "", "", (), "", "") for row in self.table.rows])
        is_other = f"{PRICE} is in another currency" in doubts.set_aside
        return self if is_other else replace(self, options=options)

    def read(self) -> list[Listing]:
        """Each row with what its columns say, and an id. One that has an id may lack a name."""
        listings = [listing for row in self.table.rows if (listing := self._listing(row))]
        for key, feature in self.domain.features.items():
            if feature.direction and key in self.columns:
                self.read_feature(key, listings)
        self._give_ids(listings)
        self._link_to_amazon(listings)
        return listings

    def describe(self, listings: list[Listing]) -> None:
        """Add what names and descriptions say, and all that tells one model from another."""
        for listing in listings:
            listing.tabulated = len(listing.specifications)
        if not self.table.is_export:
            features = {k: f for k, f in self.domain.features.items() if f.direction}
            self._read_prose(features, listings)
            if self.domain.listings.codes or self.domain.listings.details:
                self._read_details(listings)
            else:
                self._keep_unread(listings)
            self._keep_written(listings)

    def _cell(self, row: Row, field: str) -> str:
        cell = row.cells.get(self.columns.get(field, ""), "")
        return "" if not cell or is_unknown(cell) else cell

    def _listing(self, row: Row) -> Listing | None:
        name, key = one_line(self._cell(row, "name")), as_key(self._cell(row, "id"))
        if not (name or key):
            self.report.skip(row, "no name", key)
        elif len(name) > limits.NAME_CHARACTERS:
            self.report.skip(row, f"a name of over {limits.NAME_CHARACTERS:,} characters", name)
        else:
            bullets = _bullets([row.cells.get(column, "") for column in self._bullets])
            url, picture = self._address(row, "url"), self._address(row, "picture")
            return Listing(row, key, name, bullets, url, picture, in_stock=self._in_stock(row))
        return None

    def _in_stock(self, row: Row) -> bool | None:
        if not (cell := row.cells.get(self.columns.get("in_stock", ""), "")):
            return None
        if (answer := stock.in_stock(cell)) is None and not is_unknown(cell):
            self.report.put_aside(row, "availability cannot be read", cell)
        return answer

    def _address(self, row: Row, field: str) -> str:
        if not (cell := self._cell(row, field)):
            return ""
        cell = clean(cell)
        first = re.split(r"\n|[,|;]\s*(?=https?://)", cell)[0].rstrip().replace(" ", "%20")
        if not first or _is_web_address(first):
            return first
        if field == "picture" and len(first) < 200 and _RELATIVE_PICTURE.fullmatch(first):
            return first
        self.report.put_aside(row, f"{field} is not an http(s) address", cell)
        return ""

    def read_feature(self, key: str, listings: list[Listing]) -> None:
        """Read a feature's column. JSON records that lack it may have one of its other names."""
        feature, column = self.domain.features[key], self.columns[key]
        if key == PRICE and key not in self.options.map:
            self._fill_sale_prices(column)
        self._read_column(key, feature, column, listings)
        if key in self.options.map or key == PRICE:
            return
        taken = set(self.columns.values())
        free = [header for header in self._headers if header not in taken]
        parts = [header_key(part) for part in feature.reading.parts]
        if any(mapping.matching(parts, [column])):
            for part in mapping.matching(parts, free):
                self._read_numbers(key, feature, part, listings)
            return
        for other in mapping.matching(mapping.product_names(self.domain)[key], free):
            listings = [listing for listing in listings if column not in listing.row.cells]
            self._read_column(key, feature, column := other, listings)

    @cached_property
    def has_sale_prices(self) -> bool:
        return any(mapping.matching(mapping.SALE_PRICES, [self.columns.get(PRICE, "")]))

    def usual_price_columns(self) -> list[str]:
        """Those that stand beside a column of sale prices."""
        if not self.has_sale_prices or PRICE not in self.domain.features:
            return []
        alike = mapping.priced_like(self.columns[PRICE], self._headers)
        return list(mapping.matching(mapping.USUAL_PRICES, alike))

    def _fill_sale_prices(self, column: str) -> None:
        """A product that is not on sale costs its usual price."""
        for other in self.usual_price_columns():
            for row in self.table.rows:
                if other in row.cells and not re.search("[1-9]", row.cells.get(column, "")):
                    row.cells[column] = row.cells[other]

    def _read_column(
        self, key: str, feature: Feature, column: str, listings: list[Listing]
    ) -> None:
        prose = Prose(feature)
        cells = (one_line(each.row.cells.get(column, "")[:CELL_CHARACTERS]) for each in listings)
        if feature.direction == "choice":
            _set_choices(listings, key, prose, list(cells))
        elif feature.direction == "yes_no":
            for listing, cell in zip(listings, cells, strict=True):
                self._read_answer(key, prose, listing, plain(cell))
        else:
            if feature.reading.tiers:
                for listing, cell in zip(listings, cells, strict=True):
                    _set_tier(listing, key, prose, plain(cell))
            unread = [listing for listing in listings if key not in listing.values]
            self._read_numbers(key, feature, column, unread)

    def _read_numbers(
        self, key: str, feature: Feature, header: str, listings: list[Listing]
    ) -> None:
        """Add a column's numbers to what the listings have."""
        rows = [listing.row for listing in listings]
        kind = PriceColumn if key == PRICE else NumberColumn
        currency = self.columns.get("currency", "")
        column = kind(key, feature, header, self.table, rows, self.options, self.report, currency)
        for listing, value in zip(listings, column.values(), strict=True):
            if value is not None:
                listing.values[key] = float(listing.values.get(key, 0)) + value
        if isinstance(column, PriceColumn):
            self.currency = column.currency

    def _read_answer(self, key: str, prose: Prose, listing: Listing, cell: str) -> None:
        word = re.split(r"[\s,;(]", cell.casefold())[0]
        is_word = word == cell.casefold() or (len(word) > 1 and word.isalpha())
        if is_word and word in YES | NO and (word == cell.casefold() or not is_unknown(cell)):
            listing.values[key] = float(word in YES)
        elif (claim := prose.claim(cell)) is not None:
            listing.values[key] = float(claim)
        elif not is_unknown(cell):
            self.report.put_aside(listing.row, f"{key} cannot be read", cell)

    def _read_prose(self, features: dict[str, Feature], listings: list[Listing]) -> None:
        # An answer of "no" rests on the other values, so those come first.
        keys = sorted(features, key=lambda key: features[key].direction == "yes_no")
        finders = {key: Prose(features[key]) for key in keys if self.options.map.get(key) != ""}
        for listing in listings:
            name, bullets = plain(listing.name), plain("\n".join(listing.bullets))
            for key, prose in finders.items():
                if key not in listing.values:
                    self._find(listing, key, prose, name, bullets)

    def _find(self, listing: Listing, key: str, prose: Prose, name: str, bullets: str) -> None:
        value: float | str | None = None
        if prose.feature.direction == "choice":
            value = prose.choice(name)
        elif prose.feature.direction == "yes_no":
            text = f"{name}\n{bullets}"
            claim = prose.claim(text)
            if claim is not None:
                value = float(claim)
            elif key not in self.columns and self._describes(listing) and prose.is_silent(text):
                value = 0.0
                listing.inferred.add(key)
        elif prose.reading.tiers:
            _set_tier(listing, key, prose, name, bullets)
        else:
            try:
                value = prose.number(name, bullets)
            except Disagreement as disagreement:
                self.report.put_aside(listing.row, f"{key} is stated two ways", str(disagreement))
        if value is not None:
            listing.values[key] = value

    def _describes(self, listing: Listing) -> bool:
        """Whether the bullet points go into the product's specifications."""
        if not (bullets := "\n".join(listing.bullets)):
            return False
        features = (self.domain.features[key] for key in listing.specifications)
        return any(compiled(*f.reading.patterns, owner=f.label).search(bullets) for f in features)

    def _read_details(self, listings: list[Listing]) -> None:
        for detail, reading in self.domain.listings.details.items():
            names = [header_key(column) for column in reading.columns]
            column = next(mapping.matching(names, self._headers), "")
            patterns = [compiled(pattern, owner=detail) for pattern in reading.patterns]
            for listing in listings:
                cell = one_line(listing.row.cells.get(column, "")[:CELL_CHARACTERS])
                found = (p.search(text) for text in (cell, listing.name) if text for p in patterns)
                if match := next(filter(None, found), None):
                    listing.details[detail] = captured(match)
                elif not patterns and not is_unknown(cell):
                    listing.details[detail] = cell

    def _keep_unread(self, listings: list[Listing]) -> None:
        """Where the domain does not say what tells models apart, any cell left unread may."""
        fields = {column: field for field, column in self.columns.items()}
        readable = {"bullets", *self.domain.features} - {PRICE}
        telling = {
            header
            for header in self._headers
            if fields.get(header, "bullets") in readable and not mapping.is_bookkeeping(header)
        }
        for listing in listings:
            listing.details = {
                header: one_line(cell[:BULLET_CHARACTERS])
                for header, cell in listing.row.cells.items()
                if header in telling
                and fields.get(header) not in listing.values
                and not is_unknown(cell)
            }

    def _keep_written(self, listings: list[Listing]) -> None:
        headers = mapping.specification_columns(self.domain, self._headers, self.columns)
        for listing in listings:
            cells = ((header, listing.row.cells.get(header, "")) for header in headers)
            listing.written = {
                h: one_line(c[:CELL_CHARACTERS]) for h, c in cells if not is_unknown(c)
            }

    def _give_ids(self, listings: list[Listing]) -> None:
        """A listing without an id goes by its name, with its specifications if that is shared."""
        column = next(mapping.matching(mapping.PRODUCT_NAMES["name"][:2], self._headers), "")
        unnumbered = [listing for listing in listings if not listing.id]
        for listing in unnumbered:
            listing.has_own_id = False
            listing.id = as_key(listing.row.cells.get(column, "")) or listing.name
        uses = Counter(listing.id for listing in listings)
        namesakes = {
            each: replace(each, values=dict(each.values), labels={}, details={}, inferred=set())
            for each in unnumbered
            if uses[each.id] > 1
        }
        replace(self, report=Report()).describe(list(namesakes.values()))
        firsts: dict[str, Listing] = {}
        for listing, whole in namesakes.items():
            values = sorted(item for item in whole.values.items() if item[0] != PRICE)
            listing.id += f" {digest((whole.name, values, whole.details))}"
            if firsts.setdefault(listing.id, whole).written != whole.written:
                listing.id += f" {digest(sorted(whole.written.items()))}"
        for listing in listings:
            if len(listing.id) > limits.ID_CHARACTERS:
                listing.id = f"{listing.id[: limits.ID_CHARACTERS - 9]} {digest(listing.id)}"

    def _link_to_amazon(self, listings: list[Listing]) -> None:
        """Amazon's data holds no links, but a product's id there is its address."""
        if "url" in self.columns | self.options.map or self.currency not in ("", "USD"):
            return
        is_named = "asin" in header_key(self.columns.get("id", ""))
        if is_named or any("amazon.com/" in listing.picture for listing in listings):
            for listing in listings:
                if _ASIN.fullmatch(listing.id):
                    listing.url = f"https://www.amazon.com/dp/{listing.id}"


def digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=4).hexdigest()


def _set_choices(listings: list[Listing], key: str, prose: Prose, cells: list[str]) -> None:
    """Spellings that differ only in letter case are one choice, spelled as most rows do."""
    usual: dict[str, str] = {}
    choices = {}
    for cell, _ in Counter(cells).most_common():
        bare = plain(cell).casefold().rstrip(".")
        if not is_unknown(cell):
            choices[cell] = usual.setdefault(bare, prose.spelled(bare) or cell[:CHOICE_CHARACTERS])
    for listing, cell in zip(listings, cells, strict=True):
        if cell in choices:
            listing.values[key] = choices[cell]


def _set_tier(listing: Listing, key: str, prose: Prose, *texts: str) -> None:
    if tier := prose.tier(*texts):
        listing.values[key], listing.labels[key] = tier.value, tier.label


def _bullets(cells: list[str]) -> tuple[str, ...]:
    texts = [clean(cell[: 10 * BULLET_CHARACTERS]) for cell in cells if not is_unknown(cell)]
    lines = re.split(r"\n|\\n|•", "\n".join(texts)[:BULLET_CHARACTERS])
    return tuple(dict.fromkeys(filter(None, (" ".join(line.split()) for line in lines))))


def _is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    is_sound = address.isprintable() and len(address) <= limits.ADDRESS_CHARACTERS
    return is_sound and parts.scheme in ("http", "https") and bool(parts.hostname)
