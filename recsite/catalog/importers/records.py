"""What an importer hands on, whatever the files looked like."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class ProductRecord:
    """One model. Its values, link and picture come from the listing that speaks for it."""

    id: str
    name: str
    values: dict[str, float | str]  # in the domain's units; yes/no is 1/0; unknown is left out
    labels: dict[str, str] = field(default_factory=dict)  # values in words, such as "Core i5"
    bullets: tuple[str, ...] = ()
    url: str = ""
    picture: str = ""
    listings: tuple[str, ...] = ()  # the ids of all the listings merged into it
    in_stock: bool | None = None  # whether any of its listings is; None where the file does not say
    specifications: dict[str, str] = field(default_factory=dict)  # its other columns, by label


class ReviewRecord(NamedTuple):
    """One review of one listing. Listings that share a review each get a record of it."""

    product: str  # the listing's id
    identity: int  # a signed 64-bit digest, equal for the same review in any product or file
    stars: float | None
    title: str
    text: str
    date: datetime.date | None
    reviewer: str  # empty unless the source has real reviewer ids
    aspect_stars: dict[str, float] = {}  # 1 to 5 by feature key; shared, so never to be changed
    source_id: str = ""
    author: str = ""  # a display name, by which an edited review is known again; not stored


@dataclass(frozen=True)
class CatalogRecords:
    """A catalog as read. The reviews stream, and none is repeated within a product."""

    products: list[ProductRecord]
    reviews: Iterator[ReviewRecord]
    currency: str  # an ISO 4217 code, or empty if the files do not say
