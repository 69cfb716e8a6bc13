from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from recsite import command


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="The catalog.")
        parser.add_argument("file", type=Path, help="With the columns product and score.")
        parser.add_argument("--name", help="By default the file's.")

    def handle(self, *args: Any, slug: str, file: Path, **options: Any) -> None:
        from critiquing.reviewers.score_tables import PREFIX
        from recsite.catalog.storage import methods, snapshots

        name = (options["name"] or file.stem).removeprefix(PREFIX)
        said = methods.add_scores(snapshots.published(slug), name, file)
        self.report({"recommender": PREFIX + name, "summary": said}, said)
