"""Senti-ORG: the alternatives to a top candidate, grouped by the tradeoffs that they share."""

import math
from collections.abc import Iterator

import numpy as np

from critiquing.products import Products
from critiquing.types import Bools, Floats, Ints
from explain.settings import Settings
from explain.titles import title
from explain.tradeoffs import all_tradeoffs, default_vectors, published_vectors
from explain.turns import Category

SUPPORT = 0.1
LONGEST_TITLE = 4
GAIN, LOSS = 0.75, 0.25
MOST_GAINS = 3

# A title marks columns of the tradeoff vectors, and its members mark their rows.
Group = tuple[Bools, Bools]


def categorize(
    products: Products, settings: Settings, top: int, rows: Ints, weights: Floats, utility: Floats
) -> tuple[Category, ...]:
    """Up to m categories of the alternatives `rows`, which come best first, with their utility."""
    if settings.rule == "published":
        compare, select = published_vectors, _published_groups
    else:
        compare, select = default_vectors, _default_groups
    vectors = compare(products, top, rows, settings.shows_opinions)
    # An attribute with almost no values works as an opinion-only feature.
    vectors &= np.tile([*products.has_values, *np.ones_like(products.has_values)], 2)
    categories = []
    for columns, members in select(vectors, np.tile(weights, 4), utility, settings):
        tradeoffs = tuple(all_tradeoffs(products)[column] for column in np.flatnonzero(columns))
        categories.append(
            Category(
                title=title(products.domain, tradeoffs),
                tradeoffs=tradeoffs,
                products=tuple(products.ids[row] for row in rows[members]),
            )
        )
    return tuple(categories)


def _published_groups(
    vectors: Bools, weights: Floats, utility: Floats, settings: Settings
) -> Iterator[Group]:
    """Greedy on the paper's score. It stops early if all that is left repeats what was chosen."""
    is_gain = _gain_columns(vectors)
    titles = frequent_titles(vectors, LONGEST_TITLE)
    titles = titles[titles[:, is_gain].any(axis=1)]
    members = _first(_holders(titles, vectors), settings.z)
    merit = titles @ (weights * np.where(is_gain, GAIN, LOSS)) * (members @ utility)
    merit /= members.sum(axis=1)
    diversity = np.ones(len(titles))
    for _ in range(settings.m):
        scores = merit * diversity
        if not diversity.any():
            return
        chosen = np.lexsort((-diversity, -scores))[0]
        yield titles[chosen], members[chosen]
        novelty = _unshared(titles, titles[chosen]) * _unshared(members, members[chosen])
        diversity = np.minimum(diversity, novelty)


def _default_groups(
    vectors: Bools, weights: Floats, utility: Floats, settings: Settings
) -> Iterator[Group]:
    """Greedy on the products that a set of gains adds. Losses are named after the choice."""
    is_gain = _gain_columns(vectors)
    titles = frequent_titles(vectors & is_gain, MOST_GAINS)
    holders = _holders(titles, vectors)
    appeal = np.sqrt(titles @ weights)
    diversity = np.ones(len(titles))
    for _ in range(settings.m):
        members = _first(holders, settings.z)
        scores = appeal * (members @ utility) * diversity
        if not scores.any():
            return
        chosen = scores.argmax()
        named = titles[chosen].copy()
        losses = np.flatnonzero(vectors[members[chosen]].all(axis=0) & ~is_gain)
        named[
            losses[np.argsort(-weights[losses], kind="stable")][: LONGEST_TITLE - named.sum()]
        ] = True
        yield named, members[chosen]
        holders = holders & ~members[chosen]
        diversity = np.minimum(diversity, _unshared(titles, titles[chosen]))


def frequent_titles(vectors: Bools, longest: int) -> Bools:
    """(C, 4F) the sets of tradeoffs that enough products share, by Apriori."""
    import pandas as pd
    from mlxtend.frequent_patterns import apriori

    least = max(1, math.ceil(round(SUPPORT * len(vectors), 6)))
    columns = np.flatnonzero(vectors.sum(axis=0) >= least)
    if not len(columns):
        return np.zeros((0, vectors.shape[1]), dtype=bool)
    # An exact fraction would lose itemsets to rounding.
    support = (least - 0.5) / len(vectors)
    itemsets = apriori(pd.DataFrame(vectors[:, columns]), support, max_len=longest)[
        "itemsets"
    ].tolist()
    titles = np.zeros((len(itemsets), vectors.shape[1]), dtype=bool)
    places = np.repeat(np.arange(len(itemsets)), [len(itemset) for itemset in itemsets])
    titles[places, columns[[item for itemset in itemsets for item in itemset]]] = True
    return titles


def _gain_columns(vectors: Bools) -> Bools:
    return np.arange(vectors.shape[1]) < vectors.shape[1] // 2


def _holders(titles: Bools, vectors: Bools) -> Bools:
    """(C, N) whether every word of a title is true of a product."""
    return titles.astype(np.float32) @ ~vectors.T == 0


def _first(holders: Bools, count: int) -> Bools:
    return holders & (holders.cumsum(axis=1) <= count)


def _unshared(sets: Bools, other: Bools) -> Floats:
    """(C,) the share of each set that is not in the other."""
    return sets[:, ~other].sum(axis=1) / sets.sum(axis=1)
