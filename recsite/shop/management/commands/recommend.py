"""Print the first page that the shop would show for some preferences."""

import argparse
import math
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from recsite import command

if TYPE_CHECKING:
    from explain.turns import Page
    from recsite.catalog.storage.snapshots import CatalogSnapshot

YES_NO = {"yes": 1.0, "no": 0.0}


def key_and_number(text: str) -> tuple[str, float]:
    key, _, written = text.partition("=")
    try:
        number = YES_NO[written] if written in YES_NO else float(written)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=NUMBER, as in price=300")
    return key, number


class Command(command.Command):
    help = "Print what the shop would show for some weights and limits."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="The catalog.")
        for flag, metavar, meaning in [
            ("--weight", "KEY=W", "How much a feature matters, from 1 to 5."),
            ("--max", "KEY=V", "The highest value to accept."),
            ("--min", "KEY=V", "The lowest value to accept. KEY=yes requires a yes/no feature."),
        ]:
            parser.add_argument(
                flag,
                action="append",
                default=[],
                type=key_and_number,
                metavar=metavar,
                help=meaning,
            )
        parser.add_argument(
            "--rule",
            choices=["default", "published"],
            help="How categories are made. Without it, as in the catalog's shop.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from pydantic import ValidationError

        from critiquing.preferences import Bound, Preferences
        from critiquing.types import InputError
        from explain.actions import Start
        from explain.conversation import advance
        from recsite.catalog.storage import snapshots

        limits = [Bound(feature=key, high=value) for key, value in options["max"]]
        limits += [Bound(feature=key, low=value) for key, value in options["min"]]
        try:
            preferences = Preferences(weights=dict(options["weight"]), limits=tuple(limits))
        except ValidationError as error:
            raise InputError.from_validation("A weight", error) from error
        snapshot = snapshots.published(options["slug"])
        settings = snapshot.settings.model_copy(
            update={"rule": options["rule"] or snapshot.settings.rule}
        )
        page = advance(snapshot, settings, None, Start(preferences=preferences)).page
        self.report(as_data(page), as_text(page, snapshot))


def as_data(page: "Page") -> dict[str, Any]:
    """A script must not mistake a near miss for a match, so near misses go under `closest`."""
    data = page.model_dump(exclude={"dropped", "kind"})
    if page.matches:
        return {**data, "closest": []}
    return {**data, "top": None, "others": [], "closest": page.shown}


def as_text(page: "Page", snapshot: "CatalogSnapshot") -> str:
    if page.matches:
        sections = [
            (f"Top candidate of {page.matches:,}", page.shown[:1]),
            *((category.title, category.products) for category in page.categories),
            ("Other good matches", page.others),
        ]
    else:
        in_the_way = ", ".join(str(obstacle.feature) for obstacle in page.obstacles)
        sections = [(f"Nothing meets every limit (in the way: {in_the_way}). Closest", page.shown)]
    lines = ["Weights: " + ", ".join(f"{key} {weight:.2g}" for key, weight in page.weights.items())]
    for heading, ids in sections:
        if ids:
            lines += ["", f"{heading}:", *(f"  {each}  {snapshot.info[each].name}" for each in ids)]
    return "\n".join(lines)
