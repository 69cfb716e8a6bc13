"""Adding an upload's reviews to those that a catalog has, each once."""

import datetime
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import compress, repeat
from operator import attrgetter
from typing import Any

import numpy as np
from django.db.models import Max
from numpy.typing import NDArray

from critiquing.types import Bools, Ints
from recsite.catalog.importers.records import ReviewRecord
from recsite.catalog.models import Review
from recsite.catalog.publishing.ledger import FACTS, Ledger, aspect_stars, digest
from recsite.catalog.revising.edits import superseded
from recsite.catalog.storage.writing import Writer, batches

BATCH_REVIEWS = 4000
BATCH_CHARACTERS = 1 << 20
_ANYONE = re.compile(r"anonym|customer|guest|user|buyer|shopper|unknown|^n/?a$", re.IGNORECASE)


def store_reviews(
    writer: Writer,
    records: Iterable[ReviewRecord],
    rows: Mapping[str, int],
    before: Ledger,
    products: Ints,
    progress: Callable[[int], None],
    *,
    replace: bool = False,
) -> tuple[Ledger, int]:
    """Write the reviews that are new or changed, and say how many they were.

    `rows` gives each listing its place, and `products` numbers the product of each place. Unless
    `replace`, earlier reviews stay, and one read again with no stars per aspect keeps its own.
    """
    catalog = writer.catalog_id
    stored = Review.objects.filter(catalog_id=catalog).aggregate(last=Max("number"))
    number = (stored["last"] or 0) + 1
    known = np.ascontiguousarray(before.facts["identity"])
    marked = before.facts[(before.facts["marks"] != 0) & (not replace)]
    seen: set[int] = set()
    facts, places, identities, read, changed = [], [], [], 0, 0
    for batch in _batches(records):
        listing, identity, stars, title, text, date, reviewer, given, own_id, author = zip(
            *batch, strict=True
        )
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
        if any(own_id) or any(reviewer) or any(author):
            found["source"] = list(map(_source, own_id, reviewer, author, date))
        same = np.zeros(len(batch), bool)
        if len(known):
            old = before.facts.take(np.searchsorted(known, found["identity"]), mode="clip")
            same = _unchanged(old, found)
            found["number"] = np.where(same & (old["source"] == found["source"]), old["number"], 0)
        new = (found["number"] == 0) & _first_sightings(identity, seen)
        changed += int(np.count_nonzero(new & ~same))
        numbers = range(number, number + np.count_nonzero(new))
        number = numbers.stop
        if numbers:
            found["number"][new] = np.arange(numbers.start, numbers.stop)
            cells = (stars, title, text, map(_iso, date), own_id, marks)
            columns = (compress(each, new.tolist()) for each in cells)
            writer.insert(Review, list(zip(repeat(catalog), numbers, *columns)))
        facts.append(found.compress(found["number"] > 0))
        places.append(np.fromiter(map(rows.__getitem__, listing), np.int32))
        identities.append(found["identity"].copy())
        progress(read := read + len(batch))
    seen.clear()
    if not read:
        return Ledger.empty() if replace else before, 0
    uploaded = Ledger.of(*map(np.concatenate, (facts, places, identities)))
    if replace or not len(known):
        return uploaded, changed
    kept = ~superseded(catalog, before, uploaded, products)
    ledger = Ledger.of(
        np.concatenate([uploaded.facts, before.facts]),
        np.concatenate([*places, before.product[kept]]),
        np.concatenate([*identities, known[before.review[kept]]]),
    )
    return ledger, changed


def _source(own_id: str, reviewer: str, author: str, date: datetime.date | None) -> int:
    if own_id:
        return digest(own_id)
    is_named = reviewer or (author and date and not _ANYONE.search(author))
    return digest(f"{reviewer or author}\0{date}") if is_named else 0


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
