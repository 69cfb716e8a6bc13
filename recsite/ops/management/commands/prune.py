from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection

from critiquing.types import InputError
from recsite import command
from recsite.ops.housekeeping import pruning, sqlite_files


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--days",
            type=int,
            default=settings.RETENTION_DAYS,
            help="Delete ordinary visits that have been idle this long. The default is "
            "RECSITE_RETENTION_DAYS, and without that none.",
        )
        parser.add_argument(
            "--rewrite",
            action="store_true",
            help="Then rewrite SQLite's file. Shoppers' actions wait until that is done.",
        )

    def handle(self, *args: Any, days: int | None, rewrite: bool, **options: Any) -> None:
        if days is not None and not 0 <= days <= 36500:
            raise InputError("--days must lie between 0 and 36500.")
        if rewrite and connection.vendor != "sqlite":
            raise InputError("--rewrite is for SQLite. On PostgreSQL, use its own VACUUM FULL.")
        counts = pruning.prune(days)
        if rewrite:
            sqlite_files.rewrite()
        self.report(counts, f"Deleted {command.listed(counts)}.")
