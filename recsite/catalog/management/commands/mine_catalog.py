from typing import Any

from django.core.management.base import CommandParser

from critiquing.domain import load_domain
from explain.opinions import ENGINES
from recsite import command
from recsite.catalog.management.commands.import_catalog import naming_options
from recsite.catalog.publishing import pipeline
from recsite.catalog.revising.plans import Plan
from recsite.catalog.storage import snapshots


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug")
        add("--domain", metavar="NAME_OR_TOML", help="If not the features that it has now.")
        add("--engine", choices=ENGINES, help="If not the opinion engine that it has now.")
        add("--scheduler", metavar="ADDRESS", help="Mine on this Dask cluster.")
        add("--yes", action="store_true", help="Accept changes that look like a mistake.")

    def handle(self, *args: Any, slug: str, **options: Any) -> None:
        before = snapshots.published(slug)
        domain = load_domain(options["domain"]) if options["domain"] else before.domain
        plan = Plan(engine=options["engine"], scheduler=options["scheduler"], yes=options["yes"])
        with naming_options():
            summary = pipeline.run(slug, domain, None, plan).summary
        counts = {name: summary[name] for name in ("reviews", "mined")}
        text = "Published {}: {reviews:,} reviews, of which {mined:,} texts were mined anew."
        self.report(counts, text.format(slug, **counts))
