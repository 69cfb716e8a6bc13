"""A catalog's records and mined reviews as the arrays that the libraries work on."""

import numpy as np

from critiquing.domain import Domain
from critiquing.products import Opinions, Products
from critiquing.reviews import Reviews
from critiquing.types import Ints
from recsite.catalog.importers.records import ProductRecord
from recsite.catalog.publishing.families import count_once, find_families
from recsite.catalog.publishing.ledger import Ledger
from recsite.catalog.publishing.mining import Mined


def to_products(
    domain: Domain, records: list[ProductRecord], opinions: Opinions, family: Ints
) -> Products:
    return Products(
        domain=domain,
        ids=[record.id for record in records],
        values=np.array(
            [[each.values.get(key, np.nan) for key in domain.keys] for each in records], float
        ),
        choices={
            key: [str(each.values.get(key, "")) for each in records] for key in domain.choice_keys
        },
        opinions=opinions,
        family=family,
        in_stock=np.array([each.in_stock is not False for each in records]),
    )


def to_arrays(
    domain: Domain, records: list[ProductRecord], ledger: Ledger, mined: Mined
) -> tuple[Products, Reviews]:
    """Products with the opinions of all their reviews, and each review once, on its family."""

    def reviews_at(product: Ints, review: Ints) -> Reviews:
        return Reviews(
            product=product.astype(np.int32),
            stars=ledger.facts["stars"][review],
            opinions=mined.opinions.take(review, axis=0),
            mentions=mined.mentions.take(review, axis=0).astype(np.int32),
            reviewer=_number_reviewers(ledger.facts["reviewer"][review]),
            settled=mined.settled.take(review, axis=0),
        )

    length = np.ascontiguousarray(ledger.facts["length"])
    family = find_families(ledger.product, ledger.review, length, len(records))
    opinions = Opinions.of(reviews_at(ledger.product, ledger.review), len(records))
    products = to_products(domain, records, opinions, family)
    once = count_once(family[ledger.product], ledger.review, length)
    return products, reviews_at(family[ledger.product[once]], ledger.review[once])


def _number_reviewers(digests: Ints) -> Ints:
    """From 0, with a number of their own for each review whose writer is not known."""
    named = digests != 0
    numbers = np.empty(len(digests), np.int32)
    people, numbers[named] = np.unique(digests[named], return_inverse=True)
    numbers[~named] = len(people) + np.arange((~named).sum())
    return numbers
