"""Which column holds which field."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from critiquing.domain import PRICE, Domain
from critiquing.types import InputError, Remedy
from recsite.catalog.importers.cells.prices import CURRENCIES, named
from recsite.catalog.importers.cells.units import SPELLINGS, split_unit
from recsite.catalog.importers.formats import json_files
from recsite.catalog.importers.formats.rows import Row, header_key, headers_of, in_words, is_unknown
from recsite.catalog.importers.options import Options

Names = dict[str, tuple[str, ...]]

ASPECT = "review.rating."  # and a feature's key: the field of its stars


def _keys(headers: str) -> tuple[str, ...]:
    return tuple(map(header_key, headers.split(",")))


def _names(prefix: str = "", **fields: str) -> Names:
    return {prefix + field: _keys(headers) for field, headers in fields.items()}


PRODUCT_NAMES = _names(
    id="id, product id, parent asin, asin, handle, url handle, sku, item id, listing id, "
    "item number, article number, product code, uniq id, ean, gtin, key",
    name="name, product name, title, product title, item name, full name, product, model name, "
    "model, item, nome, nombre, nom, produkt, bezeichnung, название, наименование, "
    "naam, nazwa, název, nama, tên, produit, producto, prodotto, produto",
    bullets="bullets, features, bullet points, key features, highlights, specifications, specs, "
    "about this item, about product, feature, product highlight, short description, description, "
    "product description, body html",
    url="url, link, product url, product link, external url, permalink, page url",
    picture="picture, image, image url, img url, picture url, image src, image link, images, "
    "images large, images hi res, images src, images url, photo, img, img link, thumbnail, "
    "product image url, product image, product thumbnail",
    currency="currency, currency code, price currency",
    in_stock="in stock, is in stock, availability, stock status, availability status, available, "
    "is available, stock, stock quantity, stock qty, stock level, quantity in stock, inventory, "
    "inventory quantity, quantity available, current stock level, verfügbarkeit, lagerbestand, "
    "bestand, auf lager, disponibilité, en stock, disponibilidad, existencias, disponibilità, "
    "disponibilidade, estoque, voorraad, dostępność, dostupnost, наличие, в наличии, остаток",
)
REVIEW_NAMES = _names(
    "review.",
    product="parent asin, product id, product, asin, product handle, handle, sku, product sku, "
    "item id, listing id, comment post id, product name, product title, model, item, name, id",
    rating="rating, stars, overall, star rating, review rating, review score, score, "
    "user rating, ratings, rate, overall rating",
    title="title, review title, summary, headline, review headline, subject, review summary",
    text="text, review text, review, body, review body, content, review content, comment, "
    "comment content, reviews, comments, feedback, message, description",
    date="date, review date, timestamp, unix review time, review time, created at, created, "
    "review creation date, date created, comment date, date published, published at, posted, time",
    id="review id, comment id, id",
    reviewer="reviewer id, user id, customer id, author id, profile id",
    author="author, reviewer name, reviewer, user name, customer name, comment author, user, "
    "reviewer display name, display name, nickname",
    status="curated, status, review status, moderation status, approval status, publish status, "
    "comment approved, approved, is approved, published, is published, visible, is visible, "
    "state, review state, statut, estado, stato, статус, freigegeben, veröffentlicht, publié",
)
SALE_PRICES = _keys("sale price, special price, discounted price, offer price")
USUAL_PRICES = _keys(
    "final price, selling price, current price, "
    "price, variant price, regular price, unit price, retail price, list price, rrp, msrp, "
    "preço, precio, preis, prix, prezzo, prijs, cena, цена, pris, fiyat, harga, giá"
)
FEATURE_NAMES = {
    PRICE: (*SALE_PRICES, *USUAL_PRICES, "cost"),
    "brand": _keys(
        "brand, brands, brand name, manufacturer, make, maker, company, vendor, store, "
        "marke, hersteller, marque, merk, бренд"
    ),
}
_BOOKKEEPING = re.compile(
    r"\b(ids?|sku|upc|ean|gtin|isbn|mpn|barcode|index|column \d+|unnamed|ratings?|reviews?|stars"
    r"|price|mrp|msrp|discount|cost|tax\w*|stock|inventory|qty|position|published|status|visib\w+"
    r"|featured|date|url|link|images?|tags|variant|option ?\d|attribute \d|meta|shipping|download"
    r"|backorders|sold|gift card|seo|opinion|asin|rank|updated|created|modified"
    r"|availability|(part|model|item) (number|no)|colou?r( name)?$)\b"
)
# In `videos.url` and `shipping.price`, the last word is not the product's.
_OF_OTHERS = re.compile(
    r"(?:^|\.)(videos?|seller|shipping|tax|installment|subscription_cost|loyalty_program|brand"
    r"|manufacturer|categor(y|ies)|related\w*|similar\w*|accessories|bought_together)\.\w",
    re.IGNORECASE,
)
ABOUT_THE_LISTING = re.compile(
    r"\b(amazon\W?s? choice|prime$|best ?seller|sponsored|badges?|verified|promoted|popular"
    r"|trending|top rated|(editor|staff)\W?s? (choice|pick)|new arrival|pledge|deals?|offers?"
    r"|coupons?|sales?|bought|orders?|likes|votes?|seller|delivery|returnable|fulfill?\w+"
    r"|variations?|timestamp|scraped|crawled|(zip|post|postal) ?code|latitude|longitude|lat|lng)\b"
    r"|^(is )?(active|available|enabled|new|deleted|archived|page|source|phone( number)?)$"
)
_ROW_NUMBER = re.compile(r"((s|sr|sl|serial|row|line)\W*)?(no|nr|num|number|#|№)\.?|row|pos\.?")
# Specifications, though they have a word that is otherwise bookkeeping.
_LOOKALIKE = re.compile(
    r"image (stabili|sensor|process|resolution)|(energy|ip|water\w*|power|noise|efficiency) rating"
    r"|release date|download speed|^variant$"
)
_MODEL_NUMBER = re.compile(
    r"((item|product|manufacturer|mfr)\W*)?(mpn|modell?[oe]?|modèle|модель|herstellernummer"
    r"|(part|modell?) ?(name|number|nummer|no|code|#))\W*"
)
_COLOUR = re.compile(r"(\w+ )?(colou?r( name)?|farbe|couleur|colore|cor|kleur|kolor|barva|цвет)")
_NUMBERED = re.compile(r"(bullets?(points?)?|(key|product)?features?|highlights?)\d{1,2}")


def fields(domain: Domain | None) -> list[str]:
    """Every field that a column can be mapped to."""
    return [*product_names(domain), *review_names(domain)]


def review_names(domain: Domain | None) -> Names:
    return REVIEW_NAMES | {ASPECT + key: () for key in (domain.keys if domain else ())}


def product_names(domain: Domain | None) -> Names:
    """The headers that each field of a product goes by, the most trusted first."""
    if domain is None:
        return PRODUCT_NAMES | FEATURE_NAMES
    names = PRODUCT_NAMES | {
        "id": (*PRODUCT_NAMES["id"], header_key(f"{domain.noun} id")),
        "name": (
            *map(header_key, domain.listings.name_columns),
            *PRODUCT_NAMES["name"],
            *map(header_key, (f"{domain.noun} name", domain.noun)),
        ),
    }
    for key, feature in domain.features.items():
        if feature.direction:
            own = list(map(header_key, feature.reading.columns + feature.reading.parts))
            if key == PRICE and PRICE in own:  # a sale counts even where the domain names the price
                own[own.index(PRICE) : own.index(PRICE)] = SALE_PRICES
            generic = FEATURE_NAMES.get(key, ())
            bare = (*own, *generic, header_key(key), header_key(feature.label))
            names[key] = (*bare, *(f"{of}{name}" for of in ("product", "item") for name in bare))
    return names


def check_fields(domain: Domain | None, options: Options) -> None:
    known = fields(domain)
    for field in (*options.map, *options.units):
        if domain and field not in known:
            raise InputError(f"The field {field!r} is not one of {', '.join(known)}.")


@lru_cache(maxsize=4096)
def spellings(header: str) -> tuple[str, ...]:
    """A header whole, less its unit, and less the path that leads to it in a JSON record."""
    dots = () if _OF_OTHERS.search(header[:200]) else re.finditer(r"\.(?=\w)", header[:200])
    paths = [header, *(header[dot.end() :] for dot in dots)]
    return tuple(header_key(name) for path in paths for name in (path, _less_unit(path)))


def _less_unit(header: str) -> str:
    name, unit = split_unit(header[:200])
    is_unit = unit.casefold() in SPELLINGS or unit.casefold() in CURRENCIES
    return name if is_unit or header.endswith((")", "]")) else header


def matching(names: Sequence[str], headers: Sequence[str]) -> Iterator[str]:
    """The headers that go by one of the names: the least nested first, then the most trusted."""
    ranks = {name: rank for rank, name in reversed(list(enumerate(names))) if name}
    found = [
        (place // 2, ranks[spelling], place, order, header)
        for order, header in enumerate(headers)
        for place, spelling in enumerate(spellings(header))
        if spelling in ranks and header != json_files.HAS_REVIEWS
    ]
    return iter(dict.fromkeys(match[-1] for match in sorted(found)))


class Mapper:
    """Maps the fields of one kind of row: as told, and otherwise by their headers."""

    def __init__(self, names: Names, options: Options) -> None:
        self.names, self._currency = names, options.currency.upper()
        self.given = {field: column for field, column in options.map.items() if field in names}
        self._known = {name for each in names.values() for name in each}
        self._known |= set(map(header_key, self.given.values()))
        self._known.discard("")

    def is_field(self, header: str) -> bool:
        return not self._known.isdisjoint(spellings(header.strip())[:2])

    def map(self, rows: Sequence[Row]) -> dict[str, str]:
        """Each field's column. Of several that fit, one that has values wins."""
        headers = headers_of(rows)
        mapping = {
            field: _find(column, field, headers, rows)
            for field, column in self.given.items()
            if column
        }
        taken = {column for field, column in mapping.items() if field != "id"}
        for field, names in self.names.items():
            free = [header for header in matching(names, headers) if header not in taken]
            if field == PRICE and self._currency:
                free = _in_currency([self._currency], free) or free
            if free and field not in self.given:
                mapping[field] = next((h for h in free if has_values(rows, h)), free[0])
                taken.add(mapping[field])
        return {field: mapping[field] for field in self.names if field in mapping}


