"""The zip. It is written as it is read, from one moment of the database."""

import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from zipfile import ZIP_DEFLATED

from django.db import connections
from django.db.models import QuerySet
from django.utils import timezone
from zipstream import ZipStream

from recsite import __version__
from recsite.catalog.models import Catalog
from recsite.catalog.storage.writing import batches
from recsite.shop.models import Visit
from recsite.spreadsheet import csv_chunks
from recsite.studies.design import catalogs, methods
from recsite.studies.export import log_tables, procedure_tables, study_tables
from recsite.studies.export.codebook import CsvTable, timestamp
from recsite.studies.export.r_script import r_script
from recsite.studies.models import Cohort, Study

FORMAT = 1
BEGIN_READING = {
    "sqlite": "BEGIN DEFERRED",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}


def of_study(study: Study, include_pilot: bool, recruiter_ids: bool) -> Iterator[bytes]:
    kinds = [Cohort.Kind.REAL, *([Cohort.Kind.PILOT] if include_pilot else [])]
    with _one_moment() as database:
        study = Study.objects.using(database).get(pk=study.pk)
        cohorts = list(study.cohorts.filter(kind__in=kinds).order_by("pk"))
        visits = Visit.objects.using(database).filter(study_task__participant__cohort__in=cohorts)
        tables = [
            *_tables(cohorts, visits, recruiter_ids),
            procedure_tables.corrections_table(cohorts),
            procedure_tables.practice_table(cohorts),
            study_tables.withdrawals_table(cohorts),
            study_tables.journal_table(study, cohorts),
        ]
        origins = methods.at_launch(study)
        if study.is_draft:
            origins = methods.origins(study.design, catalogs.snapshot_ids(study))
        about = {
            "title": study.design.title,
            "study": {
                "slug": study.slug,
                "state": study.state,
                "design_sha256": study.digest,
                "design_version": study.design_version,
                "wave": study.wave,
                "other_waves": [wave.slug for wave in study.other_waves()],
                "launched": study.launched and timestamp(study.launched),
                "launched_with_version": study.version or None,
                "snapshots": dict(study.pins.values_list("catalog", "snapshot")),
                "methods": [each._asdict() for each in origins],
                "includes_pilot": include_pilot,
            },
        }
        designs = {f"design-v{version}.toml": text for version, text in study.sources.items()}
        designs["design.toml"] = designs.pop(f"design-v{study.design_version}.toml")
        yield from _zip(tables, visits, about, designs | {"analysis.R": r_script(study.design)})


def of_visits(owned: QuerySet[Catalog]) -> Iterator[bytes]:
    """Ordinary visits to these catalogs, less those whose shoppers opted out."""
    with _one_moment() as database:
        visits = Visit.objects.using(database).filter(
            exit_url="", exportable=True, snapshot__catalog__in=owned.values("pk")
        )
        yield from _zip(_tables([], visits, False), visits, {"title": "Visits to Recsite"}, {})


def _tables(
    cohorts: Sequence[Cohort], visits: QuerySet[Visit], recruiter_ids: bool
) -> list[CsvTable]:
    return [
        study_tables.participants_table(cohorts, recruiter_ids),
        study_tables.tasks_table(cohorts, visits),
        log_tables.steps_table(visits),
        log_tables.impressions_table(visits),
        log_tables.quick_critiques_table(visits),
        log_tables.events_table(visits),
        study_tables.answers_table(cohorts),
        log_tables.products_table(visits),
    ]


def _zip(
    tables: list[CsvTable], visits: QuerySet[Visit], about: dict[str, Any], texts: dict[str, str]
) -> Iterator[bytes]:
    package = {
        "name": "recsite-export",
        **about,
        "description": "Text that a spreadsheet would run as a formula has an apostrophe put "
        "before it in the CSV files.",
        "created": timestamp(timezone.now()),
        "recsite": {"version": __version__, "export_format": FORMAT},
        "resources": [table.resource() for table in tables],
    }
    files: dict[str, Iterable[str]] = {
        "datapackage.json": [json.dumps(package, indent=2)],
        **{name: [text] for name, text in texts.items()},
        **{f"{table.name}.csv": csv_chunks(table.cells()) for table in tables},
        "events.jsonl": map("".join, batches(log_tables.event_lines(visits))),
    }
    archive = ZipStream(compress_type=ZIP_DEFLATED, compress_level=3)
    for name, chunks in files.items():
        archive.add((chunk.encode() for chunk in chunks), name)
    return filter(None, archive)


@contextmanager
def _one_moment() -> Iterator[str]:
    """The name of a connection that sees no later write, and holds up none."""
    name = f"export_{uuid.uuid4().hex}"
    connection = connections[name] = connections.create_connection("default")
    connection.alias = name
    try:
        connection.cursor().execute(BEGIN_READING[connection.vendor])
        yield name
    finally:
        connection.close()
        del connections[name]
