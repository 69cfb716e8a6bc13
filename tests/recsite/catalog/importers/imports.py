"""Import small files, and keep all that came of it."""

import csv
import io
import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from critiquing.domain import load_domain
from recsite.catalog.importers import Options, Report, read_catalog
from recsite.catalog.management.commands.import_catalog import naming_options

CAMERAS, LAPTOPS = load_domain("cameras"), load_domain("laptops")
TWO_CAMERAS = "id,name,price\na,Arvo One,100\nb,Arvo Two,200\n"


@dataclass
class Imported:
    products: list
    reviews: list
    currency: str
    report: Report
    entries: list

    @property
    def names(self):
        return [product.name for product in self.products]

    def values(self, key):
        return [product.values.get(key) for product in self.products]

    def each(self, field):
        return [getattr(review, field) for review in self.reviews]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def saved(path, content):
    """A path as it is, or bytes, text or JSON data written to `path`."""
    if content is None or isinstance(content, Path):
        return content
    if isinstance(content, list | dict):
        content = json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(products, reviews=None, domain=CAMERAS, **options):
    text = io.StringIO(newline="")
    report = Report(text)
    with tempfile.TemporaryDirectory() as folder, naming_options():
        paths = saved(Path(folder, "products"), products), saved(Path(folder, "reviews"), reviews)
        records = read_catalog(domain, *paths, Options(**options), report)
        found = list(records.reviews)
    entries = list(csv.DictReader(io.StringIO(text.getvalue(), newline="")))
    return Imported(records.products, found, records.currency, report, entries)


def column(header, cells, domain=CAMERAS, **options):
    """Import one column, with a product for each cell."""
    rows = [[f"Product {number}", cell] for number, cell in enumerate(cells)]
    return read(as_csv([["name", header], *rows]), domain=domain, **options)


def listings(*rows, domain=CAMERAS):
    """Import listings, each a name and then perhaps a price and bullet points."""
    numbered = [[f"L{number}", *row] for number, row in enumerate(rows, 1)]
    return read(as_csv([["id", "name", "price", "features"], *numbered]), domain=domain)