def is_bookkeeping(header: str) -> bool:
    """Whether a column is about the listing, as its stock or colour is, rather than the model."""
    return header == json_files.HAS_REVIEWS or bool(_BOOKKEEPING.search(in_words(header).lower()))


def is_model_number(header: str) -> bool:
    return bool(_MODEL_NUMBER.fullmatch(in_words(header).lower()))


def is_colour(header: str) -> bool:
    return bool(_COLOUR.fullmatch(in_words(header).lower()))


def _may_specify(header: str) -> bool:
    words = in_words(header).lower()
    is_about_listing = ABOUT_THE_LISTING.search(words) or _ROW_NUMBER.fullmatch(words)
    return bool(_LOOKALIKE.search(words)) or not (is_about_listing or is_bookkeeping(header))


def specification_columns(domain: Domain, headers: list[str], columns: dict[str, str]) -> list[str]:
    """The columns that describe the model or its colour, whether or not the domain reads them."""
    features = {
        column for key, column in columns.items() if key in domain.features and key != PRICE
    }
    names = product_names(domain)
    listed = [name for field in (*PRODUCT_NAMES, PRICE) for name in names.get(field, ())]
    others = {*matching(listed, headers), *columns.values()}
    others |= {header for header in headers if _NUMBERED.fullmatch(header_key(header))}
    return [
        header
        for header in headers
        if header in features
        or (is_model_number(header) and header != columns.get("name"))
        or (header not in others and (is_colour(header) or _may_specify(header)))
    ]


