"""What reviewers wrote about a product. Each function makes at most three queries."""

import datetime
import html
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from django.core.paginator import Page, Paginator
from numpy.typing import NDArray

from critiquing.reviews import NEUTRAL
from critiquing.types import Ints
from explain.opinions import QUOTABLE, Opinion, pick_quotes, quotation
from explain.opinions.text import Plain
from recsite.catalog.models import Evidence, Product, Review
from recsite.catalog.publishing.mining import BYTE, Mined, backs, decode, evidence_key
from recsite.catalog.storage.snapshots import CatalogSnapshot, ProductInfo

AGAINST, FOR, UNMENTIONED = -1, 1, 2  # 0 is a mention that takes no side
CANDIDATES_PER_QUOTATION = 3  # on each side, since some will repeat another


class Quotation(NamedTuple):
    before: str
    marked: str
    after: str
    positive: bool
    stars: float | None
    date: datetime.date | None


class Part(NamedTuple):
    text: str
    marked: bool


class WholeReview(NamedTuple):
    title: str
    stars: float | None
    date: datetime.date | None
    parts: list[Part]


class _Stored(NamedTuple):
    text: str
    title: str
    stars: float | None
    date: datetime.date | None


def index_type(features: int) -> np.dtype[Any]:
    """An entry in a product's index of its reviews, which runs from newest to oldest."""
    return np.dtype(
        [("number", "<i4"), ("side", "i1", (features,)), ("clarity", "u1", (features,))]
    )


def index_reviews(numbers: Ints, mined: Mined) -> NDArray[Any]:
    index = np.empty(len(numbers), index_type(mined.opinions.shape[1]))
    index["number"], index["clarity"] = numbers, mined.clarity
    side = (mined.opinions > NEUTRAL).astype("i1") - (mined.opinions < NEUTRAL)
    index["side"] = np.where(mined.opinions > 0, side, np.int8(UNMENTIONED))
    return index


def quotations(
    snapshot: CatalogSnapshot, product_id: str, features: Sequence[str], count: int = 4
) -> dict[str, list[Quotation]]:
    """For each feature, up to `count` clear and distinct sentences, on both sides in proportion."""
    index = _index(snapshot, product_id)
    clearest = {key: _clearest(index, snapshot.domain.column(key), count) for key in features}
    stored = _stored(snapshot, {number for each in clearest.values() for number in each})
    opinions = _opinions(snapshot, stored)
    found = {}
    for key, sides in clearest.items():
        candidates = [
            (stored[number], opinion)
            for number, side in sides.items()
            for opinion in opinions[number]
            if backs(opinion, key, side)
        ]
        taken = index["side"][:, snapshot.domain.column(key)]
        share_for = np.sum(taken == FOR) / max(1, np.isin(taken, (FOR, AGAINST)).sum())
        pairs = [(review.text, opinion) for review, opinion in candidates]
        picked = pick_quotes(pairs, count, share_for=float(share_for))
        found[key] = [_quote(*candidates[place]) for place in picked]
    return found


def _clearest(index: NDArray[Any], column: int, count: int) -> dict[int, int]:
    """The numbers of the reviews worth reading for quotations, each with its side."""
    found: dict[int, int] = {}
    clarity = index["clarity"][:, column]
    ranked = np.argsort(BYTE - clarity, kind="stable")[: np.sum(clarity >= int(QUOTABLE * BYTE))]
    for side in (FOR, AGAINST):
        best = ranked[index["side"][ranked, column] == side][: CANDIDATES_PER_QUOTATION * count]
        found |= dict.fromkeys(index["number"][best].tolist(), side)
    return found


def _quote(review: _Stored, opinion: Opinion) -> Quotation:
    words = quotation(review.text, opinion)
    return Quotation(*words, opinion.score > NEUTRAL, review.stars, review.date)


