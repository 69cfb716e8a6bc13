"""What reviewers wrote about a product. What a page needs takes at most three queries."""

import datetime
import html
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from django.core.paginator import Page, Paginator
from django.db.models import Q
from numpy.typing import NDArray

from critiquing.types import InputError, Ints
from explain.opinions import Opinion, Passage, quotation
from explain.opinions.quotations import deciding, distinct, places, side_of
from explain.opinions.text import Plain
from recsite.catalog.models import Evidence, Product, Review
from recsite.catalog.publishing.index import AGAINST, FOR, NEITHER, UNMENTIONED, index_type
from recsite.catalog.publishing.mining import BYTE, decode, evidence_key
from recsite.catalog.storage.snapshots import CatalogSnapshot, ProductInfo
from recsite.catalog.storage.writing import batches

Side = Literal["for", "against", "neutral"]

SIDES: dict[int, Side] = {FOR: "for", AGAINST: "against", NEITHER: "neutral"}
CANDIDATES_PER_QUOTATION = 3  # on each side, since some will repeat another
COLUMNS = ("product", "review", "feature", "side", "sentence", "stars", "review_number")


class Quotation(NamedTuple):
    """Why a review takes its side on a feature: a sentence, or else its mark in words."""

    before: str
    marked: str
    after: str
    side: Side
    stars: float | None
    date: datetime.date | None
    mark: str = ""  # "gave service 2 of 5", where that decided the side

    @property
    def positive(self) -> bool:
        return self.side == "for"

    @property
    def sentence(self) -> str:
        return self.before + self.marked + self.after

    @property
    def is_written(self) -> bool:
        """Whether the words are the reviewer's own, and may stand in quotation marks."""
        return self.sentence != self.mark


class Part(NamedTuple):
    text: str
    marked: bool


class WholeReview(NamedTuple):
    title: str
    stars: float | None
    date: datetime.date | None
    parts: list[Part]
    sides: dict[str, Side]  # on each feature that it mentions or marks
    quotation: Quotation | None  # on the feature that was asked about


class JudgedReview(NamedTuple):
    """A review as its catalog's owner checks it."""

    number: int
    whole: WholeReview
    quotations: dict[str, Quotation]  # on each feature that it mentions or marks


class _Stored(NamedTuple):
    number: int
    source_id: str
    text: str
    title: str
    stars: float | None
    date: datetime.date | None
    aspect_stars: dict[str, float] | None


class _Entry(NamedTuple):
    """A review as one product has it."""

    review: _Stored
    sides: dict[str, int]
    opinions: list[Opinion]


class _Index(NamedTuple):
    entries: NDArray[Any]
    keys: Ints  # of each entry's evidence; none in format 1, where the text gives the key

    def on(self, column: int, side: int) -> list[int]:
        """The places of the reviews on one side, the plainest first, and then the newest."""
        found = np.flatnonzero(self.entries["side"][:, column] == side)
        order = np.argsort(BYTE - self.entries["plainness"][found, column], kind="stable")
        return found[order].tolist()


def counted(
    snapshot: CatalogSnapshot,
    product_id: str,
    feature: str,
    side: str,
    *,
    page: int | str | None = 1,
    per_page: int = 10,
) -> "Page[Any]":
    """A page of `WholeReview`, out of all that take one side on a feature, the clearest first."""
    codes = {str(name): code for code, name in SIDES.items()}
    if side not in codes:
        raise InputError(f"{side!r} is not one of the sides: {', '.join(codes)}.")
    index = _index(snapshot, product_id)
    found = index.on(snapshot.domain.column(feature), codes[side])
    return _page(snapshot, index, Paginator(found, per_page).get_page(page), feature)


def reviews(
    snapshot: CatalogSnapshot,
    product_id: str,
    *,
    feature: str | None = None,
    page: int | str | None = 1,
    per_page: int = 10,
) -> "Page[Any]":
    """A page of `WholeReview`, newest first: all of them, or those that speak of a feature."""
    index = _index(snapshot, product_id)
    found = np.arange(len(index.entries))
    if feature:
        found = found[index.entries["side"][:, snapshot.domain.column(feature)] != UNMENTIONED]
    return _page(snapshot, index, Paginator(found.tolist(), per_page).get_page(page), feature)


