from datetime import timedelta
from typing import Any

from django.core.management import call_command
from django.core.management.base import CommandParser
from django.db.models import QuerySet
from django.utils import timezone

from critiquing.types import InputError
from recsite import command
from recsite.catalog.models import StoredSnapshot
from recsite.catalog.storage.cleanup import delete_snapshots
from recsite.shop.models import Visit
from recsite.shop.visits import erase

VISITS_PER_BATCH = 200


def idle_visits(days: int) -> QuerySet[Visit]:
    """Ordinary visits with no action in that long. A study's visits are the hosted ones."""
    since = timezone.now() - timedelta(days)
    return (
        Visit.objects.filter(exit_url="", created__lt=since)
        .exclude(steps__created__gte=since)
        .exclude(events__created__gte=since)
    )


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--days",
            type=int,
            default=365,
            help="Delete visits that have been idle this long (default 365).",
        )

    def handle(self, *args: Any, days: int, **options: Any) -> None:
        if not 0 <= days <= 36500:
            raise InputError("--days must lie between 0 and 36500.")
        visits = 0
        while batch := list(idle_visits(days).values_list("pk", flat=True)[:VISITS_PER_BATCH]):
            erase(Visit.objects.filter(pk__in=batch))
            visits += len(batch)
        snapshots = delete_snapshots(StoredSnapshot.objects.values_list("pk", flat=True))
        call_command("clearsessions")
        self.report(
            {"visits": visits, "snapshots": snapshots},
            f"Deleted {visits} visits and {snapshots} snapshots.",
        )
