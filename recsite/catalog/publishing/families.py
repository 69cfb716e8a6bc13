"""Products that share their reviews, such as the configurations of one model."""

import numpy as np

from critiquing.types import Ints

TELLING_CHARACTERS = 40  # strangers write the same few words, but not the same sentence


def find_families(product: Ints, review: Ints, length: Ints, product_count: int) -> Ints:
    """(P,) the first product of each product's family, from links sorted by product.

    From the most reviewed down, a product joins the founder that has most of its telling reviews,
    or else founds a family. Only founders are compared with, so families do not chain.
    """
    telling = length[review] >= TELLING_CHARACTERS
    product, review = product[telling], review[telling]
    starts = np.searchsorted(product, np.arange(product_count + 1))
    sharing = np.unique(product[np.bincount(review, minlength=len(length))[review] > 1])
    founder = np.arange(product_count)
    holder = np.full(len(length), -1)
    for row in sharing[np.argsort(-np.diff(starts)[sharing], kind="stable")]:
        own = review[starts[row] : starts[row + 1]]
        held = holder[own] >= 0
        holders, counts = np.unique(holder[own[held]], return_counts=True)
        if counts.max(initial=0) > len(own) / 2:
            founder[row] = holders[counts.argmax()]
        else:
            holder[own[~held]] = row
    _, first, family = np.unique(founder, return_index=True, return_inverse=True)
    return first[family]


def count_once(family: Ints, review: Ints, length: Ints) -> Ints:
    """The places of the links that count, given each link's family.

    A telling review counts once, on the largest family that has it. A few common words count once
    in each family, because different people wrote them.
    """
    order = np.argsort(-np.bincount(family)[family], kind="stable")
    scope = np.where(length[review] >= TELLING_CHARACTERS, 0, family + 1).astype(np.int64)
    _, first = np.unique((scope * len(length) + review)[order], return_index=True)
    return np.sort(order[first])
