"""What became of each row that was not imported as it stood."""

import csv
from collections import Counter
from typing import TextIO

from recsite.catalog.importers.formats.rows import Row
from recsite.spreadsheet import as_text

HEADER = ("file", "row", "outcome", "reason", "detail")
DETAIL_CHARACTERS = 300
FIRST_ROWS = 5  # for each reason


class Report:
    """Counts entries by reason, and writes each to `file` as CSV the moment it is made.

    A row of no file is one from an earlier upload, and was reported then.
    """

    def __init__(self, file: TextIO | None = None) -> None:
        self.skipped: Counter[str] = Counter()
        self.merged: Counter[str] = Counter()
        self.set_aside: Counter[str] = Counter()
        self.first_rows: list[dict[str, object]] = []  # by `HEADER`, other than the merged
        self.notices: list[str] = []
        self._writer = csv.writer(file) if file else None
        if self._writer:
            self._writer.writerow(HEADER)

    def skip(self, row: Row, reason: str, detail: str = "") -> None:
        """The row is left out."""
        self._note(self.skipped, row, "skipped", reason, detail)

    def merge(self, row: Row, reason: str, detail: str = "") -> None:
        """The row is part of another row's product."""
        self._note(self.merged, row, "merged", reason, detail)

    def put_aside(self, row: Row, reason: str, detail: str = "") -> None:
        """The row is imported without one of its values."""
        self._note(self.set_aside, row, "set aside", reason, detail)

    def notice(self, text: str) -> None:
        """Something about a whole file that its owner should check."""
        if text and text not in self.notices and len(self.notices) < FIRST_ROWS:
            self.notices.append(text)

    def _note(self, counts: Counter[str], row: Row, outcome: str, reason: str, detail: str) -> None:
        if not row.file:
            return
        counts[reason] += 1
        detail = detail[:DETAIL_CHARACTERS].encode(errors="replace").decode().replace("\0", "")
        entry = row.file, row.number, outcome, reason, detail
        if counts[reason] <= FIRST_ROWS and counts is not self.merged:
            self.first_rows.append(dict(zip(HEADER, entry, strict=True)))
        if self._writer:
            self._writer.writerow(map(as_text, entry))
