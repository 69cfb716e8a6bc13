"""Rows of reviews into records, streamed, each once for its product."""

import datetime
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain, islice

from critiquing.types import InputError
from recsite.catalog.importers import dates, documents, layouts, limits, mapping, ratings
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.records import ReviewRecord
from recsite.catalog.importers.report import Report
from recsite.catalog.importers.rows import Row, as_key, clean, headers_of, is_unknown

SAMPLE_ROWS = 5000
REMEMBERED_CELLS = 100_000
NO_TEXT = {"nan", "null", "NULL", "None", "N/A", "n/a", "NA", "NaN", "\\N"}
HIDDEN = {"spam", "trash", "rejected", "hidden"}

ReviewRows = Callable[[Report], Iterator[Row]]
Owners = Callable[[str], Mapping[str, Sequence[str]]]

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class _Memo(dict):
    """What a function gives for each cell. Ratings, dates and products repeat all the time."""

    def __init__(self, function: Callable[[str], object]) -> None:
        self._function = function

    def __missing__(self, cell: str) -> object:
        if len(self) > REMEMBERED_CELLS:
            self.clear()
        self[cell] = value = self._function(cell)
        return value


@dataclass
class ReviewTable:
    """One source of reviews. `owners` gives, for a column, the products that each key names."""

    rows: ReviewRows
    owners: Owners
    options: Options

    def __post_init__(self) -> None:
        self.sample = list(islice(self.rows(Report()), SAMPLE_ROWS))

    def columns(self) -> dict[str, str]:
        """Each field's column. The products' is the one in which most of them are found."""
        if not self.sample:
            return {}
        headers = headers_of(self.sample)
        told = self.options.map
        if documents.OWNER in headers:
            told = told | {"review.product": documents.OWNER}
        elif "review.product" not in told:
            candidates = mapping.matching(mapping.REVIEW_NAMES["review.product"], headers)
            # A bare "id" beside another candidate numbers the reviews themselves.
            ranked = list(candidates)
            ranked = [column for column in ranked if column.casefold() != "id"] or ranked
            told = told | {"review.product": max(ranked, key=self._found, default="")}
        options = self.options.model_copy(update={"map": told})
        return mapping.Mapper(mapping.REVIEW_NAMES, options).map(self.sample)

    def _found(self, column: str) -> tuple[int, bool]:
        owners = self.owners(column)
        keys = Counter(row.cells.get(column, "") for row in self.sample)
        return sum(count for key, count in keys.items() if as_key(key) in owners), any(keys)

    def records(self, report: Report) -> Iterator[tuple[Row, ReviewRecord]]:
        """Settle how the table is read, at once, and then stream it."""
        columns = self.columns()
        if self.sample and "review.product" not in columns:
            raise mapping.missing("review.product", "the reviews' products", self.sample)
        if self.sample and "review.text" not in columns | self.options.map:
            raise mapping.missing("review.text", "the reviews' text", self.sample)
        rating, day = columns.get("review.rating", ""), columns.get("review.date", "")
        scale = self.options.rating_scale or ratings.scale_of(self.sample, rating)
        order = self.options.date_order
        doubtful = (row for row in self.sample if dates.needs_order(row.cells.get(day, "")))
        if not order and (row := next(doubtful, None)):
            order = dates.order_of(self.rows(Report()), day, row)
        return self._stream(columns, scale, order, report)

    def _stream(
        self, columns: dict[str, str], scale: float, order: str, report: Report
    ) -> Iterator[tuple[Row, ReviewRecord]]:
        product, rating, title, text, day, key, reviewer, author = (
            columns.get(field, "") for field in mapping.REVIEW_NAMES
        )
        status = next(mapping.matching(("curated", "status"), headers_of(self.sample)), "")
        owners = self.owners(product)
        products_of = _Memo(lambda cell: owners.get(as_key(cell)))
        stars_of = _Memo(lambda cell: ratings.stars(cell, scale))
        date_of = _Memo(lambda cell: dates.parse(cell, order))
        title_of = _Memo(_text)
        for row in self.rows(report):
            get = row.cells.get
            if not (products := products_of[get(product, "")]):
                report.skip(row, _why_no_product(row), get(product, ""))
                continue
            body, heading = get(text, ""), get(title, "")
            if len(body) + len(heading) > limits.REVIEW_CHARACTERS:
                report.skip(row, f"a review of over {limits.REVIEW_CHARACTERS:,} characters", body)
                continue
            if status and get(status, "").casefold() in HIDDEN:
                report.skip(row, "a review that its shop hides", body)
                continue
            body, heading, stars = _text(body), title_of[heading], stars_of[get(rating, "")]
            if stars is None and not is_unknown(get(rating, "")):
                report.put_aside(row, "rating cannot be read", get(rating, ""))
            if not (body or heading or stars):
                report.skip(row, "an empty review")
                continue
            date: datetime.date | None = None
            if when := get(day):
                date = date_of[_day_part(when)]
                if date is None and not is_unknown(when):
                    report.put_aside(row, "date cannot be read", when)
            person = _text(get(reviewer, ""))[: limits.ID_CHARACTERS] if reviewer else ""
            # An id alone will not do, as some files only number their rows.
            if own_id := get(key):
                facts = f"{as_key(own_id)}\0{body}"
            else:
                writer = person or (author and clean(get(author, "")))
                facts = f"{stars}\0{date}\0{writer}\0{heading}\0{body}"
            identity = int.from_bytes(blake2b(facts.encode(), digest_size=8).digest(), signed=True)
            for owner in products:
                yield row, ReviewRecord(owner, identity, stars, heading, body, date, person)


def once_each(tables: Sequence[ReviewTable], report: Report) -> Iterator[ReviewRecord]:
    return _distinct(chain(*(table.records(report) for table in tables)), report)


def _distinct(found: Iterator[tuple[Row, ReviewRecord]], report: Report) -> Iterator[ReviewRecord]:
    seen: dict[str, set[int]] = defaultdict(set)
    room = limits.REVIEW_ROWS
    for row, review in found:
        identities = seen[review.product]
        if review.identity in identities:
            report.skip(row, "a repeated review", review.text[:60])
            continue
        if not room:
            raise InputError(f"{row.file} has more than {limits.REVIEW_ROWS:,} reviews.")
        room -= 1
        identities.add(review.identity)
        yield review


def _text(cell: str) -> str:
    text = clean(cell).removesuffix("READ MORE").rstrip()
    return "" if len(text) < 5 and text in NO_TEXT else text


def _day_part(cell: str) -> str:
    return cell[:10] if len(cell) > 10 and _ISO_DAY.match(cell) else cell


def _why_no_product(row: Row) -> str:
    if row.number < 50 and layouts.is_legend(row):
        return "a row of types or units"
    return "a review of no product in the catalog"