def judged(
    snapshot: CatalogSnapshot,
    product_id: str,
    *,
    feature: str | None,
    words: str,
    page: int | str | None,
    per_page: int = 20,
) -> "Page[Any]":
    """A page of `JudgedReview`, newest first, of those that speak of a feature and hold `words`."""
    index = _index(snapshot, product_id)
    numbers, wanted = index.entries["number"], np.ones(len(index.entries), bool)
    if feature:
        wanted &= index.entries["side"][:, snapshot.domain.column(feature)] != UNMENTIONED
    if words:
        holds = Q(text__icontains=words) | Q(title__icontains=words)
        rows = Review.objects.filter(holds, catalog_id=snapshot.catalog_id)
        some = (rows.filter(number__in=batch) for batch in batches(numbers.tolist(), 900))
        wanted &= np.isin(
            numbers, [n for each in some for n in each.values_list("number", flat=True)]
        )
    found: Page[Any] = Paginator(np.flatnonzero(wanted).tolist(), per_page).get_page(page)
    found.object_list = [
        JudgedReview(
            entry.review.number,
            _whole(snapshot, entry, None),
            {key: _quote(snapshot, entry, key) for key in entry.sides},
        )
        for entry in _read(snapshot, [(index, place) for place in found.object_list])
    ]
    return found


def quotations(
    snapshot: CatalogSnapshot, product_id: str, features: Sequence[str], count: int = 4
) -> dict[str, list[Quotation]]:
    """For each feature, the clearest `count` that differ, in proportion, the larger side first."""
    index = _index(snapshot, product_id)
    wanted: list[tuple[str, list[int], int]] = []
    for key in features:
        sides = [index.on(snapshot.domain.column(key), side) for side in (FOR, AGAINST)]
        shares = zip(sides, places(len(sides[0]), len(sides[1]), count), strict=True)
        for side, room in sorted(shares, key=lambda share: -len(share[0])):
            wanted.append((key, side[: CANDIDATES_PER_QUOTATION * room], room))
    needed = list({place for _, candidates, _ in wanted for place in candidates})
    entries = dict(zip(needed, _read(snapshot, [(index, place) for place in needed]), strict=True))
    found: dict[str, list[Quotation]] = {key: [] for key in features}
    for key, candidates, room in wanted:
        quotes = [_quote(snapshot, entries[place], key) for place in candidates]
        found[key] += [quotes[at] for at in distinct([each.sentence for each in quotes], room)]
    return found


def spot_check(
    snapshot: CatalogSnapshot, feature: str | None, rng: np.random.Generator, count: int = 8
) -> list[tuple[ProductInfo, str, Quotation]]:
    """Counted opinions drawn at random, each with its product and feature."""
    weights = snapshot.products.opinions.count.astype(float)
    if feature:
        weights *= np.arange(weights.shape[1]) == snapshot.domain.column(feature)
    if not weights.any():
        return []
    cells = rng.choice(weights.size, count, p=weights.ravel() / weights.sum())
    rows, columns = (axis.tolist() for axis in np.unravel_index(cells, weights.shape))
    indexes = _indexes(snapshot, rows)
    drawn = dict.fromkeys(
        (row, column, rng.choice(indexes[row].on(column, FOR) + indexes[row].on(column, AGAINST)))
        for row, column in zip(rows, columns, strict=True)
    )
    entries = _read(snapshot, [(indexes[row], place) for row, _, place in drawn])
    ids, keys = snapshot.products.ids, snapshot.domain.keys
    return [
        (snapshot.info[ids[row]], keys[column], _quote(snapshot, entry, keys[column]))
        for (row, column, _), entry in zip(drawn, entries, strict=True)
    ]


def table(snapshot: CatalogSnapshot) -> Iterator[Sequence[object]]:
    """`COLUMNS`, then a row for each feature that each product's each review speaks of."""
    yield COLUMNS
    judging = (
        (row, index, place)
        for rows in batches(range(len(snapshot.products)), 100)
        for row, index in _indexes(snapshot, rows).items()
        for place in np.flatnonzero((index.entries["side"] != UNMENTIONED).any(axis=1)).tolist()
    )
    for batch in batches(judging, 900):
        entries = _read(snapshot, [(index, place) for _, index, place in batch])
        for (row, _, _), entry in zip(batch, entries, strict=True):
            product, review = snapshot.products.ids[row], entry.review
            for key in entry.sides:
                quote = _quote(snapshot, entry, key)
                reason = quote.mark or quote.sentence
                yield (
                    product,
                    review.source_id,
                    key,
                    quote.side,
                    reason,
                    review.stars,
                    review.number,
                )


