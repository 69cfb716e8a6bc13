from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from recsite import command
from recsite.ops import database
from recsite.ops.backups import copies


class Command(command.Command):
    needs_database = False  # it may be missing or damaged

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--keep-as",
            type=Path,
            metavar="FILE",
            help="Where to save the present database. The default is beside the backup.",
        )

    def handle(self, *args: Any, file: Path, keep_as: Path | None, **options: Any) -> None:
        name = f"replaced-{timezone.now():%Y%m%d-%H%M%S-%f}.backup"
        replaced = keep_as or file.absolute().parent / name
        restart, held = copies.restore(file, keep_present_as=replaced), copies.contents()
        lines = [
            f"Restored {file} to {database.location()}.",
            f"It holds {command.listed(held)}.",
            f"What it replaced is in {replaced}.",
        ]
        if restart:
            lines.append("Restart any server that is running.")
        self.report({"replaced": str(replaced), "restart": restart, **held}, "\n".join(lines))
