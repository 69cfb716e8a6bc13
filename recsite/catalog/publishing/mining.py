"""Opinions for stored reviews, mining only the texts that no import has mined."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from critiquing.reviews import NEUTRAL
from critiquing.types import Floats, Ints
from explain.opinions import Engine, Opinion, mine_all
from recsite.catalog.models import Evidence, Review
from recsite.catalog.publishing.ledger import digest
from recsite.catalog.storage.writing import Writer, batches

Progress = Callable[[str, int, int | None], None]  # the stage, how much is done, and out of what

MINED_PER_WRITE = 250  # a killed import loses no more than these
BYTE = 255


@dataclass(frozen=True)
class Mined:
    """What R reviews say of F features."""

    opinions: Floats  # (R, F) 1 to 5, 0 where unmentioned
    mentions: Ints  # (R, F)
    clarity: Ints  # (R, F) 0 to 255: of the best sentence on the side that the review takes

    @classmethod
    def blank(cls, reviews: int, features: int) -> Self:
        shape = (reviews, features)
        return cls(np.zeros(shape, "<f4"), np.zeros(shape, "u1"), np.zeros(shape, "u1"))

    def __getitem__(self, rows: Ints) -> "Mined":
        return Mined(self.opinions[rows], self.mentions[rows], self.clarity[rows])

    def record(self, row: int, found: Sequence[Opinion], engine: Engine) -> None:
        for key, (score, mentions) in engine.summarise(found).items():
            cell = row, engine.domain.column(key)
            agreeing = [each.clarity for each in found if backs(each, key, score - NEUTRAL)]
            self.opinions[cell] = score
            self.mentions[cell] = min(mentions, BYTE)
            self.clarity[cell] = round(BYTE * max(agreeing, default=0))


def backs(opinion: Opinion, feature: str, side: float) -> bool:
    """Whether an opinion is on a feature, and leans the way of `side`."""
    return opinion.feature == feature and (opinion.score - NEUTRAL) * side > 0


def evidence_key(fingerprint: str, text: str) -> int:
    return digest(f"{fingerprint} {text}")


def decode(stored: str) -> list[Opinion]:
    return [Opinion(*fields) for fields in json.loads(stored)]


def _encode(found: Iterable[Opinion]) -> str:
    rows = [
        (key, float(score), *map(int, spans), round(float(clarity), 3))
        for key, score, *spans, clarity in found
    ]
    return json.dumps(rows, separators=(",", ":"))


def texts(catalog_id: int, numbers: Ints) -> Iterator[str]:
    """The texts of stored reviews, in the order given."""
    for batch in batches(numbers.tolist(), 900):
        rows = Review.objects.filter(catalog_id=catalog_id, number__in=batch)
        yield from map(dict(rows.values_list("number", "text")).__getitem__, batch)


def mine_reviews(
    writer: Writer,
    numbers: Ints,
    engine: Engine,
    progress: Progress,
    *,
    mine_new: bool = True,
    scheduler: str | None = None,
) -> tuple[Mined, Ints, int]:
    """Each review's opinions, the keys of their evidence, and how many texts had to be mined."""
    keys = np.empty(len(numbers), np.int64)
    for batch in batches(np.argsort(numbers).tolist()):
        progress("Finding what is new", 0, None)
        found = texts(writer.catalog_id, numbers[batch])
        keys[batch] = [evidence_key(engine.fingerprint, text) for text in found]
    keys, first, text_of = np.unique(keys, return_index=True, return_inverse=True)
    mined = Mined.blank(len(keys), len(engine.domain.keys))
    missing = []
    for batch in batches(range(len(keys)), 900):
        progress("Finding what is new", batch[0], len(keys))
        kept = _kept(writer, keys[batch].tolist())
        for row, key in zip(batch, keys[batch].tolist(), strict=True):
            if key in kept:
                mined.record(row, decode(kept[key]), engine)
            elif mine_new:
                missing.append(row)
    if missing:
        progress("Mining opinions", 0, len(missing))
        unmined = texts(writer.catalog_id, numbers[first[missing]])
        results = mine_all(unmined, engine.name, engine.domain, scheduler=scheduler)
        done = 0
        for some in batches(zip(missing, map(_encode, results), strict=True), MINED_PER_WRITE):
            writer.insert(Evidence, [(int(keys[row]), writer.catalog_id, new) for row, new in some])
            for row, new in some:
                mined.record(row, decode(new), engine)
            progress("Mining opinions", done := done + len(some), len(missing))
    return mined[text_of], keys, len(missing)


def _kept(writer: Writer, keys: list[int]) -> dict[int, str]:
    """Earlier results. Another catalog's are copied, so that each can be deleted alone."""
    rows = Evidence.objects.filter(digest__in=keys).values_list("digest", "catalog_id", "opinions")
    own = {key: found for key, catalog, found in rows if catalog == writer.catalog_id}
    others = {key: found for key, _, found in rows if key not in own}
    if others:
        writer.insert(Evidence, [(key, writer.catalog_id, found) for key, found in others.items()])
    return own | others
