from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.utils import timezone

from recsite import command
from recsite.ops import backups, database


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        key = settings.SECRET_KEY
        replaced = settings.DATA_DIR / f"replaced-{timezone.now():%Y%m%d-%H%M%S-%f}.backup"
        backups.restore(file, keep_present_as=replaced)
        database.prepare()
        restart = key != settings.SECRET_KEY
        lines = [f"Restored {file}. What it replaced is in {replaced}."]
        if restart:
            lines.append("The backup has another secret key: restart any server that is running.")
        self.report({"replaced": str(replaced), "restart": restart}, "\n".join(lines))
