"""Compare the learners, and the presets, on simulated shoppers."""

from dataclasses import asdict
from typing import Any

from django.core.management.base import CommandParser

from recsite import command

HEADING = (
    "shopper    preset     learner    shoppers        cycles  fewer than published  at once  capped"
)


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug", help="The catalog.")
        add("--seed", type=int, default=0, metavar="N", help="Fixes the shoppers and their noise.")
        add("--shoppers", type=int, default=500, metavar="N", help="At most N (default 500).")
        add("--recommender", metavar="NAME", help="In place of the default preset's.")
        add("--rule", metavar="NAME", help="The category rule, likewise.")

    def handle(self, *args: Any, **options: Any) -> None:
        from tqdm import tqdm

        from explain.simulation.cycles import MANNERS, simulate
        from recsite.catalog.storage import snapshots

        snapshot = snapshots.published(options["slug"])
        count = options["shoppers"]
        methods = {name: options[name] for name in ("recommender", "rule") if options[name]}
        total = count * (len(MANNERS) + 1)
        with tqdm(total=total, desc="Simulating", unit="shopper", leave=False, disable=None) as bar:
            rows = simulate(
                snapshot, snapshot.reviews, count, options["seed"], bar.update, **methods
            )
        lines = [
            f"{row.shopper:<11}{row.preset:<11}{row.learner:<11}{row.shoppers:>8}"
            f"{row.cycles:>7.2f} ± {row.cycles_error:.2f}{row.saved:>15.2f} ± {row.saved_error:.2f}"
            f"{row.at_once:>9.0%}{row.capped:>8.0%}"
            for row in rows
        ]
        self.report([asdict(row) for row in rows], "\n".join([HEADING, *lines]))