def bullet_columns(headers: list[str], columns: dict[str, str], options: Options) -> list[str]:
    """The one that was named, or else all that hold bullet points or a description."""
    if "bullets" in options.map:
        return [columns["bullets"]] if "bullets" in columns else []
    free = [h for h in headers if h == columns.get("bullets") or h not in columns.values()]
    numbered = [header for header in free if _NUMBERED.fullmatch(header_key(header))]
    return numbered + [
        h
        for h in matching(PRODUCT_NAMES["bullets"], free)
        if "." not in h or h == columns.get("bullets")
    ]


def priced_like(column: str, headers: list[str]) -> list[str]:
    """The headers that name no other currency than a price column's."""
    return _in_currency(named(split_unit(column)[1]), headers)


def _in_currency(codes: list[str], headers: list[str]) -> list[str]:
    stated = {header: set(named(split_unit(header[:200])[1])) for header in headers}
    return [h for h in headers if not (codes and stated[h] and stated[h].isdisjoint(codes))]


def has_values(rows: Sequence[Row], column: str) -> bool:
    return not all(is_unknown(row.cells.get(column, "")) for row in rows)


def missing(field: str, what: str, rows: Sequence[Row]) -> InputError:
    """No column is found for a field. Any of them could be the one."""
    headers = headers_of(rows)
    shown = ", ".join(repr(header[:60]) for header in headers[:100]) + ", …" * (len(headers) > 100)
    problem = f"has no column {what}. The columns are {shown}."
    return InputError(problem, Remedy("map", headers, field), file=rows[0].file)


def _find(column: str, field: str, headers: list[str], rows: Sequence[Row]) -> str:
    found = column if column in headers else next(matching([header_key(column)], headers), None)
    if found is None:
        raise missing(field, f"{column!r} for {field}", rows)
    return found
