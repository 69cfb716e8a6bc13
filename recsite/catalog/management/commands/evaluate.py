import csv
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from critiquing.types import InputError
from recsite import command

if TYPE_CHECKING:
    from critiquing.evaluation import Experiment
    from critiquing.evaluation.report import Points
    from recsite.catalog.storage.snapshots import CatalogSnapshot

    # The experiment, the rows that scripts get, and the rows that only the table adds.
    Outcome = tuple[Experiment, Points, Points]

# Each with its default.
NOT_FOR_WORDS = {"against": "size", "min_features": 1, "min_reviews": 0} | dict.fromkeys(
    ("classes", "neighbours", "chart")
)


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug", help="The catalog.")
        add(
            "--protocol",
            choices=["blind", "paper", "words"],
            default="blind",
            help="blind (default): five folds. paper: leave one out, which is optimistic. "
            "words: five folds of reviewers' own sentences, for shop, bm25 and popular.",
        )
        add(
            "--min-features",
            type=int,
            default=1,
            metavar="N",
            help="Use reviews that mention at least N features (default 1; the paper has 4).",
        )
        add(
            "--min-reviews",
            type=int,
            default=0,
            metavar="N",
            help="Use products with at least N such reviews (default 0; the paper has 10).",
        )
        add("--seed", type=int, default=0, metavar="N", help="Fixes folds, queries and fits.")
        add(
            "--method",
            action="append",
            metavar="NAME",
            help="Only this method. Repeatable. shop and shop-published are the whole first page.",
        )
        add("--classes", type=int, metavar="K", help="Default: 6, or lcrm-plus's own choice.")
        add("--neighbours", type=int, metavar="k", help="For the published methods (default 15).")
        add(
            "--against",
            choices=["size", "reviews", "classes", "neighbours"],
            default="size",
            help="What to vary (default: the number of stated features).",
        )
        add("--csv", action="store_true", help="Print only CSV.")
        add("--chart", type=Path, metavar="FILE", help="Draw hit ratio as .svg, .png or .pdf.")

    def handle(self, *args: Any, **options: Any) -> None:
        from critiquing.evaluation import report
        from critiquing.reviewers.score_tables import is_table
        from recsite.catalog.storage import snapshots

        if options["csv"] and options["json"]:
            raise InputError("Choose one of --csv and --json.")
        if options["chart"]:
            report.check_chart(options["chart"])
        snapshot = snapshots.published(options["slug"])
        axis, is_of_words = options["against"], options["protocol"] == "words"
        experiment, points, means = (
            _on_words(snapshot, options)
            if is_of_words
            else _on_weights(snapshot, options, self.stderr.write)
        )
        caveat = report.CAVEATS[options["protocol"]]
        labels = {"protocol": options["protocol"], "optimistic": options["protocol"] == "paper"}
        rows = [row | labels for row in report.records(points, axis, flat=options["csv"])]
        for row in rows:
            row["optimistic"] |= is_table(row["method"])
        if any(is_table(row["method"]) for row in rows):
            caveat += f"\n{report.CAVEATS['table']}"
        if options["csv"]:
            writer = csv.DictWriter(self.stdout, rows[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
        else:
            counts = (
                f"{len(experiment.reviews):,} reviews of {len(experiment.candidates):,} products"
            )
            overall = "Own words" if is_of_words else "Mean over sizes"
            table = report.table([*points, *means], axis, overall)
            self.report(rows, f"{counts}.\n{caveat}\n\n{table}")
        if options["chart"]:
            report.draw(points, options["chart"], axis, caveat)


def _on_words(snapshot: "CatalogSnapshot", options: dict[str, Any]) -> "Outcome":
    from tqdm import tqdm

    from critiquing.evaluation import prepare
    from critiquing.evaluation.protocols import FOLDS
    from explain.simulation.own_words import METHODS, OwnWords
    from recsite.catalog.stems import counted_texts

    for name, default in NOT_FOR_WORDS.items():
        if options[name] != default:
            raise InputError(f"--{name.replace('_', '-')} does not go with --protocol words.")
    experiment = prepare(snapshot.products, snapshot.reviews, min_features=0, seed=options["seed"])
    texts = counted_texts(snapshot.catalog_id, snapshot.dataset_id, snapshot.products.family)
    words = OwnWords(snapshot, experiment, texts)
    with tqdm(total=FOLDS, desc="Evaluating", unit="fold", leave=False, disable=None) as bar:
        results = words.run(options["method"] or METHODS, snapshot.settings, bar.update)
    return experiment, [(None, row) for row in results.means()], []


def _on_weights(
    snapshot: "CatalogSnapshot", options: dict[str, Any], warn: Callable[[str], None]
) -> "Outcome":
    from tqdm import tqdm

    from critiquing.evaluation import analyses, fitters, prepare
    from critiquing.reviewers import METHODS
    from critiquing.reviewers.score_tables import as_given, is_table
    from explain.simulation.first_page import shop_fitters

    def given(*names: str) -> dict[str, Any]:
        return {name: options[name] for name in names if options[name] is not None}

    setup = given("protocol", "min_features", "min_reviews", "seed")
    experiment = prepare(snapshot.products, snapshot.reviews, **setup)
    axis, settings = options["against"], given("classes", "neighbours")
    # A page cannot leave one review out, and has no K or k of its own to vary.
    has_pages = axis == "size" and options["protocol"] == "blind"
    pages = shop_fitters(snapshot.settings, options["seed"]) if has_pages else {}
    named = dict.fromkeys(options["method"] or [*METHODS.with_plugins(), *list(pages)[:1]])
    for fault in [] if options["method"] else METHODS.broken():
        warn(f"Left out: {fault}")
    if not pages and any(name.startswith("shop") for name in named):
        raise InputError("The shop's page is evaluated only blind, and against size.")
    for table in filter(is_table, named):
        if axis != "size":
            raise InputError("A table of scores is evaluated only against size.")
        pages[table] = as_given(snapshot.recommender(table))
    methods = analyses.affected(axis, named)

    runs = len(methods) * len(analyses.STEPS.get(axis, [1]))
    with tqdm(total=runs, desc="Evaluating", unit="run", leave=False, disable=None) as bar:
        if axis == "size":
            models = fitters(set(methods) - set(pages), options["seed"], **settings)
            chosen = {name: (models | pages)[name] for name in methods}
            results = experiment.run(chosen, progress=bar.update)
            points = [(row.size, row) for row in results.rows()]
            means = [(None, row) for row in results.means()]
        else:
            points = list(analyses.sweep(experiment, axis, methods, bar.update, **settings))
            means = []
    return experiment, points, means
