"""Everything between people's files and a catalog's records. No database or settings."""

from recsite.catalog.importers.mapping import fields
from recsite.catalog.importers.options import Options
from recsite.catalog.importers.previews import Preview, Sample, preview
from recsite.catalog.importers.products.drafts import draft_features
from recsite.catalog.importers.reading import CatalogFiles, read_catalog
from recsite.catalog.importers.report import Report

__all__ = [
    "CatalogFiles",
    "Options",
    "Preview",
    "Report",
    "Sample",
    "draft_features",
    "fields",
    "preview",
    "read_catalog",
]