def bullets(snapshot: CatalogSnapshot, product_id: str) -> list[str]:
    row = snapshot.products.row(product_id)
    rows = Product.objects.filter(dataset_id=snapshot.dataset_id, row=row)
    return rows.values_list("bullets", flat=True).get()


def _page(
    snapshot: CatalogSnapshot, index: _Index, page: "Page[Any]", feature: str | None
) -> "Page[Any]":
    chosen = [(index, place) for place in page.object_list]
    entries = _read(snapshot, chosen, with_opinions=bool(feature))
    page.object_list = [_whole(snapshot, entry, feature) for entry in entries]
    return page


def _whole(snapshot: CatalogSnapshot, entry: _Entry, feature: str | None) -> WholeReview:
    review = entry.review
    sentence = deciding(entry.opinions, feature, entry.sides[feature]) if feature else None
    cuts = [(0, len(review.text), False)]
    if sentence:
        start, end = sentence.mark_start, sentence.mark_end
        cuts = [(0, start, False), (start, end, True), (end, len(review.text), False)]
    return WholeReview(
        title=html.unescape(review.title),
        stars=review.stars,
        date=review.date,
        parts=[Part(Plain(review.text[a:b]).text, is_marked) for a, b, is_marked in cuts if a < b],
        sides={key: SIDES[side] for key, side in entry.sides.items()},
        quotation=_quote(snapshot, entry, feature) if feature else None,
    )


def _quote(snapshot: CatalogSnapshot, entry: _Entry, feature: str) -> Quotation:
    review, side, mark = entry.review, entry.sides[feature], ""
    given = (review.aspect_stars or {}).get(feature)
    if given and side_of(given) == side:
        mark = f"gave {snapshot.domain.features[feature].label} {round(given, 1):g} of 5"
    sentence = deciding(entry.opinions, feature, side)
    words = ("", mark, "")
    if sentence and not (mark and side_of(sentence.score) != side):
        words = quotation(review.text, sentence)
    return Quotation(*words, SIDES[side], review.stars, review.date, mark)


def _index(snapshot: CatalogSnapshot, product_id: str) -> _Index:
    row = snapshot.products.row(product_id)
    return _indexes(snapshot, [row])[row]


def _indexes(snapshot: CatalogSnapshot, rows: Iterable[int]) -> dict[int, _Index]:
    products = Product.objects.filter(dataset_id=snapshot.dataset_id, row__in=rows).order_by("row")
    kind = index_type(len(snapshot.domain.keys))
    return {
        row: _Index(np.frombuffer(entries, kind), np.frombuffer(keys, "<i8"))
        for row, entries, keys in products.values_list("row", "review_index", "evidence_keys")
    }


def _read(
    snapshot: CatalogSnapshot, chosen: list[tuple[_Index, int]], *, with_opinions: bool = True
) -> list[_Entry]:
    numbers = [int(index.entries["number"][place]) for index, place in chosen]
    rows = Review.objects.filter(catalog_id=snapshot.catalog_id, number__in=numbers)
    stored = {fields[0]: _Stored(*fields) for fields in rows.values_list(*_Stored._fields)}
    keys = [
        int(index.keys[place])
        if len(index.keys)
        else evidence_key(snapshot.fingerprint, Passage(stored[number].text))
        for (index, place), number in zip(chosen, numbers, strict=True)
    ]
    evidence = Evidence.objects.filter(catalog_id=snapshot.catalog_id, digest__in=keys)
    found = dict(evidence.values_list("digest", "opinions")) if with_opinions else {}
    entries = []
    for (index, place), number, key in zip(chosen, numbers, keys, strict=True):
        sides = zip(snapshot.domain.keys, index.entries["side"][place].tolist(), strict=True)
        taken = {feature: side for feature, side in sides if side != UNMENTIONED}
        entries.append(_Entry(stored[number], taken, decode(found.get(key, "[]"))))
    return entries
