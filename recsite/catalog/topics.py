"""What reviewers wrote on a topic, or in answer to a question.

`counted`, `reviews` and `quotations` are those of `evidence`, for a topic's key as well.
"""

import html
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from django.core.paginator import Page, Paginator

from critiquing.cache import cached
from critiquing.types import InputError, Ints
from explain.needs.questions import Subject, find_sentences, is_astray, side_taken, subject_of
from explain.needs.topics import Sides, is_topic, phrases_of, sides_on
from explain.opinions import quotation
from explain.opinions.quotations import deciding, distinct, places, side_of
from explain.opinions.text import Plain
from recsite.catalog import evidence
from recsite.catalog.evidence import SIDES, Part, Quotation, WholeReview
from recsite.catalog.models import Review
from recsite.catalog.publishing.mining import texts
from recsite.catalog.storage.snapshots import CatalogSnapshot

MOST_READ = 300  # of one product's reviews that speak of a question's subject, the newest
PageNumber = int | str | None


class Count(NamedTuple):
    """One product's reviews on a question."""

    positive: int
    negative: int
    neutral: int  # they speak of it, and take no side
    unread: int = 0  # older ones, past `MOST_READ`


class Answer(NamedTuple):
    subject: Subject | None  # None if the question names nothing
    counts: dict[str, Count]  # by product, in the order asked


def ask(snapshot: CatalogSnapshot, question: str, product_ids: Sequence[str]) -> Answer:
    """How many reviews of each product are for and against what a question asks about."""
    snapshot = snapshot.plain
    rows = {product: snapshot.products.row(product) for product in product_ids}
    subject = subject_of(snapshot, question)
    return Answer(
        subject, {product: _count(snapshot, subject, row) for product, row in rows.items()}
    )


def answers(
    snapshot: CatalogSnapshot,
    subject: Subject,
    product_id: str,
    side: str,
    *,
    page: PageNumber = 1,
    per_page: int = 10,
) -> "Page[Any]":
    """A page of `WholeReview`, out of all that `ask` counted on one side, the clearest first."""
    snapshot = snapshot.plain
    if not _is_topic(snapshot, subject.key):
        return evidence.counted(
            snapshot, product_id, subject.key, side, page=page, per_page=per_page
        )
    found = _judged(snapshot, subject, snapshot.products.row(product_id))
    return _page(snapshot, subject.key, _on_side(found, _code(side)), page, per_page)


def most_discussed(snapshot: CatalogSnapshot, subject: Subject, count: int) -> list[str]:
    """The products whose reviews have most to say on a subject."""
    products = snapshot.plain.products
    if _is_topic(snapshot, subject.key):
        holders = snapshot.plain.index.product[_sides(snapshot, subject.key).reviews]
        said: Ints = np.bincount(holders, minlength=len(products))
    else:
        said = products.opinions.count[:, products.domain.column(subject.key)]
    return [products.ids[row] for row in np.argsort(-said, kind="stable")[:count] if said[row]]


def counted(
    snapshot: CatalogSnapshot,
    product_id: str,
    feature: str,
    side: str,
    *,
    page: PageNumber = 1,
    per_page: int = 10,
) -> "Page[Any]":
    if not _is_topic(snapshot, feature):
        return evidence.counted(
            snapshot.plain, product_id, feature, side, page=page, per_page=per_page
        )
    found = _sides_of(snapshot, feature, snapshot.products.row(product_id))
    return _page(snapshot, feature, _on_side(found, _code(side)), page, per_page)


def reviews(
    snapshot: CatalogSnapshot,
    product_id: str,
    *,
    feature: str | None = None,
    page: PageNumber = 1,
    per_page: int = 10,
) -> "Page[Any]":
    if feature is None or not _is_topic(snapshot, feature):
        return evidence.reviews(
            snapshot.plain, product_id, feature=feature, page=page, per_page=per_page
        )
    found = _sides_of(snapshot, feature, snapshot.products.row(product_id))
    newest = list(zip(found.reviews.tolist(), found.sides.tolist(), strict=True))
    return _page(snapshot, feature, newest, page, per_page)


def quotations(
    snapshot: CatalogSnapshot, product_id: str, features: Sequence[str], count: int = 4
) -> dict[str, list[Quotation]]:
    own = [key for key in features if not _is_topic(snapshot, key)]
    found = evidence.quotations(snapshot.plain, product_id, own, count) if own else {}
    for key in set(features) - set(own):
        all_sides = _sides_of(snapshot, key, snapshot.products.row(product_id))
        sides = [_on_side(all_sides, side) for side in (1, -1)]
        shares = zip(sides, places(len(sides[0]), len(sides[1]), count), strict=True)
        found[key] = []
        for side, room in sorted(shares, key=lambda share: -len(share[0])):
            read = _read(snapshot, key, side[: evidence.CANDIDATES_PER_QUOTATION * room], own=True)
            quotes = sorted(filter(None, (each.quotation for each in read)), key=_is_by_stars)
            found[key] += [quotes[at] for at in distinct([each.sentence for each in quotes], room)]
    return {key: found[key] for key in features}


