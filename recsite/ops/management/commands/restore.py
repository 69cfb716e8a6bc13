from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from recsite import command
from recsite.ops import database
from recsite.ops.backups import copies
from recsite.ops.backups.restoring import restore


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
        done = restore(file, keep_present_as=keep_as or file.absolute().parent / name)
        held = copies.contents()
        lines = {
            f"Restored {file} to {database.location()}.\nIt holds {command.listed(held)}.": True,
            f"What it replaced is in {done.replaced}. Restore that to undo this.": done.replaced,
            "No readable database said what people have erased since this backup, so any such "
            "data is back.": not done.wishes_known,
            "`recsite invite` makes an account.": not held["accounts"],
            "Restart any server that is running.": done.restart,
        }
        data = done._asdict() | {"replaced": done.replaced and str(done.replaced)} | held
        self.report(data, "\n".join(line for line, holds in lines.items() if holds))
