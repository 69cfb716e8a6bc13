"""Rows out of any file or folder, whose format is told from its content."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from critiquing.types import InputError
from recsite.catalog.importers.formats import (
    csv_files,
    decoding,
    excel_files,
    json_files,
    tables,
    xml_files,
)
from recsite.catalog.importers.formats.rows import Row
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.report import Report

_JSON_NAME = re.compile(r"[^.].*\.(jsonl?|ndjson)(\.gz)?", re.IGNORECASE)
_JSON_START = re.compile(r'\ufeff?\s*(\{\s*["\'}]|\[\s*[\[\]{"])')
_XML_START = re.compile(r"\ufeff?\s*<(\?xml|!--|[\w:]+( [^<>]*)?>\s*<)")


class RowReader:
    """A file, or a folder of JSON files. It can be read any number of times."""

    def __init__(self, path: Path | str, options: Options) -> None:
        self.path, self._options = Path(path), options
        self._encodings: dict[Path, str] = {}
        if not self.path.exists():
            raise InputError(f"There is no file or folder {self.path}.")

    def rows(self, is_field: tables.IsField, report: Report, reviews: bool) -> Iterator[Row]:
        for path in sorted(set(self.path.glob("[!.]*")) - set(self._files)):
            report.skip(Row(path.name, 1, {}), "not a JSON file")
        for path in self._files:
            with decoding.open_bytes(path) as file:
                start = file.read(4)
            if not start:
                raise InputError("is empty.", file=path.name)
            if start in (excel_files.ZIP, excel_files.XLS):
                option = "review_sheet" if reviews else "sheet"
                grid = excel_files.grid(
                    path, getattr(self._options, option), option, is_field, report
                )
            elif self._is_xml(path) or self._is_json(path):
                if not self._is_xml(path):  # which names its own
                    self._note_guess(path, report)
                records = self._records(path, reviews)
                yield from json_files.record_rows(path.name, records, reviews, report)
                continue
            else:
                self._note_guess(path, report)
                grid = csv_files.grid(path, self._encoding(path))
            yield from tables.table_rows(path.name, grid, is_field, report)

    def nested_reviews(self) -> Iterator[Row]:
        for path in self._files:
            yield from json_files.nested_rows(path.name, self._records(path, reviews=False))

    def lists_reviews_too(self) -> bool:
        """Whether this JSON file of products, once read, has a list of reviews beside them."""
        path = self.path
        is_json = path in self._encodings and self._is_json(path)
        return is_json and json_files.lists_both(path, self._encoding(path))

    @cached_property
    def _files(self) -> list[Path]:
        if not self.path.is_dir():
            return [self.path]
        files = sorted(path for path in self.path.iterdir() if _JSON_NAME.fullmatch(path.name))
        if not files:
            raise InputError(f"The folder {self.path} holds no JSON files. Name a file instead.")
        return files

    def _encoding(self, path: Path) -> str:
        if path not in self._encodings:
            self._encodings[path] = self._options.encoding or decoding.encoding_of(path)
        return self._encodings[path]

    def _note_guess(self, path: Path, report: Report) -> None:
        if not self._options.encoding:
            report.notice(decoding.doubt_about(path, self._encoding(path)))

    def _records(self, path: Path, reviews: bool) -> json_files.Records:
        if self._is_xml(path):
            return xml_files.records(path, self._options.encoding)
        return json_files.records(path, self._encoding(path), reviews)

    def _is_json(self, path: Path) -> bool:
        return bool(_JSON_NAME.fullmatch(path.name) or _JSON_START.match(self._start(path)))

    def _is_xml(self, path: Path) -> bool:
        return bool(_XML_START.match(self._start(path)))

    def _start(self, path: Path) -> str:
        with decoding.open_text(path, self._encoding(path)) as text:
            return text.read(1000)
