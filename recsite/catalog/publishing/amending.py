"""Opinions that do not come from this mining: those of the last one, and the owner's."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from critiquing.domain import Domain
from critiquing.reviews import NEUTRAL
from critiquing.types import Ints
from explain.opinions import Engine, Opinion, Passage
from recsite.catalog.models import Evidence, Product, StoredSnapshot
from recsite.catalog.publishing.index import UNMENTIONED, index_type
from recsite.catalog.publishing.ledger import Ledger, digest
from recsite.catalog.publishing.mining import Mined, decode, encode, evidence_key, texts
from recsite.catalog.storage.writing import Writer, batches

SIGNS = {"for": 1, "against": -1}


def keep_earlier(mined: Mined, ledger: Ledger, engine: Engine, before: StoredSnapshot) -> None:
    """Give reviews that this engine has not mined the opinions that `before` had for them."""
    identities, keys = _earlier_keys(before)
    rows = np.flatnonzero(np.isin(ledger.facts["identity"], identities) & ~mined.mentions.any(1))
    keys = keys[np.searchsorted(identities, ledger.facts["identity"][rows])]
    for batch in batches(zip(rows.tolist(), keys.tolist(), strict=True), 900):
        found = _opinions(before.catalog_id, [key for _, key in batch])
        for row, key in batch:
            _record(mined, ledger, engine, row, key, found.get(key, []))


def _earlier_keys(before: StoredSnapshot) -> tuple[Ints, Ints]:
    """The reviews that had opinions, in order of identity, and the keys of their evidence."""
    kind = index_type(len(Domain.model_validate_json(before.domain).keys))
    rows = Product.objects.filter(dataset_id=before.dataset_id)
    by_number: dict[int, int] = {}
    for entries, stored in rows.values_list("review_index", "evidence_keys").iterator():
        index = np.frombuffer(entries, kind)
        speaks = (index["side"] != UNMENTIONED).any(axis=1)
        numbers = index["number"][speaks]
        if len(stored):
            keys = np.frombuffer(stored, "<i8")[speaks].tolist()
        else:  # format 1
            passages = map(Passage, texts(before.catalog_id, numbers))
            keys = [evidence_key(before.fingerprint, passage) for passage in passages]
        by_number.update(zip(numbers.tolist(), keys, strict=True))
    facts = Ledger.load(before.dataset_id).facts
    facts = facts[np.isin(facts["number"], list(by_number))]
    return facts["identity"], np.array([by_number[n] for n in facts["number"].tolist()], np.int64)


def correct_sentences(
    writer: Writer,
    mined: Mined,
    ledger: Ledger,
    engine: Engine,
    corrections: Mapping[str, Mapping[str, Any]],
) -> None:
    """Put each corrected review on the sides that the owner says, with evidence of its own."""
    wanted = np.array(list(map(int, corrections)), np.int64)
    for row in np.flatnonzero(np.isin(ledger.facts["identity"], wanted)).tolist():
        sides, old = corrections[str(ledger.facts["identity"][row])], int(mined.keys[row])
        found = [
            _on_side(opinion, sides[opinion.feature]) if opinion.feature in sides else opinion
            for opinion in _opinions(writer.catalog_id, [old]).get(old, [])
            if sides.get(opinion.feature) != "none"
        ]
        key = digest(text := encode(found))
        with writer.transaction():
            Evidence.objects.get_or_create(digest=key, catalog_id=writer.catalog_id, opinions=text)
        _record(mined, ledger, engine, row, key, found)


def _on_side(opinion: Opinion, side: str) -> Opinion:
    strength = max(abs(opinion.score - NEUTRAL), 1)
    return opinion._replace(score=NEUTRAL + SIGNS[side] * strength, certainty=1.0)


def _opinions(catalog_id: int, keys: list[int]) -> dict[int, list[Opinion]]:
    rows = Evidence.objects.filter(catalog_id=catalog_id, digest__in=keys)
    return {key: decode(found) for key, found in rows.values_list("digest", "opinions")}


def _record(
    mined: Mined, ledger: Ledger, engine: Engine, row: int, key: int, found: list[Opinion]
) -> None:
    for array in vars(mined).values():
        array[row] = 0
    mined.keys[row], stars = key, float(ledger.facts["stars"][row])
    found = [opinion for opinion in found if opinion.feature in engine.domain.keys]
    mined.record(row, found, engine, None if math.isnan(stars) else stars)
