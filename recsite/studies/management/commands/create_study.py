from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from critiquing.types import InputError
from recsite import command
from recsite.accounts.models import User


class Command(command.Command):
    creates_database = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", metavar="FILE_OR_NAME")
        parser.add_argument("--slug", help="By default the name, with a number if that is taken.")
        parser.add_argument("--owner", metavar="USERNAME", help="By default the site's operator.")
        parser.add_argument("--catalog", metavar="SLUG", help="Use it in every scenario.")
        parser.add_argument("--contact", help="Your name, and how participants can reach you.")
        parser.add_argument("--sample-size", type=int, metavar="N")
        parser.add_argument("--launch", action="store_true", help="Freeze it and let people in.")

    def handle(self, *args: Any, source: str, **options: Any) -> None:
        from recsite.catalog.samples import load_samples
        from recsite.studies import lifecycle
        from recsite.studies.design import catalogs
        from recsite.studies.design import schema as designs

        ready_made = designs.ready_made()
        if not (design := ready_made.get(source)):
            if not Path(source).is_file():
                raise InputError(
                    f"{source!r} is neither a file nor one of: {', '.join(ready_made)}."
                )
            with Path(source).open("rb") as file:
                design = designs.read(file.read(designs.MOST_BYTES + 1))
        changes = {
            key: options[key] for key in ("contact", "sample_size") if options[key] is not None
        }
        design = design.revised(**changes)
        owner = None
        if (name := options["owner"]) and not (owner := User.objects.filter(username=name).first()):
            raise InputError(f"There is no account {name!r}.")

        load_samples()
        if options["catalog"]:
            design = design.on_catalog(options["catalog"])
        elif source in ready_made:
            design = catalogs.adapted(design, owner)
        study = lifecycle.create(design, options["slug"] or Path(source).stem, owner)
        try:
            catalogs.require(study, "Name one with --catalog, and its account with --owner.")
            if options["launch"]:
                lifecycle.launch(study, owner, study.digest)
        except InputError:
            lifecycle.delete(study)
            raise
        study.refresh_from_db()
        made = {
            "slug": study.slug,
            "state": study.state,
            "catalogs": design.catalogs,
            "design_sha256": study.digest,
            "console_path": study.get_absolute_url(),
            "path": study.cohort("real").get_absolute_url(),
            "pilot_path": study.cohort("pilot").get_absolute_url(),
        }
        self.report(
            made,
            f"Made the study {study.slug} ({study.state}), on {', '.join(design.catalogs)}.\n"
            f"Run `recsite serve` and find it at {study.get_absolute_url()}",
        )
