"""What takes the database's space. Rows are counted, and sized from a sample."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import QuerySet, Sum
from django.db.models.functions import Length

from recsite.catalog.models import Catalog, Chunk, Evidence, Product, Review
from recsite.command import listed
from recsite.ops import database
from recsite.ops.housekeeping import sqlite_files
from recsite.shop.models import Event, Step, Visit
from recsite.studies.models import Answer, Participant, Study

SAMPLE_ROWS = 200


class Part(NamedTuple):
    name: str
    detail: str
    size: int


class Usage(NamedTuple):
    location: str
    size: int
    free_on_disk: int | None  # unknown for a database server
    parts: list[Part]  # the largest first
    other_files: list[Part]


def usage() -> Usage:
    parts = [*_catalogs(), *_studies(), *_the_rest()]
    if connection.vendor == "sqlite":
        size = database.pragma("page_count")[0] * database.pragma("page_size")[0]
        parts.append(Part("Free pages", "Given back within the hour", sqlite_files.free_bytes()))
        free = shutil.disk_usage(settings.DATA_DIR).free
    else:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_database_size(current_database())")
            size, free = cursor.fetchone()[0], None
    parts = sorted((part for part in parts if part.size), key=lambda part: -part.size)
    if (rest := size - sum(part.size for part in parts)) > 0:
        parts.append(Part("Indexes and the rest", "", rest))
    return Usage(database.location(), size, free, parts, _other_files())


def _catalogs() -> Iterator[Part]:
    for catalog in Catalog.objects.all():
        size = _file_bytes(file__dataset__catalog=catalog) + _estimate(
            Product.objects.filter(dataset__catalog=catalog),
            Review.objects.filter(catalog=catalog),
            Evidence.objects.filter(catalog=catalog),
        )
        kind = "Deleted catalog that visits or studies hold" if catalog.deleted else "Catalog"
        held = listed({"publications": catalog.snapshots.count()})
        yield Part(catalog.name, f"{kind}, {held}", size)


def _studies() -> Iterator[Part]:
    for study in Study.objects.all():
        people = Participant.objects.filter(cohort__study=study)
        size = _estimate(people, Answer.objects.filter(participant__in=people))
        for role in ("study_task", "study_practice"):
            size += _log_bytes(Visit.objects.filter(**{f"{role}__participant__in": people}))
        yield Part(study.slug, f"Study, {listed({'participants': people.count()})}", size)


def _the_rest() -> Iterator[Part]:
    visits = Visit.objects.filter(exit_url="")
    yield Part("Shoppers’ visits", listed({"visits": visits.count()}), _log_bytes(visits))
    yield Part("Uploads", "Not published yet", _file_bytes(file__dataset=None))
    sessions = Session.objects.all()
    yield Part("Sessions", listed({"browsers": sessions.count()}), _estimate(sessions))


def _other_files() -> list[Part]:
    """Those of the data folder that are worth a line."""
    found = [
        Part(path.name, "", _bytes_under(path))
        for path in settings.DATA_DIR.iterdir()
        if not str(path).startswith(str(database.sqlite_file()))
    ]
    return sorted((part for part in found if part.size >= 100_000), key=lambda part: -part.size)


def _bytes_under(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())


def _log_bytes(visits: QuerySet[Visit]) -> int:
    entries = (model.objects.filter(visit__in=visits) for model in (Step, Event))
    return _estimate(visits, *entries)


def _file_bytes(**owner: Any) -> int:
    return int(Chunk.objects.filter(**owner).aggregate(size=Sum(Length("data")))["size"] or 0)


def _estimate(*tables: QuerySet[Any]) -> int:
    total = 0
    for rows in tables:
        if sample := list(rows.values_list()[:SAMPLE_ROWS]):
            size = sum(_size_of(value) for row in sample for value in row)
            total += size * rows.count() // len(sample)
    return total


def _size_of(value: object) -> int:
    return len(value) if isinstance(value, bytes | memoryview) else len(str(value))
