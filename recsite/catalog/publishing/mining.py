"""Opinions for stored reviews, mining only the passages that no import has mined."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from critiquing.domain import Domain
from critiquing.reviews import NEUTRAL
from critiquing.types import Floats, Ints
from explain.opinions import Engine, Opinion, Passage, Rivals, mine_all
from explain.opinions.quotations import deciding, plainness, side_of
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.models import Evidence, Review
from recsite.catalog.publishing.ledger import Ledger, aspect_stars, digest
from recsite.catalog.storage.writing import Writer, batches

Progress = Callable[[str, int, int | None], None]  # the stage, how much is done, and out of what

MINED_PER_WRITE = 250  # a killed import loses no more than these
BYTE = 255
BRAND_KEYS = ("brand", "make", "maker", "manufacturer", "vendor")


@dataclass(frozen=True)
class Mined:
    """What R reviews say of F features."""

    keys: Ints  # (R,) of each one's `Evidence`
    opinions: Floats  # (R, F) from the words alone: 1 to 5, 0 where unmentioned
    mentions: Ints  # (R, F)
    settled: Floats  # (R, F) as shoppers see them
    plainness: Ints  # (R, F) 0 to 255, of the sentence that decided the settled side

    @classmethod
    def blank(cls, reviews: int, features: int) -> Self:
        arrays = (np.zeros((reviews, features), kind) for kind in ("<f4", "u1", "<f4", "u1"))
        return cls(np.zeros(reviews, "<i8"), *arrays)

    def record(
        self, row: int, found: Sequence[Opinion], engine: Engine, stars: float | None
    ) -> None:
        settled = engine.summarise(found, stars)
        for key, (score, mentions) in engine.summarise(found).items():
            cell = row, engine.domain.column(key)
            self.opinions[cell], self.mentions[cell] = score, min(mentions, BYTE)
            self.settled[cell] = settled[key][0]
            if sentence := deciding(found, key, side_of(settled[key][0])):
                self.plainness[cell] = round(BYTE * plainness(sentence))

    def hear_marks(self, catalog_id: int, ledger: Ledger, domain: Domain) -> None:
        """The stars that a reviewer gave a feature are their opinion of it."""
        for rows in batches(np.flatnonzero(ledger.facts["marks"]).tolist()):
            facts = ledger.facts[rows]
            found = aspect_stars(catalog_id, facts)
            given = [found[identity] for identity in facts["identity"].tolist()]
            marks = np.array([[each.get(key, 0) for key in domain.keys] for each in given], "<f4")
            written = self.settled[rows]
            agrees = np.sign(marks - NEUTRAL) == np.sign(written - NEUTRAL)
            self.plainness[rows] *= agrees | (marks == 0)
            self.settled[rows] = np.where(marks > 0, marks, written)


def evidence_key(fingerprint: str, passage: Passage) -> int:
    return digest("\0".join([f"{fingerprint} {passage.text}", *sorted(passage.rivals)]))


def decode(stored: str) -> list[Opinion]:
    return [Opinion(*fields) for fields in json.loads(stored)]


def encode(found: Iterable[Opinion]) -> str:
    rows = [
        (key, float(score), *map(int, spans), float(clarity), float(certainty))
        for key, score, *spans, clarity, certainty in found
    ]
    return json.dumps(rows, separators=(",", ":"))


def texts(catalog_id: int, numbers: Ints) -> Iterator[str]:
    """The texts of stored reviews, in the order given."""
    for batch in batches(numbers.tolist(), 900):
        rows = Review.objects.filter(catalog_id=catalog_id, number__in=batch)
        yield from map(dict(rows.values_list("number", "text")).__getitem__, batch)


def rivals_among(products: Sequence[ProductRecord]) -> Rivals:
    brands = [
        next((str(each.values[key]) for key in BRAND_KEYS if key in each.values), "")
        for each in products
    ]
    return Rivals([each.name for each in products], brands)


def mine_reviews(
    writer: Writer,
    ledger: Ledger,
    rivals: Rivals,
    engine: Engine,
    progress: Progress,
    *,
    mine_new: bool = True,
    scheduler: str | None = None,
) -> tuple[Mined, int]:
    """Each review's opinions, and how many passages had to be mined."""
    numbers, stars = ledger.facts["number"], ledger.facts["stars"]
    links = _Groups(ledger.review, len(numbers))
    mined = Mined.blank(len(numbers), len(engine.domain.keys))

    def passages(rows: list[int]) -> Iterator[Passage]:
        for row, text in zip(rows, texts(writer.catalog_id, numbers[rows]), strict=True):
            yield rivals.passage(text, ledger.product[links[row]])

    def record(place: int, stored: str) -> None:
        if found := decode(stored):
            for row in alike[place].tolist():
                given = float(stars[row])
                mined.record(row, found, engine, None if math.isnan(given) else given)

    for batch in batches(np.argsort(numbers).tolist()):
        progress("Finding what is new", 0, None)
        mined.keys[batch] = [evidence_key(engine.fingerprint, each) for each in passages(batch)]
    keys, first, key_of = np.unique(mined.keys, return_index=True, return_inverse=True)
    alike = _Groups(key_of, len(keys))
    missing = []
    for batch in batches(range(len(keys)), 900):
        progress("Finding what is new", batch[0], len(keys))
        kept = _kept(writer, keys[batch].tolist())
        for place, key in zip(batch, keys[batch].tolist(), strict=True):
            if key in kept:
                record(place, kept[key])
            elif mine_new:
                missing.append(place)
    if missing:
        progress("Mining opinions", 0, len(missing))
        unmined = passages(first[missing].tolist())
        results = mine_all(unmined, engine.name, engine.domain, scheduler=scheduler)
        done = 0
        for some in batches(zip(missing, map(encode, results), strict=True), MINED_PER_WRITE):
            writer.insert(Evidence, [(int(keys[at]), writer.catalog_id, new) for at, new in some])
            for place, new in some:
                record(place, new)
            progress("Mining opinions", done := done + len(some), len(missing))
    return mined, len(missing)


class _Groups:
    """For each label from 0 to `count`, the places that have it."""

    def __init__(self, labels: Ints, count: int) -> None:
        self._places = np.argsort(labels, kind="stable")
        self._starts = np.searchsorted(labels[self._places], np.arange(count + 1))

    def __getitem__(self, label: int) -> Ints:
        return self._places[self._starts[label] : self._starts[label + 1]]


def _kept(writer: Writer, keys: list[int]) -> dict[int, str]:
    """Earlier results. Another catalog's are copied, so that each can be deleted alone."""
    rows = Evidence.objects.filter(digest__in=keys).values_list("digest", "catalog_id", "opinions")
    own = {key: found for key, catalog, found in rows if catalog == writer.catalog_id}
    others = {key: found for key, _, found in rows if key not in own}
    if others:
        writer.insert(Evidence, [(key, writer.catalog_id, found) for key, found in others.items()])
    return own | others
