"""The made-up catalogs that a new site starts with."""

from django.conf import settings

from critiquing.domain import load_domain
from recsite.catalog.models import Catalog

PREFIX = "sample-"


def load_samples() -> None:
    """Import the samples into a site with no catalog, or finish doing so."""
    folders = {
        PREFIX + path.name: path for path in sorted(settings.BASE_DIR.glob("fixtures/samples/*/"))
    }
    in_use = Catalog.objects.exclude(published=None, job=None, deleted=False)
    slugs = set(in_use.values_list("slug", flat=True)[: len(folders) + 1])
    if not slugs < set(folders):
        return
    from recsite.catalog import pipeline

    plan = pipeline.Plan(listed=True, fictional=True, source="Made up for Recsite")
    for slug, folder in folders.items():
        if slug not in slugs:
            tables = folder / "products.csv", folder / "reviews.csv"
            pipeline.import_files(slug, load_domain(folder.name), *tables, plan)
