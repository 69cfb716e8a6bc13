import datetime
import gzip
import shlex
from argparse import ArgumentTypeError, BooleanOptionalAction
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from django.core.management.base import CommandParser
from pydantic import ValidationError
from tqdm import tqdm

from critiquing.domain import PRICE, Domain, load_domain
from critiquing.types import InputError, Record, Remedy
from explain.opinions import ENGINES
from explain.settings import PRESETS
from recsite import command
from recsite.accounts.models import User
from recsite.catalog import importers, summary
from recsite.catalog.models import Catalog, StoredSnapshot
from recsite.catalog.publishing import pipeline
from recsite.catalog.revising.plans import Plan, from_files
from recsite.catalog.revising.revisions import Revision
from recsite.catalog.storage import snapshots

R = TypeVar("R", bound=Record)

PAIRS = {"map": "FIELD=COLUMN", "units": "KEY=UNIT"}
METAVARS = {"decimal": ".|,", "date_order": "dmy|mdy"}


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} has no '='")
    return name.strip(), value


class Command(command.Command):
    creates_database = True

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug", help="The catalog's name in addresses. Using it again updates the catalog.")
        add("--domain", metavar="NAME_OR_TOML", help="The kind of product. Needed the first time.")
        add(
            "--products",
            type=Path,
            metavar="PATH",
            help="A file or a folder. Needed the first time.",
        )
        add("--reviews", type=Path, metavar="PATH", help="Unless they are inside the products.")
        add("--report", type=Path, metavar="FILE", help="Write the rows not imported, as CSV.")

        add = parser.add_argument_group("reading").add_argument
        for name, field in importers.Options.model_fields.items():
            flag, text = f"--{name.replace('_', '-')}", f"{field.title}. {field.description}"
            if name in PAIRS:
                add(flag, type=pair, action="append", metavar=PAIRS[name], help=text)
            else:
                add(flag, metavar=METAVARS.get(name), help=text)

        add = parser.add_argument_group("mining and ranking").add_argument
        add("--engine", choices=ENGINES, help="The opinion engine.")
        add("--preset", choices=PRESETS, help="'published': the papers' methods throughout.")
        add("--scheduler", metavar="ADDRESS", help="Mine on this Dask cluster.")
        add("--no-mining", dest="mine", action="store_false", help="Mine no new reviews.")

        add = parser.add_argument_group("the catalog").add_argument
        add("--name", help="As shoppers see it.")
        add("--owner", metavar="USERNAME", help="It is private until they list it.")
        add("--private", action=BooleanOptionalAction, help="Keep it out of the shop.")
        add("--source", help="Where the data comes from, as shoppers see it.")
        add("--date", type=datetime.date.fromisoformat, help="If not the newest review's.")
        add("--fictional", action=BooleanOptionalAction, help="Say that it is made up.")

        group = parser.add_argument_group("importing again")
        add = group.add_argument
        add("--dry-run", action="store_true", help="Print the changes, and publish nothing.")
        add("--yes", action="store_true", help="Accept changes that look like a mistake.")
        again = group.add_mutually_exclusive_group()
        for mode, text in [
            ("drop-missing", "Remove the products that the file lacks."),
            ("replace", "Keep no earlier product or review."),
        ]:
            again.add_argument(
                f"--{mode}", dest="mode", action="store_const", const=mode, help=text
            )

    def handle(self, *args: Any, slug: str, report: Path | None, **options: Any) -> None:
        given = {name: value for name, value in options.items() if value is not None}
        given |= {name: dict(given[name]) for name in PAIRS if name in given}
        if "owner" in given:
            given["owner_id"] = _user_id(given["owner"])
        if "private" in given:
            given["listed"] = not given["private"]
        reading, plan = _checked(importers.Options, given), _checked(Plan, given)
        domain = load_domain(given["domain"]) if "domain" in given else _current_domain(slug)
        paths = options["products"], options["reviews"]
        if not any(paths):
            raise InputError("Give --products, --reviews or both.")
        if report:
            _check_writable(report, *paths)
        stated: set[str] = set()

        def watch(revision: Revision) -> None:
            stated.update(key for each in revision.comparison.after.shown for key in each.values)
            if report:
                report.write_bytes(gzip.decompress(revision.report))

        source = from_files(domain, *paths, reading)
        with naming_options(), _progress_bars() as progress:
            snapshot = pipeline.run(slug, domain, source, plan, progress, watch)
        snapshot.currency = snapshot.currency or Catalog.objects.get(slug=slug).currency
        lines = [_outcome(slug, snapshot, plan), *_account(snapshot, domain, stated)]
        self.report(summary.for_scripts(snapshot.summary), "\n".join(lines))


