"""Which stored reviews a snapshot has, and whose they are.

Keeping this in arrays spares the review table an index on identity, which would be rewritten at
random by every batch of a large import.
"""

import datetime
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from itertools import compress, repeat
from operator import attrgetter
from typing import Any, Self

import numpy as np
from django.db.models import Max
from numpy.lib.recfunctions import require_fields
from numpy.typing import NDArray

from critiquing.types import Bools, Ints
from recsite.catalog.importers.records import ReviewRecord
from recsite.catalog.models import Review
from recsite.catalog.storage import files
from recsite.catalog.storage.writing import Writer, batches

BATCH_REVIEWS = 4000
BATCH_CHARACTERS = 1 << 20
FACTS = np.dtype(
    [
        ("identity", "<i8"),  # which covers its text
        ("length", "<i4"),
        ("stars", "<f4"),
        ("day", "<i4"),  # the date's ordinal, or 0
        ("reviewer", "<i8"),  # a digest of their id, or 0
        ("number", "<i4"),  # of its row
        ("marks", "<i8"),  # a digest of its stars per aspect, or 0
    ]
)


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little", signed=True)


@dataclass(frozen=True)
class Ledger:
    """R reviews in order of identity, and L links to products: by product, then newest first."""

    facts: NDArray[Any]  # (R,) of FACTS
    product: Ints  # (L,)
    review: Ints  # (L,) a place in `facts`

    @classmethod
    def empty(cls) -> Self:
        return cls(np.empty(0, FACTS), np.empty(0, np.int32), np.empty(0, np.int32))

    @classmethod
    def of(cls, facts: NDArray[Any], product: Ints, identity: Ints) -> Self:
        """Keep each link once, and the first facts of each linked review."""
        linked, review = np.unique(identity, return_inverse=True)
        known, first = np.unique(facts["identity"], return_index=True)
        facts = facts.take(first[np.searchsorted(known, linked)])
        newest = np.lexsort((facts["number"], -facts["day"]))
        rank = np.empty_like(newest)
        rank[newest] = np.arange(len(newest))
        links = np.sort(product.astype(np.int64) << 32 | rank[review])
        links = links[np.diff(links, prepend=-1) != 0]
        return cls(facts, (links >> 32).astype("<i4"), newest[links & 0xFFFFFFFF].astype("<i4"))

    @classmethod
    def load(cls, dataset_id: int) -> Self:
        arrays = files.load_arrays(dataset_id, "ledger")
        facts = require_fields(arrays["facts"], FACTS)  # format 1 has fewer; the rest are 0
        return cls(facts, arrays["product"], arrays["review"])

    def save(self, dataset_id: int) -> None:
        files.save_arrays(dataset_id, "ledger", vars(self), compress=False)

    @property
    def newest_date(self) -> datetime.date | None:
        """The date of the latest review, leaving out any that are dated in the future."""
        days = self.facts["day"]
        newest = days[days <= datetime.date.today().toordinal() + 1].max(initial=0)
        return datetime.date.fromordinal(newest) if newest else None