def reviews(
    snapshot: CatalogSnapshot,
    product_id: str,
    *,
    feature: str | None = None,
    page: int | str | None = 1,
    per_page: int = 10,
    marks: bool = True,
) -> "Page[Any]":
    """A page of `WholeReview`, newest first: all of them, or those that mention a feature."""
    index = _index(snapshot, product_id)
    if feature:
        index = index[index["side"][:, snapshot.domain.column(feature)] != UNMENTIONED]
    found: Page[Any] = Paginator(index["number"].tolist(), per_page).get_page(page)
    stored = _stored(snapshot, found.object_list)
    opinions = _opinions(snapshot, stored) if feature and marks else {}
    found.object_list = [
        _whole(stored[number], [o for o in opinions.get(number, []) if o.feature == feature])
        for number in found.object_list
    ]
    return found


def _whole(review: _Stored, marked: Iterable[Opinion]) -> WholeReview:
    cuts, reached = [], 0
    for start, end in sorted((opinion.mark_start, opinion.mark_end) for opinion in marked):
        if end > reached:
            cuts += [(reached, start, False), (max(start, reached), end, True)]
            reached = end
    cuts.append((reached, len(review.text), False))
    parts = [Part(Plain(review.text[a:b]).text, is_marked) for a, b, is_marked in cuts if a < b]
    return WholeReview(html.unescape(review.title), review.stars, review.date, parts)


def spot_check(
    snapshot: CatalogSnapshot, feature: str | None, rng: np.random.Generator, count: int = 8
) -> list[tuple[ProductInfo, str, Quotation]]:
    """Opinions drawn at random, clear or not, each with its product and feature."""
    weights = snapshot.products.opinions.count.astype(float)
    if feature:
        weights *= np.arange(weights.shape[1]) == snapshot.domain.column(feature)
    if not weights.any():
        return []
    cells = rng.choice(weights.size, count, p=weights.ravel() / weights.sum())
    rows, columns = (axis.tolist() for axis in np.unravel_index(cells, weights.shape))
    products = Product.objects.filter(dataset_id=snapshot.dataset_id, row__in=rows)
    indexes = dict(products.values_list("row", "review_index"))
    drawn = {}
    for row, column in zip(rows, columns, strict=True):
        index = np.frombuffer(indexes[row], index_type(weights.shape[1]))
        entry = rng.choice(index[np.isin(index["side"][:, column], (FOR, AGAINST))])
        drawn[int(entry["number"]), snapshot.domain.keys[column]] = row, entry["side"][column]
    stored = _stored(snapshot, [number for number, _ in drawn])
    opinions = _opinions(snapshot, stored)
    return [
        (snapshot.info[snapshot.products.ids[row]], key, _quote(stored[number], opinion))
        for (number, key), (row, side) in drawn.items()
        for opinion in [each for each in opinions[number] if backs(each, key, side)][:1]
    ]


def bullets(snapshot: CatalogSnapshot, product_id: str) -> list[str]:
    return _field(snapshot, product_id, "bullets")


def search(snapshot: CatalogSnapshot, text: str, limit: int = 10) -> list[ProductInfo]:
    """The products whose names hold every word of `text`, the best match first."""
    return [snapshot.info[snapshot.products.ids[row]] for row in snapshot.names.find(text, limit)]


def _field(snapshot: CatalogSnapshot, product_id: str, name: str) -> Any:
    rows = Product.objects.filter(
        dataset_id=snapshot.dataset_id, row=snapshot.products.row(product_id)
    )
    return rows.values_list(name, flat=True).get()


def _index(snapshot: CatalogSnapshot, product_id: str) -> NDArray[Any]:
    stored = _field(snapshot, product_id, "review_index")
    return np.frombuffer(stored, index_type(len(snapshot.domain.keys)))


def _stored(snapshot: CatalogSnapshot, numbers: Iterable[int]) -> dict[int, _Stored]:
    rows = Review.objects.filter(catalog_id=snapshot.catalog_id, number__in=numbers)
    fields = rows.values_list("number", *_Stored._fields)
    return {number: _Stored(*rest) for number, *rest in fields}


def _opinions(snapshot: CatalogSnapshot, stored: dict[int, _Stored]) -> dict[int, list[Opinion]]:
    keys = {
        number: evidence_key(snapshot.fingerprint, each.text) for number, each in stored.items()
    }
    rows = Evidence.objects.filter(catalog_id=snapshot.catalog_id, digest__in=keys.values())
    found = dict(rows.values_list("digest", "opinions"))
    return {number: decode(found[key]) for number, key in keys.items()}
