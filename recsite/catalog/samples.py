"""The made-up catalogs that a new site starts with."""

import logging
from pathlib import Path

from django.conf import settings

from recsite.catalog.models import SAMPLE_PREFIX, Catalog, DeletedSample, name_from


def load_samples() -> None:
    """Import the samples into a site with no catalog, or finish doing so. Deleted ones stay so."""
    paths = sorted(settings.BASE_DIR.glob("fixtures/samples/*/"))
    folders = {SAMPLE_PREFIX + path.name: path for path in paths}
    for deleted in DeletedSample.objects.filter(slug__in=folders):
        del folders[deleted.slug]
    if not Catalog.objects.exclude(published=None, job=None).exists():
        empty = [Catalog(slug=slug, name=name_from(slug)) for slug in folders]
        Catalog.objects.bulk_create(empty, ignore_conflicts=True)
    waiting = Catalog.objects.filter(published=None, job=None)
    for slug, folder in folders.items():
        if waiting.filter(slug=slug).exists():
            _load(slug, folder)


def _load(slug: str, folder: Path) -> None:
    from critiquing.domain import load_domain
    from recsite.catalog.publishing import pipeline
    from recsite.catalog.revising.plans import Plan

    logging.getLogger(__name__).info("Loading the sample %s", folder.name)
    plan = Plan(listed=True, fictional=True, source="Made up for Recsite")
    tables = folder / "products.csv", folder / "reviews.csv"
    pipeline.import_files(slug, load_domain(folder.name), *tables, plan)
