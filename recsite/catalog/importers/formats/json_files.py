"""JSON and JSON Lines: find the records, and lay each out as a row."""

import codecs
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import ijson

from critiquing.types import InputError
from recsite.catalog.importers import limits
from recsite.catalog.importers.formats import decoding
from recsite.catalog.importers.formats.rows import Row, as_cell, check_width, header_key, one_line
from recsite.catalog.importers.report import Report

PRODUCT_LISTS = ("products", "listings", "items", "data", "results", "records", "rows")
REVIEW_LISTS = ("reviews", "customerreviews", "userreviews", "productreviews")
HAS_REVIEWS = "(reviews)"
PARENT = "(product)"
WHOLE_CHARACTERS = 16 * limits.MEGABYTE

Records = Iterator[tuple[int, Any]]


def record_rows(file: str, found: Records, reviews: bool, report: Report) -> Iterator[Row]:
    """A row for each product, or for each review of a file of reviews."""
    for number, record in found:
        if not isinstance(record, dict):
            report.skip(Row(file, number, {}), "not a record", str(record))
            continue
        row = _row(file, number, record)
        if reviews and HAS_REVIEWS in row.cells:
            for review in _reviews_in(record):
                yield _row(file, number, review | _product_of(row))
        else:
            yield row


def nested_rows(file: str, found: Records) -> Iterator[Row]:
    """A row for each review within a product's record, which its `PARENT` cell names."""
    count = 0
    for number, record in found:
        parent = place(Row(file, number, {}))
        for review in _reviews_in(record) if isinstance(record, dict) else ():
            count += 1
            row = _row(file, count, review)
            row.cells[PARENT] = parent
            yield row


def place(row: Row) -> str:
    return f"{row.file}, record {row.number}"


def lists_both(path: Path, encoding: str) -> bool:
    """Whether a document has a list of reviews beside its list of products."""
    head = _head(path, encoding)
    if head.startswith("[") or _has_lines(head):
        return False
    whole = len(head) < WHOLE_CHARACTERS
    lists = _lists(_parse(head, path.name)) if whole else _streamed_lists(path, encoding)
    return bool(_first(lists, PRODUCT_LISTS) and _first(lists, REVIEW_LISTS))


def records(path: Path, encoding: str, reviews: bool) -> Records:
    wanted = REVIEW_LISTS + PRODUCT_LISTS if reviews else PRODUCT_LISTS
    head = _head(path, encoding)
    if _has_lines(head):
        lines = enumerate(decoding.read_lines(path, encoding), 1)
        return ((n, _parse(line, path.name, n)) for n, line in lines if not line.isspace())
    if len(head) < WHOLE_CHARACTERS:
        return enumerate(_unwrap(_parse(head, path.name), wanted), 1)
    return enumerate(_stream(path, encoding, wanted, head.startswith("[")), 1)


def _head(path: Path, encoding: str) -> str:
    with decoding.open_text(path, encoding) as text:
        head = text.read(WHOLE_CHARACTERS)
    return head.lstrip("\ufeff \t\r\n").ljust(len(head))


def _has_lines(head: str) -> bool:
    """Whether the text is a record to a line. One value cannot go on after it has closed."""
    first, *rest = head.replace("\r", "\n").split("\n", 1)
    return (
        first.startswith("{")
        and first.rstrip().endswith("}")
        and "".join(rest).lstrip().startswith("{")
    )


def _parse(text: str, file: str, line: int = 0) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"line {line or error.lineno}, character {error.colno}"
        raise InputError(f"breaks at {where}: not valid JSON ({error.msg}).", file=file) from error
    except ValueError as error:
        raise InputError("holds a number that is too long.", file=file) from error
    except RecursionError:
        raise _too_deep(file) from None


def _too_deep(file: str) -> InputError:
    return InputError(f"is nested more than {limits.NESTING} levels deep.", file=file)


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value[:10])


def _lists(document: dict[str, Any]) -> list[str]:
    return [key for key, value in document.items() if value == [] or _is_records(value)]


def _first(keys: Iterable[str], wanted: Iterable[str]) -> str | None:
    spelled = {header_key(key): key for key in keys}
    return next((spelled[name] for name in wanted if name in spelled), None)


