"""An owner who keeps the catalog `cams` by command."""

import csv
import io
import json

from django.core.management import call_command

from recsite.catalog import evidence
from recsite.catalog.jobs import orders, worker
from recsite.catalog.models import Catalog
from recsite.catalog.storage import snapshots

CAMERAS = """\
SKU,Name,Price,Zoom,Weight (g),Sensor
A1,Arvo Z1 16MP Digital Camera (Red),$100,5x,200,CMOS
A2,Arvo Z1 16MP Digital Camera (Blue),$110,5x,200,CMOS
B,Belmar Q7 12MP Digital Camera,$200,10x,300,CCD
C,Corvid X9 20MP Digital Camera,$300,20x,400,CMOS
D,Corvid X5 10MP Digital Camera,$400,3x,500,CCD
"""
REVIEWS = """\
SKU,Review ID,Stars,Review
A1,r1,5,The zoom is excellent.
A2,r2,1,The battery is terrible.
B,r3,4,The screen is bright and sharp.
"""


def run(*arguments):
    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed)
    return printed.getvalue()


class Owner:
    def __init__(self, folder, slug="cams"):
        self.folder, self.slug = folder, slug

    def upload(self, products=None, reviews=None, *options):
        files = []
        for role, content in {"products": products, "reviews": reviews}.items():
            if content is not None:
                (path := self.folder / f"{role}.csv").write_text(content, encoding="utf-8")
                files += [f"--{role}", path]
        return json.loads(run("import_catalog", self.slug, *files, *options, "--json"))

    def begin(self, products=CAMERAS, reviews=REVIEWS, *options):
        self.upload(products, reviews, "--domain=cameras", *options)
        return self

    def correct(self, corrections):
        orders.correct(self.catalog, corrections)
        orders.refresh(self.catalog, mine=True)
        worker.work(once=True)

    @property
    def catalog(self):
        return Catalog.objects.get(slug=self.slug)

    @property
    def snapshot(self):
        return snapshots.published(self.slug)

    def export(self):
        return run("export_catalog", self.slug)

    def table(self):
        return {row["id"]: row for row in csv.DictReader(io.StringIO(self.export(), newline=""))}

    def column(self, key):
        return {product: row[key] for product, row in self.table().items()}

    def reviews(self):
        """The sorted texts of each product that has any."""
        snapshot = self.snapshot
        pages = {key: evidence.reviews(snapshot, key, per_page=999) for key in snapshot.info}
        return {
            key: sorted("".join(part.text for part in each.parts) for each in page)
            for key, page in pages.items()
            if len(page)
        }
