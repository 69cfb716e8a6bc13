import signal
import sys
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from recsite import command
from recsite.catalog.jobs import worker
from recsite.ops.housekeeping import pruning, schedule


class Command(command.Command):
    creates_database = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--once", action="store_true", help="Stop when nothing is waiting.")

    def handle(self, *args: Any, once: bool, **options: Any) -> None:
        # Leaving in good order frees the lease, so that the next worker resumes at once.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        if once:
            worker.work(once=True)
            pruning.prune(settings.RETENTION_DAYS)
        else:
            schedule.start()
            worker.work()
