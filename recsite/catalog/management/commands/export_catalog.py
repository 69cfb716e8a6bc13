from typing import Any

from django.core.management.base import CommandParser

from recsite import command
from recsite.catalog import export
from recsite.catalog.storage import snapshots
from recsite.spreadsheet import csv_chunks


class Command(command.Command):
    help = "Print a catalog's products, values and opinions as CSV, in UTF-8."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def handle(self, *args: Any, slug: str, **options: Any) -> None:
        rows = export.product_rows(snapshots.published(slug))
        if self.wants_json:
            header = next(rows)
            self.report([dict(zip(header, row, strict=True)) for row in rows], "")
        else:
            if reconfigure := getattr(self.stdout, "reconfigure", None):
                reconfigure(encoding="utf-8", newline="")
            for chunk in csv_chunks(rows):
                self.stdout.write(chunk, ending="")
