from typing import Any

from django.core.management.base import CommandParser

from critiquing.types import InputError
from recsite import command
from recsite.catalog import summary
from recsite.catalog.models import Catalog, StoredSnapshot
from recsite.catalog.publishing import history
from recsite.catalog.revising.revisions import differences
from recsite.catalog.storage import snapshots


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug")
        add("--list", action="store_true", help="Print the publications that are kept.")
        add("--to", type=int, metavar="ID", help="One from that list, if not the one before.")
        add("--dry-run", action="store_true", help="Print the changes, and publish nothing.")

    def handle(self, *args: Any, slug: str, to: int | None, dry_run: bool, **options: Any) -> None:
        catalog = Catalog.objects.get(pk=snapshots.published(slug).catalog_id)
        kept = {each.pk: each for each in catalog.history()}
        if options["list"]:
            rows = [_row(each, each.pk == catalog.published_id) for each in kept.values()]
            return self.report(rows, "\n".join(map(_line, rows)))
        if to is not None and to not in kept:
            raise InputError(f"{slug} has no publication {to}. See them with --list.")
        snapshot = history.before_the_last(catalog) if to is None else kept[to]
        changes = differences(catalog, snapshot)
        currency = history.staying_currency(catalog, snapshot)
        if not dry_run:
            snapshot = history.bring_back(snapshot)
        row = _row(snapshot, not dry_run)
        outcome = "A dry run. This would be brought back:" if dry_run else "Brought back:"
        lines = [outcome, _line(row), *summary.change_lines(changes)]
        if currency:
            lines.append(f"Prices stay in {currency}, as set under Settings.")
        return self.report(row | {"changes": changes}, "\n".join(lines))


def _row(snapshot: StoredSnapshot, shown: bool) -> dict[str, Any]:
    return {
        "id": snapshot.pk,
        "published": f"{snapshot.published_at:%Y-%m-%dT%H:%M:%SZ}",
        "note": snapshot.note,
        "products": snapshot.product_count,
        "reviews": snapshot.review_count,
        "shown": shown,
    }


def _line(row: dict[str, Any]) -> str:
    text = "{id:>16}  {published}  {products:,} products, {reviews:,} reviews  {note}"
    return text.format(**row) + "  (shown now)" * row["shown"]
