"""Print the page that the shop would show for some preferences."""

import argparse
import math
from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from critiquing.types import InputError
from recsite import command

if TYPE_CHECKING:
    from critiquing.preferences import Preferences
    from explain.actions import Critique
    from explain.needs.understanding import Understanding
    from explain.settings import Settings
    from explain.turns import Page, Turn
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
        add = parser.add_argument
        add("--ask", default="", metavar="TEXT", help="A need or a critique, in your own words.")
        add("--like", metavar="ID", help="Start from this product. export_catalog lists the ids.")
        add(
            "--improve",
            action="append",
            default=[],
            metavar="KEY",
            help="Ask for the top candidate, but better in this. Repeats make one critique.",
        )
        add("--preset", metavar="NAME", help="default or published. Without it, the catalog's.")
        add("--rule", metavar="NAME", help="How categories are made: default or published.")
        add("--recommender", metavar="NAME", help="The reviewer model, such as lcrm or popular.")

    def handle(self, *args: Any, **options: Any) -> None:
        from explain.actions import Start
        from explain.conversation import advance
        from explain.needs.text import checked
        from recsite.catalog.storage import snapshots

        snapshot = snapshots.published(options["slug"])
        settings = _settings(snapshot.settings, options)
        if options["like"] is not None and options["like"] not in snapshot.info:
            raise InputError(
                f"There is no product {options['like']!r} here. export_catalog lists the ids."
            )
        start = Start(
            preferences=_preferences(options), product=options["like"], text=checked(options["ask"])
        )
        turn = advance(snapshot, settings, None, start)
        understood = turn.page.understood
        snapshot = snapshot.with_topics(turn.state.preferences.weights)
        if options["improve"] and turn.page.top:
            critique = _critique(snapshot, turn.page.top, options["improve"])
            turn = advance(snapshot, settings, turn, critique)
        heard = _in_words(understood, snapshot) if understood else ""
        data = as_data(turn.page) | {
            "understood": understood and understood.model_dump(mode="json")
        }
        self.report(data, heard + as_text(turn, snapshot))


def _settings(usual: "Settings", options: dict[str, Any]) -> "Settings":
    from explain.settings import PRESETS, REGISTRIES

    chosen = {name: options[name] for name in ("rule", "recommender") if options[name]}
    for name, method in chosen.items():
        REGISTRIES[name][method]
    return (PRESETS[options["preset"]] if options["preset"] else usual).model_copy(update=chosen)


def _preferences(options: dict[str, Any]) -> "Preferences":
    from pydantic import ValidationError

    from critiquing.preferences import Bound, Preferences

    highs, lows = dict(sorted(options["max"], reverse=True)), dict(sorted(options["min"]))
    limits = [Bound(feature=key, low=lows.get(key), high=highs.get(key)) for key in highs | lows]
    try:
        return Preferences(weights=dict(options["weight"]), limits=tuple(limits))
    except ValidationError as error:
        raise InputError.from_validation("A weight", error) from error


def _critique(snapshot: "CatalogSnapshot", product: str, keys: list[str]) -> "Critique":
    """A better value of each feature or, where the product states none, a better opinion."""
    from critiquing.critiques import improvement, known_aspect
    from explain.actions import Critique

    products = snapshot.products
    wishes = [improvement(key, known_aspect(products, products.row(product), key)) for key in keys]
    return Critique(product=product, wishes=tuple(wishes))


def _in_words(understood: "Understanding", snapshot: "CatalogSnapshot") -> str:
    stated, features = understood.preferences, snapshot.domain.features
    ends = [
        f"{features[limit.feature].label} {word} {end:,.12g}"
        for limit in stated.limits
        for word, end in (("from", limit.low), ("up to", limit.high))
        if end is not None
    ]
    lines = {
        "Priorities": [
            f"{features[key].label} {weight:g}" for key, weight in stated.weights.items()
        ],
        "Limits": ends,
        "Only": [name for names in stated.required.values() for name in names],
        "Not": [
            *(name for names in stated.ruled_out.values() for name in names),
            *(snapshot.info[product].name for product in understood.avoided),
        ],
        "Like": [snapshot.info[understood.like].name] if understood.like else [],
        "But": [
            f"{features[w.feature].label}: {w.move.replace('_', ' ')}" for w in understood.wishes
        ],
        "Read": [f"{typed} as {meant}" for typed, meant in understood.read_as.items()],
        "To choose from": [
            name
            for key in understood.unoffered
            for name in sorted(set(snapshot.products.choices[key]) - {""})
        ],
        "Prices are in": [snapshot.currency] if understood.other_currency else [],
        "The reviews don't say": understood.unsaid,
        "Not used": [word for word in understood.unused if word not in understood.unsaid],
    }
    return "".join(f"{name}: {'; '.join(parts)}\n" for name, parts in lines.items() if parts)


def as_data(page: "Page") -> dict[str, Any]:
    """A script must not mistake a near miss for a match, so near misses go under `closest`."""
    data = page.model_dump(
        include={"weights", "matches", "obstacles", "top", "reviewers_chose", "others", "quick"}
    )
    data["categories"] = [
        each.model_dump() | {"tradeoffs": [tradeoff._asdict() for tradeoff in each.tradeoffs]}
        for each in page.categories
    ]
    data["reasons"] = {product: each._asdict() for product, each in page.endorsements.items()}
    notes = page.notes.get(page.top or "")
    data |= {"top_misses": notes.misses, "top_unknown": list(notes.unknown)} if notes else {}
    if page.matches:
        return {**data, "closest": []}
    return {**data, "top": None, "others": [], "closest": page.shown}


def as_text(turn: "Turn", snapshot: "CatalogSnapshot") -> str:
    from critiquing.domain import PRICE
    from critiquing.facets import level

    page, products = turn.page, snapshot.products
    has_prices = PRICE in products.domain.keys
    prices = level(products, PRICE, "value").tolist() if has_prices else [math.nan] * len(products)
    headings = {
        "top": f"Top candidate of {page.matches:,}",
        "reviewers_chose": "Reviewers like you chose",
        "other": "Its closest rivals" if page.others_first else "Other good matches",
    }
    if page.top == turn.state.anchor:
        headings["top"] = "Starting point"
    sections = [(each.title if each else headings[name], ids) for name, each, ids in page.sections]
    if not page.matches:
        in_the_way = ", ".join(str(obstacle.feature) for obstacle in page.obstacles)
        sections = [(f"Nothing meets every limit (in the way: {in_the_way}). Closest", page.shown)]

    def line(product: str) -> str:
        notes = page.notes[product]
        remarks = [f"misses the limit on {key}" for key, _ in notes.misses]
        remarks += [f"nothing is known of its {key}" for key in notes.unknown]
        price = prices[snapshot.products.row(product)]
        cost = "" if math.isnan(price) else f", {price:,.2f} {snapshot.currency}".rstrip()
        return f"  {product}  {snapshot.info[product].name}{cost}" + "".join(
            f" ({r})" for r in remarks
        )

    lines = ["Weights: " + ", ".join(f"{key} {weight:.2g}" for key, weight in page.weights.items())]
    for heading, ids in sections:
        if ids:
            lines += ["", f"{heading}:", *map(line, ids)]
    return "\n".join(lines)