def _unwrap(document: Any, wanted: tuple[str, ...]) -> list[Any]:
    """The records of a list, of an object that holds the list, or of one that names each."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = _lists(document)
    if key := _first(lists, wanted):
        if _first(lists, PRODUCT_LISTS) or len(document) == 1:
            return document[key]
        # A product with its reviews, which need its id.
        return [document] if _product_of(_row("", 1, document)) else document[key]
    if lists and not _first(document, ("name", "title", "id", *REVIEW_LISTS)):
        return max((document[key] for key in lists), key=len)
    if len(document) > 1 and all(isinstance(value, dict) for value in document.values()):
        return [{"key": key} | value for key, value in document.items()]
    return [document]


def _stream(path: Path, encoding: str, wanted: tuple[str, ...], is_list: bool) -> Iterator[Any]:
    lists = _streamed_lists(path, encoding)
    key = _first(lists, wanted) or next(iter(lists), None)
    if not is_list and key is None:
        raise InputError("holds no list of records.", file=path.name)
    with decoding.open_text(path, encoding) as text:
        yield from ijson.items(_Utf8(text), "item" if is_list else f"{key}.item", use_float=True)


def _streamed_lists(path: Path, encoding: str) -> list[str]:
    """Check a large document from end to end, and name the lists at its top."""
    lists, depth, key = [], 0, ""
    try:
        with decoding.open_text(path, encoding) as text:
            for event, value in ijson.basic_parse(_Utf8(text), use_float=True):
                if event in {"start_map", "start_array"}:
                    depth += 1
                    if depth == 2 and key and event == "start_array":
                        lists.append(key)
                    if depth > limits.NESTING:
                        raise _too_deep(path.name)
                elif event in {"end_map", "end_array"}:
                    depth -= 1
                elif depth == 1 and event == "map_key":
                    key = value
    except ijson.JSONError as error:
        raise InputError(
            f"is not valid JSON: {str(error).splitlines()[0]}", file=path.name
        ) from error
    return lists


class _Utf8:
    """Text as the bytes that the streaming parser takes."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def read(self, size: int) -> bytes:
        return self._text.read(size).encode().removeprefix(codecs.BOM_UTF8)


def _reviews_in(record: dict[str, Any], depth: int = 0) -> Iterator[dict[str, Any]]:
    for key, value in record.items():
        if isinstance(value, list) and header_key(key) in REVIEW_LISTS:
            yield from (item if isinstance(item, dict) else {"text": item} for item in value)
        elif isinstance(value, dict) and depth < 2:
            yield from _reviews_in(value, depth + 1)


def _product_of(row: Row) -> dict[str, str]:
    """The id of a record that holds reviews, as a cell for each of them."""
    ids = {header.rpartition(".")[2]: cell for header, cell in row.cells.items()}
    key = _first(ids, ("productid", "asin", "sku", "product", "id"))
    return {"product": ids[key]} if key else {}


def _row(file: str, number: int, record: dict[str, Any]) -> Row:
    row = Row(file, number, {})
    _flat(record, row, row.cells)
    check_width(file, number, len(row.cells))
    return row


def _flat(
    record: dict[str, Any], row: Row, cells: dict[str, str], prefix: str = "", depth: int = 1
) -> None:
    """Put a record's values among the cells. Nested ones get headers such as `details.Weight`."""
    if depth > limits.NESTING:
        raise _too_deep(row.file)
    for key, value in record.items():
        header = prefix + (key if key.isidentifier() else one_line(key))
        if type(value) is str:
            cells[header] = value
        elif isinstance(value, list) and header_key(key) in REVIEW_LISTS:
            cells[HAS_REVIEWS] = str(len(value))
        elif isinstance(value, dict) and value.keys() & {"value", "amount"} and len(value) <= 2:
            parts = sorted(value, key=lambda part: part not in ("value", "amount"))
            texts = [as_cell(value[part]) for part in parts]
            cells[header] = type(texts[0])(" ".join(texts))
        elif isinstance(value, dict):
            _flat(value, row, cells, f"{header}.", depth + 1)
        elif _is_records(value):
            _flat(_as_one(value), row, cells, f"{header}.", depth + 1)
        elif isinstance(value, list):
            cells[header] = "\n".join(_leaves(value, row, depth + 1)) if value else ""
        else:
            cells[header] = as_cell(value)


def _as_one(items: list[Any]) -> dict[str, Any]:
    """Named values as one record. Of other records, such as pictures, the first stands for all."""
    records = [item for item in items if isinstance(item, dict)]
    if all("name" in record and "value" in record for record in records):
        return {str(record["name"]): record["value"] for record in records}
    return records[0]


def _leaves(items: list[Any], row: Row, depth: int) -> Iterator[str]:
    if depth > limits.NESTING:
        raise _too_deep(row.file)
    for item in items:
        if isinstance(item, list):
            yield from _leaves(item, row, depth + 1)
        else:
            yield as_cell(item)
