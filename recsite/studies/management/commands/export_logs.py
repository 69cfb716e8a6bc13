from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from critiquing.types import InputError
from recsite import command
from recsite.catalog.models import Catalog


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--out", type=Path, required=True, metavar="FILE.zip")
        source = parser.add_mutually_exclusive_group()
        source.add_argument("--study", metavar="SLUG", help="Without it: ordinary visits.")
        source.add_argument("--catalog", metavar="SLUG", help="Only the visits to this catalog.")
        parser.add_argument("--include-pilot", action="store_true", help="Add the pilot's data.")
        parser.add_argument("--recruiter-ids", action="store_true", help="Add Prolific's ids.")

    def handle(self, *args: Any, out: Path, **options: Any) -> None:
        from recsite.studies import journal, lifecycle
        from recsite.studies.export import archive

        if out.is_dir() or not out.parent.is_dir():
            raise InputError(f"--out must name a file in a folder that exists, not {out}.")
        if options["study"] is not None:
            study = lifecycle.find(options["study"])
            journal.record_peek(study, None, "Export")
            chunks = archive.of_study(study, options["include_pilot"], options["recruiter_ids"])
        else:
            catalogs = Catalog.objects.all()
            if (slug := options["catalog"]) and not (catalogs := catalogs.filter(slug=slug)):
                raise InputError(f"There is no catalog {slug!r}.")
            chunks = archive.of_visits(catalogs)
        with command.whole_file(out) as draft, draft.open("wb") as file:
            file.writelines(chunks)
        self.report({"out": str(out), "bytes": out.stat().st_size}, f"Wrote {out}.")
