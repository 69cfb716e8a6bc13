"""Print what reviews say in answer to a question."""

from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

from critiquing.types import InputError
from recsite import command

if TYPE_CHECKING:
    from explain.needs.questions import Subject
    from recsite.catalog.storage.snapshots import CatalogSnapshot
    from recsite.catalog.topics import Count

MOST_SENTENCES = 500


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug", help="The catalog.")
        add("text", help='A question or a topic, such as "is the autofocus fast?".')
        add("--product", action="append", metavar="ID", help="Only this product. Repeatable.")
        add(
            "--products",
            type=int,
            default=10,
            metavar="N",
            help="Without --product, the N whose reviews say most on it (default 10).",
        )
        add(
            "--sentences",
            type=int,
            metavar="N",
            help=f"For each side, the N clearest (default 3, or {MOST_SENTENCES} with --json).",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from explain.needs.questions import subject_of
        from recsite.catalog import topics
        from recsite.catalog.storage import snapshots

        most = options["sentences"]
        if most is None:
            most = MOST_SENTENCES if self.wants_json else 3
        if not 1 <= most <= MOST_SENTENCES or options["products"] < 1:
            raise InputError(f"Ask for a product or more, and for 1 to {MOST_SENTENCES} sentences.")
        snapshot = snapshots.published(options["slug"])
        if not (subject := subject_of(snapshot, options["text"])):
            raise InputError("Name something to ask about, such as a part, a quality or a use.")
        products = options["product"] or topics.most_discussed(
            snapshot, subject, options["products"]
        )
        counts = topics.ask(snapshot, options["text"], products).counts
        rows = [_row(snapshot, subject, *each, most) for each in counts.items()]
        self.report(rows, _as_text(subject.label, rows))


def _row(
    snapshot: "CatalogSnapshot", subject: "Subject", product: str, count: "Count", most: int
) -> dict[str, Any]:
    from recsite.catalog import topics

    quotations = [
        review.quotation
        for side in ("for", "against")
        for review in topics.answers(snapshot, subject, product, side, per_page=most)
    ]
    return {
        "product": product,
        "name": snapshot.info[product].name,
        "topic": subject.label,
        "for": count.positive,
        "against": count.negative,
        "neutral": count.neutral,
        "unread": count.unread,
        "sentences": [
            {"side": each.side, "sentence": each.sentence, "stars": each.stars, "mark": each.mark}
            for each in quotations
        ],
    }


def _as_text(label: str, rows: list[dict[str, Any]]) -> str:
    lines = [f"On {label}:" if rows else f"The reviews don't say anything of {label}."]
    for row in rows:
        counts = f"{row['for']:,} for, {row['against']:,} against"
        said = counts if row["sentences"] else "the reviews don't say"
        lines += ["", f"{row['product']}  {row['name']}: {said}"]
        for each in row["sentences"]:
            mark = f" ({each['mark']})" if each["mark"] not in ("", each["sentence"]) else ""
            lines.append(f"  {'+' if each['side'] == 'for' else '-'} {each['sentence']}{mark}")
    return "\n".join(lines)
