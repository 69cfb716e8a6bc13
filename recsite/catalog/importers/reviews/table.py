"""Rows of reviews into records, streamed, each once for its listing."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import chain, islice
from typing import Any

from xxhash import xxh3_64_intdigest

from critiquing.domain import Domain
from critiquing.types import InputError
from recsite.catalog.importers import limits, mapping
from recsite.catalog.importers.cells import dates, ratings
from recsite.catalog.importers.cells.ratings import RatingColumn
from recsite.catalog.importers.formats import json_files
from recsite.catalog.importers.formats.rows import Row, as_key, clean, headers_of, is_unknown
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.products.table import is_legend
from recsite.catalog.importers.records import ReviewRecord
from recsite.catalog.importers.report import Report
from recsite.catalog.importers.reviews import aspects, language
from recsite.catalog.importers.reviews.moderation import Moderation

SAMPLE_ROWS = 5000
NO_TEXT = {"nan", "null", "NULL", "None", "N/A", "n/a", "NA", "NaN", "\\N"}
NOBODY = {"", "anonymous", "anonym", "anonyme", "anónimo", "guest", "customer", "amazon customer"}

ReviewRows = Callable[[Report], Iterator[Row]]
Join = Callable[[str], Mapping[str, Sequence[str]]]  # for a column, the products of each key
Seen = set[int]  # a digest of each product and review that have been given together

_new_review = partial(tuple.__new__, ReviewRecord)
_remember = lru_cache(100_000)  # ratings, dates and products repeat all the time


@dataclass
class ReviewTable:
    """One source of reviews."""

    domain: Domain | None
    rows: ReviewRows
    join: Join
    options: Options

    def __post_init__(self) -> None:
        self.sample = list(islice(self.rows(Report()), SAMPLE_ROWS))

    def columns(self) -> dict[str, str]:
        """Each field's column. The products' is the one in which most of them are found."""
        if not self.sample:
            return {}
        headers = headers_of(self.sample)
        told = self.options.map
        if self.domain:
            told = aspects.propose(self.domain, self.sample, told.values()) | told
        if json_files.PARENT in headers:
            told = told | {"review.product": json_files.PARENT}
        elif "review.product" not in told:
            ranked = list(mapping.matching(mapping.REVIEW_NAMES["review.product"], headers))
            # Beside a column that is plainly of products, "id" numbers the reviews themselves.
            if {column.casefold() for column in ranked} - {"id", "name"}:
                ranked = [column for column in ranked if column.casefold() != "id"]
            if not ranked:
                is_field = mapping.Mapper(mapping.REVIEW_NAMES, self.options).is_field
                ranked = [h for h in headers if not is_field(h) and self._names_products(h)]
            told = told | {"review.product": max(ranked, key=self._found, default="")}
        options = self.options.model_copy(update={"map": told})
        return mapping.Mapper(mapping.review_names(self.domain), options).map(self.sample)

    def _found(self, column: str) -> tuple[int, bool]:
        products = self.join(column)
        keys = Counter(row.cells.get(column, "") for row in self.sample)
        return sum(count for key, count in keys.items() if as_key(key) in products), any(keys)

    def _names_products(self, column: str) -> bool:
        """Whether a column of any header will do. Plain numbers could match ids by chance."""
        has_words = any(re.search(r"[^\W\d]", row.cells.get(column, "")) for row in self.sample[:9])
        return has_words and self._found(column)[0] > len(self._keys(column)) / 2

    def _keys(self, column: str) -> list[str]:
        return [key for row in self.sample if (key := row.cells.get(column, ""))]

    def _is_named_once(self, column: str) -> bool:
        """Whether each product is named only beside its first review, as merged cells leave it.

        Otherwise a review without a product is of the shop itself.
        """
        keys = self._keys(column)
        is_first_named = bool(self.sample and self.sample[0].cells.get(column))
        return is_first_named and len(set(keys)) == len(keys) <= 0.7 * len(self.sample)

    def records(self, report: Report, seen: Seen) -> Iterator[ReviewRecord]:
        """Settle how the table is read, at once, and then stream what has not been `seen`."""
        columns = self.columns()
        needed = {"review.product": columns, "review.text": columns | self.options.map}
        for field, mapped in needed.items():
            if self.sample and field not in mapped:
                what = f"that is known to hold each review's {field.removeprefix('review.')}"
                raise mapping.missing(field, what, self.sample)
        overall = self._ratings(columns.get("review.rating", ""), "rating_scale")
        rated = {}
        for field, column in columns.items():
            if (key := field.removeprefix(mapping.ASPECT)) != field:
                try:
                    rated[key] = self._ratings(column, "aspect_scale", overall.scale)
                except InputError as error:
                    if field in self.options.map:  # a column that was only proposed stops nothing
                        raise
                    reason = f"all of {column!r}, whose scale is in doubt"
                    report.put_aside(Row(error.file, error.row, {}), reason)
        return self._stream(columns, overall, rated, report, seen)

    def _ratings(self, column: str, option: str, likely: float = ratings.STARS) -> RatingColumn:
        told = getattr(self.options, option)
        scale = told or ratings.scale_of(self.sample, column, option, likely)
        return RatingColumn(column, scale, option, patience=SAMPLE_ROWS / 10)

    def _stream(
        self,
        columns: dict[str, str],
        overall: RatingColumn,
        rated: dict[str, RatingColumn],
        report: Report,
        seen: Seen,
    ) -> Iterator[ReviewRecord]:
        """This loop runs for millions of rows, so it looks up all that it can."""
        product, rating, title, text, day, key, reviewer, author, status = (
            columns.get(field, "") for field in mapping.REVIEW_NAMES
        )
        keys = self.join(product)
        order = cache(lambda: self.options.date_order or dates.order_of(self.rows(Report()), day))
        products_of = _remember(lambda cell: keys.get(as_key(cell)))
        stars_of = _remember(lambda cell: _spelled(overall.stars(cell)))
        date_of = _remember(lambda cell: _spelled(dates.parse(cell, order)))
        title_of = _remember(_text)
        aspect_stars: dict[str, float] = {}
        foreign: set[int] = set()
        moderation = Moderation(headers_of(self.sample), status, self.options)
        unsigned: Counter[tuple[str, str]] = Counter()
        rows = self.rows(report)
        is_merged = not moderation.columns and self._is_named_once(product)
        for row in _filled_down(rows, product) if is_merged else rows:
            get = row.cells.get
            body, heading = get(text, ""), get(title, "")
            if not (products := products_of(get(product, ""))):
                report.skip(row, _why_no_product(row), get(product, ""))
                continue
            if len(body) + len(heading) > limits.REVIEW_CHARACTERS:
                report.skip(row, f"a review of over {limits.REVIEW_CHARACTERS:,} characters", body)
                continue
            if moderation.columns and (reason := moderation.why_unseen(row)):
                report.skip(row, reason, body)
                continue
            body, heading = _text(body), title_of(heading)
            stars, stars_text = stars_of(get(rating, ""))
            if rated:
                aspect_stars = _aspect_stars(row, rated, report)
            if not (body or heading or stars or aspect_stars):
                report.skip(row, "an empty review")
                continue
            if stars is None and rating:
                overall.unread(row, report)
            when = get(day, "")
            date, date_text = date_of(when if len(when) <= 10 else dates.without_time(when))
            if date is None and when and not is_unknown(when):
                report.put_aside(row, "date cannot be read", when)
            person = _text(get(reviewer, ""))[: limits.ID_CHARACTERS] if reviewer else ""
            # An id alone will not do, as some files only number their rows.
            own_id = writer = ""
            if key and (cell := get(key)):
                facts = f"{as_key(cell)}\0{body}"
                own_id = "" if is_unknown(cell) else as_key(cell)[: limits.ID_CHARACTERS]
            else:
                writer = person or (author and clean(get(author, "")))
                facts = f"{stars_text}\0{date_text}\0{writer}\0{heading}\0{body}"
                # Bare stars from nobody in particular are equal without being the same.
                if not body and writer.casefold() in NOBODY:
                    unsigned[alike := (get(product, ""), facts)] += 1
                    facts += f"\0{unsigned[alike]}" * (unsigned[alike] > 1)
            identity = xxh3_64_intdigest(facts.encode()) - 2**63
            if language.is_foreign(body) and identity not in foreign:
                foreign.add(identity)
                report.put_aside(row, language.NOT_ENGLISH, body)
            for each in products:
                if (pair := identity ^ hash(each)) in seen:
                    report.skip(row, "a repeated review", body[:60])
                    continue
                seen.add(pair)
                yield _new_review(
                    (
                        each,
                        identity,
                        stars,
                        heading,
                        body,
                        date,
                        person,
                        aspect_stars,
                        own_id,
                        writer,
                    )
                )
            if len(seen) > limits.REVIEW_ROWS:
                raise InputError(f"has more than {limits.REVIEW_ROWS:,} reviews.", file=row.file)


def once_each(tables: Sequence[ReviewTable], report: Report) -> Iterator[ReviewRecord]:
    seen: Seen = set()
    return chain(*(table.records(report, seen) for table in tables))


def _filled_down(rows: Iterator[Row], column: str) -> Iterator[Row]:
    above = ""
    for row in rows:
        row.cells[column] = above = row.cells.get(column, "").strip() or above
        yield row


def _aspect_stars(row: Row, rated: dict[str, RatingColumn], report: Report) -> dict[str, float]:
    given = {}
    for key, column in rated.items():
        if stars := column.stars(row.cells.get(column.header, "")):
            given[key] = stars
        else:
            column.unread(row, report)
    return given


def _spelled(value: Any) -> tuple[Any, str]:
    return value, str(value)


def _text(cell: str) -> str:
    text = clean(cell).removesuffix("READ MORE").rstrip()
    return "" if len(text) < 5 and text in NO_TEXT else text


def _why_no_product(row: Row) -> str:
    if row.number < 50 and is_legend(row):
        return "a row of types or units"
    return "a review of no product in the catalog"
