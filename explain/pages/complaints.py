"""What a shopper should be warned of, whatever their weights."""

import numpy as np

from critiquing.cache import cached
from critiquing.products import FEWEST_REVIEWS, Products
from critiquing.types import Floats, Ints
from explain.turns import Complaint

TIMES_USUAL = 2
LEAST_SHARE = 0.05
SURPRISE = 5.3  # a likelihood ratio that chance gives under one time in 200


def complaints(products: Products, rows: Ints) -> list[tuple[Complaint, ...]]:
    """Each product's unusual complaints, the most frequent first."""
    counts = products.opinions.negative[rows]
    reviews = products.opinions.reviews[rows, None]
    all_counts, all_reviews = _totals(products)
    # One imagined review on each side keeps both shares off 0 and 1.
    usual = (all_counts - counts + 1) / (all_reviews - reviews + 2)
    share = counts / np.maximum(reviews, 1)
    surprise = counts * np.log(np.maximum(share, 1e-9) / usual)
    surprise += (reviews - counts) * np.log(np.maximum(1 - share, 1e-9) / (1 - usual))
    unusual = (counts >= FEWEST_REVIEWS) & (surprise >= SURPRISE)
    unusual &= share >= np.maximum(TIMES_USUAL * usual, LEAST_SHARE)
    # A feature that is merely much talked about draws more complaints, and more praise too.
    unusual &= products.opinions.mean[rows] < products.opinions.typical
    found: list[tuple[Complaint, ...]] = [()] * len(rows)
    for place in sorted(map(tuple, np.argwhere(unusual)), key=lambda place: -counts[place]):
        key = products.domain.keys[place[1]]
        complaint = Complaint(key, int(counts[place]), float(share[place]), float(usual[place]))
        found[place[0]] += (complaint,)
    return found


@cached()
def _totals(products: Products) -> tuple[Floats, int]:
    """Complaints and reviews in all, counting shared reviews once."""
    rows = np.unique(products.family)
    return products.opinions.negative[rows].sum(axis=0), products.opinions.reviews[rows].sum()
