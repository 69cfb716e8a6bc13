"""Which stored reviews a snapshot has, and whose they are.

Keeping this in arrays spares the review table an index on identity, which would be rewritten at
random by every batch of a large import.
"""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Self

import numpy as np
from numpy.lib.recfunctions import require_fields
from numpy.typing import NDArray

from critiquing.types import Ints
from recsite.catalog.models import Review
from recsite.catalog.storage import files
from recsite.catalog.storage.writing import batches

FACTS = np.dtype(
    [
        ("identity", "<i8"),  # which covers its text
        ("length", "<i4"),
        ("stars", "<f4"),
        ("day", "<i4"),  # the date's ordinal, or 0
        ("reviewer", "<i8"),  # a digest of their id, or 0
        ("number", "<i4"),  # of its row
        ("marks", "<i8"),  # a digest of its stars per aspect, or 0
        ("source", "<i8"),  # a digest of its id there, or else of its writer and date, or 0
    ]
)
GIVEN = "given"  # the role of the ledger whose links are to listings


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
    def load(cls, dataset_id: int, role: str = "ledger") -> Self:
        arrays = files.load_arrays(dataset_id, role)
        facts = require_fields(arrays["facts"], FACTS)  # format 1 has fewer; the rest are 0
        return cls(facts, arrays["product"], arrays["review"])

    @classmethod
    def given(cls, dataset_id: int) -> Self:
        """Every review that was given, shown or not, linked to places in `Inventory.homes`."""
        is_kept = files.find(GIVEN, dataset_id=dataset_id)  # or else its products are its listings
        return cls.load(dataset_id, GIVEN if is_kept else "ledger")

    def save(self, dataset_id: int, role: str = "ledger") -> None:
        files.save_arrays(dataset_id, role, vars(self), compress=False)

    def same_as(self, other: "Ledger") -> bool:
        return self is other or all(
            mine.tobytes() == vars(other)[name].tobytes() for name, mine in vars(self).items()
        )

    def moved(self, places: Ints, removed: Sequence[int]) -> "Ledger":
        """With each link at its new place, less those whose place is -1 and `removed` reviews."""
        product, identity = places[self.product], self.facts["identity"][self.review]
        kept = (product >= 0) & ~np.isin(identity, np.array(removed, np.int64))
        return Ledger.of(self.facts, product[kept], identity[kept])

    @property
    def newest_date(self) -> datetime.date | None:
        """The date of the latest review, leaving out any that are dated in the future."""
        days = self.facts["day"]
        newest = days[days <= datetime.date.today().toordinal() + 1].max(initial=0)
        return datetime.date.fromordinal(newest) if newest else None


def aspect_stars(catalog_id: int, facts: NDArray[Any]) -> dict[int, dict[str, float]]:
    """The stars per aspect of stored reviews, by their identity."""
    identities = dict(zip(facts["number"].tolist(), facts["identity"].tolist(), strict=True))
    rows = Review.objects.filter(catalog_id=catalog_id).values_list("number", "aspect_stars")
    return {
        identities[number]: marks or {}
        for batch in batches(identities, 900)
        for number, marks in rows.filter(number__in=batch)
    }
