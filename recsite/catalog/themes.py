"""The themes of a dataset's products, found once from a bounded sample of its text."""

from itertools import islice

import numpy as np

from critiquing.products import Products
from critiquing.themes import find_themes
from critiquing.types import Floats
from recsite.catalog.models import Product
from recsite.catalog.publishing.ledger import Ledger
from recsite.catalog.publishing.mining import texts
from recsite.catalog.storage import files

ROLE = "themes"
REVIEWS_EACH, REVIEWS_IN_ALL = 100, 50_000
CHARACTERS_EACH = 2000


def themes_of(catalog_id: int, dataset_id: int, products: Products) -> Floats:
    if not files.find(ROLE, dataset_id=dataset_id):
        rows = Product.objects.filter(dataset_id=dataset_id).order_by("row")
        listings = [
            " ".join([name, *bullets])[:CHARACTERS_EACH]
            for name, bullets in rows.values_list("name", "bullets")
        ]
        reviews = _newest_reviews(catalog_id, dataset_id, len(products))
        found = find_themes(listings, reviews, set(products.choices.get("brand", ())))
        files.save_arrays(dataset_id, ROLE, {ROLE: found})
    return files.load_arrays(dataset_id, ROLE)[ROLE]


def _newest_reviews(catalog_id: int, dataset_id: int, product_count: int) -> list[list[str]]:
    ledger = Ledger.load(dataset_id)
    each = min(REVIEWS_EACH, REVIEWS_IN_ALL // product_count + 1)
    taken = np.arange(len(ledger.product)) - np.searchsorted(ledger.product, ledger.product) < each
    read = texts(catalog_id, ledger.facts["number"][ledger.review[taken]])
    counts = np.bincount(ledger.product[taken], minlength=product_count).tolist()
    return [[text[:CHARACTERS_EACH] for text in islice(read, count)] for count in counts]
