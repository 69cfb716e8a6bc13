from typing import Any

from django.core.management.base import CommandParser

from critiquing.domain import load_domain
from critiquing.types import InputError
from explain.opinions import ENGINES
from recsite import command
from recsite.catalog.publishing import pipeline
from recsite.catalog.publishing.updating import check_mixable
from recsite.catalog.storage import snapshots


class Command(command.Command):
    help = "Mine a catalog's stored reviews with this release's engine, and publish it."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug")
        add("--domain", metavar="NAME_OR_TOML", help="If not the features that it has now.")
        add("--engine", choices=ENGINES, help="If not the opinion engine that it has now.")
        add("--scheduler", metavar="ADDRESS", help="Mine on this Dask cluster.")

    def handle(self, *args: Any, slug: str, **options: Any) -> None:
        before = snapshots.published(slug)
        domain = load_domain(options["domain"]) if options["domain"] else before.domain
        try:
            check_mixable(before, domain, before.currency)
        except InputError:
            raise InputError(f"{slug} holds {before.domain.name}, not {domain.name}.") from None
        plan = pipeline.Plan(engine=options["engine"], scheduler=options["scheduler"])
        summary = pipeline.run(slug, domain, None, plan).summary
        counts = {name: summary[name] for name in ("reviews", "mined")}
        text = "Published {}: {reviews:,} reviews, of which {mined:,} texts were mined anew."
        self.report(counts, text.format(slug, **counts))
