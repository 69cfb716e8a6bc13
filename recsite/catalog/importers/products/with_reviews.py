"""One table with a row for each review, which repeats its product's columns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from recsite.catalog.importers import mapping
from recsite.catalog.importers.formats.rows import Row, header_key, headers_of, is_unknown
from recsite.catalog.importers.options import Options

SAMPLE_ROWS = 1000

_PLAINLY_TEXT = ("reviewtext", "reviewbody", "reviewcontent", "reviewstext", "commentcontent")
_OF_EITHER = ("id", "name", "title", "url", "link", "image", "images", "description", "model")
_SENTENCE = re.compile(r"\D.*\s\S", re.DOTALL)


@dataclass
class Columns:
    """Which of such a table's columns are whose."""

    key: str  # tells the products apart
    of_reviews: set[str]
    of_products: set[str]

    def products(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Each product once, without the columns of its reviews."""
        seen: set[tuple[tuple[str, str], ...]] = {()}
        for row in rows:
            cells = {h: cell for h, cell in row.cells.items() if h not in self.of_reviews}
            filled = tuple(item for item in cells.items() if item[1].strip())
            if filled not in seen:
                seen.add(filled)
                yield row._replace(cells=cells)

    def reviews(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Each row without the columns that could be taken for its review's."""
        is_known = any(mapping.matching(mapping.REVIEW_NAMES["review.product"], [self.key]))
        for row in rows:
            cells = {h: cell for h, cell in row.cells.items() if h not in self.of_products}
            if not is_known:
                cells["product"] = cells.pop(self.key, "")
            yield row._replace(cells=cells)


def find(sample: list[Row], mapper: mapping.Mapper, options: Options) -> Columns | None:
    """None unless the table holds reviews. A column that varies within products is theirs."""
    headers = headers_of(sample)
    told = {column for field, column in options.map.items() if field.startswith("review.")}
    names = [*mapping.REVIEW_NAMES["review.text"], header_key(options.map.get("review.text", ""))]
    texts = [h for h in mapping.matching(names, headers) if not mapper.is_field(h) or h in told]
    if not (texts := [header for header in texts if _holds_sentences(sample, header)]):
        return None
    key = _key(sample, mapper, headers)
    repeated = _repeated(sample, key)
    varying = {header for header in headers if _varies(repeated, header)}
    is_rated = any(mapping.matching(mapping.REVIEW_NAMES["review.rating"], headers))
    is_plain = any(mapping.matching(_PLAINLY_TEXT + ("review",) * is_rated, texts))
    is_evident = varying.intersection(texts) and (
        is_rated or told or "review" in str(texts).lower()
    )
    if not key or not (is_plain or is_evident):
        return None
    own = {h for h in headers if mapper.is_field(h) and header_key(h) not in _OF_EITHER}
    own |= {key, *mapper.given.values()}
    theirs = varying | told | {h for h in headers if header_key(h).startswith("review")}
    for field, names_of_field in mapping.REVIEW_NAMES.items():
        fitting = list(mapping.matching(names_of_field, headers))
        if field == "review.title" and not repeated and _has_other_name(mapper, headers):
            theirs.update(fitting)
        elif field != "review.product" and theirs.isdisjoint(fitting):
            theirs.update(header for header in fitting if not mapper.is_field(header))
    theirs -= own
    every_name = [name for each in mapping.REVIEW_NAMES.values() for name in each]
    return Columns(key, theirs, set(mapping.matching(every_name, headers)) - theirs - told - {key})


def _holds_sentences(rows: list[Row], column: str) -> bool:
    cells = [cell for row in rows if not is_unknown(cell := row.cells.get(column, ""))]
    return 3 * sum(bool(_SENTENCE.match(cell[:200])) for cell in cells) > len(cells)


def _key(rows: list[Row], mapper: mapping.Mapper, headers: list[str]) -> str:
    """A bare `id`, `name` or `title` could be the review's, so any other comes first."""
    given = [header_key(mapper.given.get(field, "")) for field in ("id", "name")]
    free = [header for header in headers if not header_key(header).startswith("review")]
    columns = mapping.matching([*given, *mapper.names["id"], *mapper.names["name"]], free)
    return min(
        columns,
        key=lambda h: (h.casefold() in ("id", "name", "title")) * (1 + (not _repeated(rows, h))),
        default="",
    )


def _has_other_name(mapper: mapping.Mapper, headers: list[str]) -> bool:
    return any(h.casefold() != "title" for h in mapping.matching(mapper.names["name"], headers))


def _repeated(rows: list[Row], key: str) -> list[list[Row]]:
    """The rows of each product that has several. One without a key continues the row above."""
    by_key: dict[str, list[Row]] = {}
    last = ""
    for row in rows:
        last = row.cells.get(key, "") or last
        by_key.setdefault(last, []).append(row)
    return [same for same in by_key.values() if len(same) > 1]


def _varies(products: list[list[Row]], column: str) -> bool:
    values = ({row.cells.get(column, "") for row in rows} - {""} for rows in products)
    return 3 * sum(len(each) > 1 for each in values) >= len(products) > 0