def store_reviews(
    writer: Writer,
    records: Iterable[ReviewRecord],
    rows: Mapping[str, int],
    before: Ledger,
    heirs: Ints,
    progress: Callable[[int], None],
) -> tuple[Ledger, int]:
    """Write the reviews that are new or changed, and say how many they were.

    `rows` places each product id on the product axis. `heirs` does so for each product of
    `before`, with -1 where its reviews are not carried over. A review that is carried over, and
    is read again with no stars per aspect, keeps those that it had.
    """
    catalog = writer.catalog_id
    stored = Review.objects.filter(catalog_id=catalog).aggregate(last=Max("number"))
    first_number = number = (stored["last"] or 0) + 1
    known = np.ascontiguousarray(before.facts["identity"])
    inherited = heirs[before.product] >= 0
    marked = before.facts.take(np.unique(before.review[inherited]))
    marked = marked[marked["marks"] != 0]
    seen: set[int] = set()
    facts, products, identities, read = [], [], [], 0
    for batch in _batches(records):
        product, identity, stars, title, text, date, reviewer, given = zip(*batch, strict=True)
        unmarked = [key for key, new in zip(identity, given, strict=True) if not new]
        earlier = aspect_stars(catalog, _among(marked, unmarked))
        marks = [_encode(new or earlier.get(key)) for key, new in zip(identity, given, strict=True)]
        found = np.zeros(len(batch), FACTS)
        found["identity"], found["stars"], found["length"] = identity, stars, list(map(len, text))
        found["day"] = [each.toordinal() if each else 0 for each in date]
        if any(reviewer):
            found["reviewer"] = [digest(each) if each else 0 for each in reviewer]
        if any(marks):
            found["marks"] = [digest(each) if each else 0 for each in marks]
        if len(known):
            old = before.facts.take(np.searchsorted(known, found["identity"]), mode="clip")
            found["number"] = np.where(_unchanged(old, found), old["number"], 0)
        new = (found["number"] == 0) & _first_sightings(identity, seen)
        numbers = range(number, number + np.count_nonzero(new))
        number = numbers.stop
        if numbers:
            found["number"][new] = np.arange(numbers.start, numbers.stop)
            cells = (stars, title, text, map(_iso, date), repeat(""), marks)
            columns = (compress(each, new.tolist()) for each in cells)
            writer.insert(Review, list(zip(repeat(catalog), numbers, *columns)))
        facts.append(found.compress(found["number"] > 0))
        products.append(np.fromiter(map(rows.__getitem__, product), np.int32))
        identities.append(found["identity"].copy())
        progress(read := read + len(batch))
    seen.clear()
    ledger = Ledger.of(
        np.concatenate([*facts, before.facts]),
        np.concatenate([*products, heirs[before.product[inherited]]]),
        np.concatenate([*identities, known[before.review[inherited]]]),
    )
    return ledger, number - first_number


def aspect_stars(catalog_id: int, facts: NDArray[Any]) -> dict[int, dict[str, float]]:
    """The stars per aspect of stored reviews, by their identity."""
    identities = dict(zip(facts["number"].tolist(), facts["identity"].tolist(), strict=True))
    rows = Review.objects.filter(catalog_id=catalog_id).values_list("number", "aspect_stars")
    return {
        identities[number]: marks or {}
        for batch in batches(identities, 900)
        for number, marks in rows.filter(number__in=batch)
    }


def _among(facts: NDArray[Any], identities: list[int]) -> NDArray[Any]:
    if not len(facts):
        return facts
    nearest = facts.take(np.searchsorted(facts["identity"], identities), mode="clip")
    return nearest[nearest["identity"] == identities]


def _encode(marks: dict[str, float] | None) -> str | None:
    return json.dumps(marks, sort_keys=True) if marks else None


def _batches(records: Iterable[ReviewRecord]) -> Iterator[list[ReviewRecord]]:
    batch, characters = [], 0
    for some in batches(records, 100):
        batch += some
        characters += sum(map(len, map(attrgetter("text"), some)))
        if len(batch) >= BATCH_REVIEWS or characters > BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _first_sightings(identities: Sequence[int], seen: set[int]) -> Bools:
    """Which of these are new to `seen`, which then has them all."""
    first = np.ones(len(identities), bool)
    for place, identity in enumerate(identities):
        if identity in seen:
            first[place] = False
        seen.add(identity)
    return first


def _unchanged(old: NDArray[Any], new: NDArray[Any]) -> Bools:
    """A review's stars, marks and date change when a misreading of them is corrected."""
    same = [old[name] == new[name] for name in ("identity", "day", "length", "marks")]
    return np.all([*same, np.isclose(old["stars"], new["stars"], equal_nan=True)], axis=0)


@lru_cache(maxsize=10_000)
def _iso(date: datetime.date | None) -> str | None:
    return date.isoformat() if date else None
