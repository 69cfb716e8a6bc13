from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from recsite import command
from recsite.ops import backups


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        backups.back_up(file)
        self.report({"file": str(file), "bytes": file.stat().st_size}, f"Backed up to {file}.")