def _outcome(slug: str, snapshot: StoredSnapshot, plan: Plan) -> str:
    if snapshot.summary["unchanged"]:
        return f"The files change nothing in {slug}."
    return "A dry run: nothing was published." if plan.dry_run else f"Published {slug}."


def _account(snapshot: StoredSnapshot, domain: Domain, stated: set[str]) -> Iterator[str]:
    """What the import did, and what the files left out that an option can supply."""
    yield from summary.change_lines(snapshot.summary["changes"])
    for heading, numbers in summary.counts(snapshot.summary).items():
        yield f"{heading}:"
        yield from (f"{count:>11,}  {label}" for label, count in numbers)
    yield from (f"Check this: {warning}" for warning in snapshot.summary["warnings"])
    yield from snapshot.summary.get("notices", ())
    if notice := summary.language_notice(snapshot):
        yield notice
    if empty := [k for k in domain.keys if domain.features[k].direction and k not in stated]:
        yield (
            f"No product has a value for: {', '.join(empty)}. "
            f"If a column holds one, import again with --map {empty[0]}=COLUMN."
        )
    if PRICE in stated and not snapshot.currency:
        yield (
            "The files name no currency, so prices show as bare numbers. Import again with "
            "--currency CODE, such as EUR, or set it under Settings in the console."
        )


@contextmanager
def naming_options() -> Iterator[None]:
    """Add to an error the options that would settle it."""
    try:
        yield
    except InputError as error:
        if flags := [flag for remedy in error.remedies for flag in _flags(remedy)]:
            error.args = (f"{error} Use {' or '.join(flags)}",)
        raise


def _flags(remedy: Remedy) -> list[str]:
    if remedy.option == "map":  # its message has listed the columns
        return [f"--map {remedy.field}=COLUMN"]
    if remedy.option == "mode":
        return [f"--{mode}" for mode in remedy.candidates]
    if remedy.option == "yes":
        return ["--dry-run to see the changes, and --yes to publish them."]
    flag = f"--{remedy.option.replace('_', '-')} {remedy.field and f'{remedy.field}='}"
    return [flag + shlex.quote(value) for value in remedy.candidates] or [flag.strip()]


def _checked(kind: type[R], given: dict[str, Any]) -> R:
    try:
        return kind(**{name: given[name] for name in kind.model_fields if name in given})
    except ValidationError as error:
        raise InputError.from_validation("An option", error) from error


def _user_id(username: str) -> int:
    if user := User.objects.filter(username=username).first():
        return user.pk
    raise InputError(f"There is no account {username!r}.")


def _current_domain(slug: str) -> Domain:
    try:
        return snapshots.published(slug).domain
    except InputError:
        raise InputError("A new catalog needs --domain: a built-in name or a TOML file.") from None


def _check_writable(report: Path, *inputs: Path | None) -> None:
    if report.exists() and any(path and path.exists() and report.samefile(path) for path in inputs):
        raise InputError(f"--report would overwrite {report}, which is being imported.")
    report.open("a").close()


@contextmanager
def _progress_bars() -> Iterator[pipeline.Progress]:
    bars: dict[str, tqdm] = {}
    with ExitStack() as open_bar:

        def show(stage: str, done: int, total: int | None) -> None:
            if stage not in bars:
                open_bar.close()
                layout = None if total else "{desc}: {n:,} [{elapsed}]" if done else "{desc}"
                bar = tqdm(desc=stage, total=total, unit="", bar_format=layout, mininterval=0.5)
                bars[stage] = open_bar.enter_context(bar)
            bars[stage].update(done - bars[stage].n)

        yield show
