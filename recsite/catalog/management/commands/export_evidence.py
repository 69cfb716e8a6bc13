from typing import Any

from django.core.management.base import CommandParser

from recsite import command
from recsite.catalog import evidence
from recsite.catalog.storage import snapshots


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")

    def handle(self, *args: Any, slug: str, **options: Any) -> None:
        self.report_table(evidence.table(snapshots.published(slug)))