def _is_by_stars(quote: Quotation) -> bool:
    return bool(quote.mark)


def _is_topic(snapshot: CatalogSnapshot, key: str) -> bool:
    return key not in snapshot.plain.domain.features and is_topic(key)


def _code(side: str) -> int:
    codes = {str(name): code for code, name in SIDES.items()}
    if side not in codes:
        raise InputError(f"{side!r} is not one of the sides: {', '.join(codes)}.")
    return codes[side]


def _sides(snapshot: CatalogSnapshot, key: str) -> Sides:
    return sides_on(snapshot.plain.index, phrases_of(snapshot.domain, key))


def _sides_of(snapshot: CatalogSnapshot, key: str, row: int) -> Sides:
    """One product's part of a topic's reviews, newest first."""
    found = _sides(snapshot, key)
    own = snapshot.plain.index.product[found.reviews] == row
    return Sides(*(array[own] for array in found))


def _on_side(found: Sides, side: int) -> list[tuple[int, int]]:
    """Each review's place in the index, with the side. Those whose words are plainest are first."""
    own = np.flatnonzero(found.sides == side)
    plainness = (side * found.tones[own]).clip(max=1)
    return [(at, side) for at in found.reviews[own[np.argsort(-plainness, kind="stable")]].tolist()]


def _count(snapshot: CatalogSnapshot, subject: Subject | None, row: int) -> Count:
    if subject is None:
        return Count(0, 0, 0)
    if not _is_topic(snapshot, subject.key):
        opinions, cell = snapshot.products.opinions, (row, snapshot.domain.column(subject.key))
        neutral = evidence.counted(
            snapshot, snapshot.products.ids[row], subject.key, "neutral", per_page=1
        )
        return Count(
            int(opinions.positive[cell]), int(opinions.negative[cell]), neutral.paginator.count
        )
    sides = _judged(snapshot, subject, row).sides.tolist()
    unread = 0 if subject.is_use else len(_sides_of(snapshot, subject.key, row).reviews[MOST_READ:])
    return Count(sides.count(1), sides.count(-1), sides.count(0), unread)


@cached(most=256)
def _judged(snapshot: CatalogSnapshot, subject: Subject, row: int) -> Sides:
    """A use has the sides of the ranking. A quality is judged by the engine, from words alone."""
    found = _sides_of(snapshot, subject.key, row)
    index, newest = snapshot.index, found.reviews[:MOST_READ]
    written = list(texts(snapshot.catalog_id, index.numbers[newest]))
    read = find_sentences(snapshot, subject.key, row, written)
    astray = np.flatnonzero([is_astray(each) for each in read])
    if subject.is_use:
        return Sides._make(np.delete(array, astray) for array in found)
    judged = zip(read, index.stars[newest].tolist(), strict=True)
    sides: Ints = np.array([side_taken(snapshot, *each) for each in judged], int)
    clarity = [max(opinion.clarity for opinion in each) for each in read]
    return Sides(
        *(np.delete(array, astray) for array in (newest, sides, sides * np.array(clarity)))
    )


def _page(
    snapshot: CatalogSnapshot, key: str, found: list[tuple[int, int]], number: PageNumber, size: int
) -> "Page[Any]":
    page: Page[Any] = Paginator(found, size).get_page(number)
    page.object_list = _read(snapshot, key, list(page.object_list))
    return page


def _read(
    snapshot: CatalogSnapshot, key: str, chosen: list[tuple[int, int]], own: bool = False
) -> list[WholeReview]:
    """Reviews of one product. With `own`, not those that speak only of another."""
    if not chosen:
        return []
    numbers = snapshot.plain.index.numbers[[place for place, _ in chosen]].tolist()
    rows = Review.objects.filter(catalog_id=snapshot.catalog_id, number__in=numbers)
    stored = list(map({row.number: row for row in rows}.__getitem__, numbers))
    found = find_sentences(
        snapshot,
        key,
        int(snapshot.plain.index.product[chosen[0][0]]),
        [review.text for review in stored],
    )
    whole = []
    for review, mentions, (_, side) in zip(stored, found, chosen, strict=True):
        if own and is_astray(mentions):
            continue
        sentence = deciding(mentions, key, side) or mentions[0]
        is_by_stars = side and review.stars and side_of(sentence.score) != side
        mark = (
            f"gave it {review.stars:.2g} of 5"
            if is_by_stars and side_of(review.stars or 0) == side
            else ""
        )
        cuts = (
            (0, sentence.mark_start),
            (sentence.mark_start, sentence.mark_end),
            (sentence.mark_end, None),
        )
        parts = [Part(Plain(review.text[a:b]).text, at == 1) for at, (a, b) in enumerate(cuts)]
        quote = Quotation(
            *quotation(review.text, sentence), SIDES[side], review.stars, review.date, mark
        )
        whole.append(
            WholeReview(
                *(html.unescape(review.title), review.stars, review.date),
                *([part for part in parts if part.text], {key: SIDES[side]}, quote),
            )
        )
    return whole
