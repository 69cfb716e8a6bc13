"""Catalogs whose reviewers come from known classes."""

from dataclasses import dataclass

import numpy as np

from critiquing.domain import Domain, Feature
from critiquing.products import Opinions, Products
from critiquing.reviews import Reviews
from critiquing.types import Floats, Ints


@dataclass
class Planted:
    products: Products
    reviews: Reviews
    member: Ints  # (N,) each review's class
    weights: Floats  # (K, F)


def planted(
    reviews: int = 1200,
    products: int = 30,
    features: int = 8,
    classes: int = 3,
    *,
    seed: int = 0,
    reviewers: int | None = None,
    mentions: int = 6,
) -> Planted:
    """Class k talks of feature k, rates by it, and buys the products j with j % classes == k,
    which have the highest values of it."""
    rng = np.random.default_rng(seed)
    domain = Domain(
        name="things",
        noun="thing",
        features={
            f"f{f}": Feature(label=f"feature {f}", direction="more") for f in range(features)
        },
    )
    reviewer = np.arange(reviews) if reviewers is None else rng.integers(reviewers, size=reviews)
    member = rng.integers(classes, size=reviewers or reviews)[reviewer]
    favourite = np.eye(classes, features)
    attention = 1 + features * favourite
    attention /= attention.sum(axis=1, keepdims=True)
    counts = rng.multinomial(rng.poisson(mentions, reviews), attention[member])
    opinions = np.where(counts > 0, rng.choice([1, 2, 4, 5, 5], counts.shape), 0)
    weights = 0.05 + 0.45 * favourite
    leaning = np.where(counts > 0, opinions - 3, 0)
    stars = 3.6 + (leaning * weights[member]).sum(axis=1) + rng.normal(0, 0.4, reviews)
    product = rng.integers(products, size=reviews)
    suited = np.minimum(product // classes * classes + member, products - 1)
    written = Reviews(
        product=np.where(rng.random(reviews) < 0.8, suited, product),
        stars=np.clip(np.round(stars), 1, 5),
        opinions=opinions.astype(np.float32),
        mentions=counts.astype(np.int16),
        reviewer=reviewer,
    )
    values = rng.uniform(1, 2, (products, features)) + 3 * favourite[np.arange(products) % classes]
    catalog = Products(
        domain=domain,
        ids=[f"p{j}" for j in range(products)],
        values=values,
        choices={},
        opinions=Opinions.of(written, products),
        family=np.arange(products),
    )
    return Planted(catalog, written, member, weights)
