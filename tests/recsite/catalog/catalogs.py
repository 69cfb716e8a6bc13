"""Small catalogs, made by the real pipeline."""

import datetime
import random

from critiquing.domain import load_domain
from recsite.catalog import evidence
from recsite.catalog.importers.records import CatalogRecords, ProductRecord, ReviewRecord
from recsite.catalog.models import Catalog
from recsite.catalog.publishing import pipeline
from recsite.catalog.publishing.ledger import digest

REMARKS = [
    ("The zoom is excellent.", "The zoom is slow and noisy."),
    ("Battery life is great.", "The battery is terrible."),
    ("The screen is bright and sharp.", "The screen is awful."),
    ("Image quality is superb.", "Image quality is poor."),
    ("It is very easy to use.", "The menus are confusing."),
    ("The price is great.", "The price is too high."),
]
KETTLES = """
name = "kettles"
noun = "kettle"
[features.volume]
label = "volume"
direction = "target"
target = 1.5
unit = "l"
"""


def product(key, name=None, listings=(), **values):
    return ProductRecord(key, name or f"Camera {key}", values, listings=listings)


def review(key, text, stars=5.0, date=None, reviewer="", identity=None, **more):
    return ReviewRecord(key, identity or digest(text), stars, "", text, date, reviewer, **more)


def publish(products, reviews=(), slug="cams", currency="USD", domain=None, **plan):
    records = CatalogRecords(list(products), iter(reviews), currency)
    domain = domain or load_domain("cameras")
    return pipeline.import_records(slug, domain, records, pipeline.Plan(**{"yes": True} | plan))


def texts_of(snapshot, key, **options):
    page = evidence.reviews(snapshot, key, **options)
    return ["".join(part.text for part in each.parts) for each in page]


def make_catalog(slug="cams", products=12, owner=None, reviews_each=10, **plan):
    """Cameras `c0`, `c1`..., each liked for some things and not for others."""
    rng = random.Random(0)
    records, reviews = [], []
    for number in range(products):
        key, brand = f"c{number}", ("Arvo", "Belmar", "Corvid")[number % 3]
        values = {
            "price": 100.0 + 10 * rng.randrange(40),
            "resolution": float(rng.choice([10, 12, 16, 20])),
            "zoom": float(rng.choice([3, 5, 10, 20, 30])),
            "screen": rng.choice([2.5, 2.7, 3.0]),
            "weight": 120.0 + 20 * rng.randrange(20),
            "battery": 200.0 + 50 * rng.randrange(6),
            "waterproof": float(number % 4 == 0),
            "brand": brand,
        }
        url = f"https://shop.example/{key}"
        records.append(ProductRecord(key, f"{brand} Model {number}", values, url=url))
        liked = [rng.choice([0.1, 0.9, 0.9]) for _ in REMARKS]
        for day in range(reviews_each):
            praise = {topic: rng.random() < liked[topic] for topic in rng.sample(range(6), 4)}
            text = " ".join(REMARKS[topic][not good] for topic, good in praise.items())
            date = datetime.date(2024, 1, 1) + datetime.timedelta(day)
            stars = 1.0 + sum(praise.values())
            reviews.append(review(key, text, stars, date, identity=digest(f"{key} {day}")))
    publish(records, reviews, slug, owner_id=owner and owner.pk, **plan)
    return Catalog.objects.get(slug=slug)
