"""Draft a domain file from reviews."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db.models import F

from critiquing.types import InputError
from explain.opinions import discover, draft_domain
from explain.opinions.discovery import MOST_REVIEWS
from recsite import command
from recsite.catalog.models import Catalog, Review
from recsite.ops import database

SAMPLE_ROWS = 200


class Command(command.Command):
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("source", help="A catalog's slug, a file of reviews, or a .txt file with one a line.")
        add("--count", type=int, default=12, help="The most features to propose (default 12).")
        add("--name", help="The domain's name, if not the reviewers' word for the product.")
        add("--column", help="The column of a file that holds the reviews' text.")

    def handle(self, *args: Any, source: str, count: int, **options: Any) -> None:
        if count < 1:
            raise InputError("--count must be 1 or more.")
        texts = _catalog_texts(source) or _file_texts(Path(source), options["column"])
        found = discover(texts, count=count)
        draft = draft_domain(found, options["name"])
        features = [
            proposed._asdict() | {"vocabulary": proposed.vocabulary.model_dump()}
            for proposed in found.features
        ]
        self.report({"noun": found.noun, "features": features, "domain": draft}, draft)


def _catalog_texts(slug: str) -> Iterable[str] | None:
    if Path(slug).is_file():
        return None
    database.prepare()
    if not (catalog := Catalog.objects.filter(slug=slug).first()):
        return None
    reviews = Review.objects.filter(catalog=catalog).order_by("number")
    step = reviews.count() // MOST_REVIEWS + 1
    spread = reviews.alias(place=F("number") % step).filter(place=0)
    return spread.values_list("text", flat=True).iterator()


def _file_texts(path: Path, column: str | None) -> Iterator[str]:
    from recsite.catalog.importers import Options, Report, mapping
    from recsite.catalog.importers.formats import decoding, json_files
    from recsite.catalog.importers.formats.reader import RowReader

    if not path.exists():
        raise InputError(f"{path} is neither a catalog nor a file.")
    if path.suffix.lower() == ".txt" and not column:
        return decoding.read_lines(path, decoding.encoding_of(path))
    options = Options(map={"review.text": column} if column else {})
    source, mapper = RowReader(path, options), mapping.Mapper(mapping.REVIEW_NAMES, options)
    rows = source.rows(mapper.is_field, Report(), reviews=True)
    sample = list(islice(rows, SAMPLE_ROWS))
    if any(json_files.HAS_REVIEWS in row.cells for row in sample):
        rows = source.nested_reviews()
        sample = list(islice(rows, SAMPLE_ROWS))
    text = mapper.map(sample).get("review.text") if sample else None
    if not text:
        raise InputError(f"No column of {path.name} looks like reviews. Name it with --column.")
    return (row.cells.get(text, "") for row in chain(sample, rows))
