"""The rule of the Senti-ORG paper: Apriori over tradeoff vectors, then a greedy choice."""

import math
from collections.abc import Iterator

import numpy as np

from critiquing.products import Products
from critiquing.reviews import NEUTRAL
from critiquing.types import Bools, Floats, Ints
from explain.categories.tradeoffs import LONGEST_TITLE, Alternatives, Group, advantages, is_gain

ONE_IN = 10  # a title needs the support of a tenth of the alternatives
GAIN, LOSS = 0.75, 0.25
MOST_MINED = 28  # tradeoffs; sets of four among 80 would take seconds


def select(among: Alternatives) -> Iterator[Group]:
    """Greedy on the paper's score. It stops early if all that is left repeats what was chosen."""
    products, rows = among.products, among.rows[: among.places]
    vectors = among.nameable(published_vectors(products, among.top, rows, among.with_opinions))
    least = math.ceil(len(vectors) / ONE_IN)
    terms = np.tile(among.weights, 4) * np.where(is_gain(products), GAIN, LOSS)
    weightiest = np.argsort(-terms * (vectors.sum(axis=0) >= least), kind="stable")
    vectors[:, weightiest[MOST_MINED:]] = False
    titles = frequent_sets(vectors, least, LONGEST_TITLE)
    titles = titles[titles[:, is_gain(products)].any(axis=1)]
    holders = titles.astype(np.float32) @ ~vectors.T == 0
    members = holders & (holders.cumsum(axis=1) <= among.z)
    merit = (titles @ terms) * (members @ among.utility[: len(rows)]) / members.sum(axis=1)
    diversity = np.ones(len(titles))
    for _ in range(among.m):
        if not diversity.any():
            return
        chosen = np.lexsort((-diversity, -merit * diversity))[0]
        yield Group(np.flatnonzero(titles[chosen]), np.flatnonzero(members[chosen]))
        novelty = _unshared(titles, titles[chosen]) * _unshared(members, members[chosen])
        diversity = np.minimum(diversity, novelty)


def published_vectors(products: Products, top: int, rows: Ints, with_opinions: bool) -> Bools:
    """(N, 4F) the paper's two cases, on plain averages. It never says "worse opinion".

    The paper's arrow for an opinion-only feature is that of a value, which such a feature lacks.
    """
    values, as_shown = advantages(products, top, rows)
    never = np.zeros_like(values, dtype=bool)
    if not with_opinions:
        return np.hstack([values > 0, never, values < 0, never])
    opinions, both = products.opinions, np.append(top, rows)
    ours, theirs = np.split(np.where(opinions.known[both], opinions.average[both], np.nan), [1])
    disliked = ours < NEUTRAL
    better_value = ~disliked & (values > 0) & ~(theirs < ours)
    better_opinion = disliked & (theirs > ours) & ((values >= 0) | ~products.has_values)
    better_opinion &= as_shown > 0  # or the title would contradict the scores under it
    return np.hstack([better_value, better_opinion, values < 0, never])


def frequent_sets(vectors: Bools, least: int, longest: int) -> Bools:
    """(C, 4F) by Apriori, the sets of tradeoffs that `least` products share, and at least one."""
    import pandas as pd
    from mlxtend.frequent_patterns import apriori

    least = max(least, 1)
    columns = np.flatnonzero(vectors.sum(axis=0) >= least)
    if not len(columns):
        return np.zeros((0, vectors.shape[1]), dtype=bool)
    support = (least - 0.5) / len(vectors)  # an exact fraction would lose sets to rounding
    found = apriori(pd.DataFrame(vectors[:, columns]), support, max_len=longest)["itemsets"]
    sets = np.zeros((len(found), vectors.shape[1]), dtype=bool)
    places = np.repeat(np.arange(len(found)), [len(items) for items in found])
    sets[places, columns[[item for items in found for item in items]]] = True
    return sets


def _unshared(sets: Bools, other: Bools) -> Floats:
    """(C,) the share of each set that is not in the other."""
    return sets[:, ~other].sum(axis=1) / sets.sum(axis=1)
