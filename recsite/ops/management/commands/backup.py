from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.template.defaultfilters import filesizeformat

from recsite import command
from recsite.ops import database
from recsite.ops.backups import copies


class Command(command.Command):
    needs_database = False  # as it is: a backup before an upgrade must not be the upgrade

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        database.require()
        held, size, source = copies.back_up(file), file.stat().st_size, database.location()
        self.report(
            {"file": str(file), "bytes": size, "database": source, **held},
            f"Backed up {source} to {file} ({filesizeformat(size)}).\n"
            f"It holds {command.listed(held)}.",
        )
