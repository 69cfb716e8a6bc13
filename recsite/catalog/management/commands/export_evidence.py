from typing import Any

from django.core.management.base import CommandParser

from recsite import command
from recsite.catalog import evidence
from recsite.catalog.storage import snapshots
from recsite.spreadsheet import csv_chunks


class Command(command.Command):
    help = "Print each review's side on each feature, and what decided it, as CSV in UTF-8."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def handle(self, *args: Any, slug: str, **options: Any) -> None:
        rows = evidence.table(snapshots.published(slug))
        if self.wants_json:
            header = next(rows)
            self.report([dict(zip(header, row, strict=True)) for row in rows], "")
            return
        if reconfigure := getattr(self.stdout, "reconfigure", None):
            reconfigure(encoding="utf-8", newline="")
        for chunk in csv_chunks(rows):
            self.stdout.write(chunk, ending="")
