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

LONGEST_TITLE = 4
ONE_IN = 10  # a title needs the support of a tenth of the alternatives
GAIN, LOSS = 0.75, 0.25
MOST_MINED = 28  # tradeoffs; sets of four among 80 would take seconds
LEADING_PRODUCT = 1.25  # what each of the best z alternatives counts for
GAINS_POWER = 0.75  # higher gives longer titles over fewer products
REPEATED_GAIN = 0.5  # what a gain counts for once a title has named it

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
    vectors &= _opinion_columns(vectors) | np.tile(products.has_values, 4)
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
    least = math.ceil(len(vectors) / ONE_IN)
    terms = weights * np.where(_gain_columns(vectors), GAIN, LOSS)
    mined = vectors.copy()
    mined[:, np.argsort(-terms * (vectors.sum(axis=0) >= least), kind="stable")[MOST_MINED:]] = (
        False
    )
    titles = _with_a_gain(frequent_sets(mined, least, LONGEST_TITLE))
    members = _first(_within(titles, vectors), settings.z)
    merit = (titles @ terms) * (members @ utility) / members.sum(axis=1)
    diversity = np.ones(len(titles))
    for _ in range(settings.m):
        if not diversity.any():
            return
        chosen = np.lexsort((-diversity, -merit * diversity))[0]
        yield titles[chosen], members[chosen]
        novelty = _unshared(titles, titles[chosen]) * _unshared(members, members[chosen])
        diversity = np.minimum(diversity, novelty)


def _default_groups(
    vectors: Bools, weights: Floats, utility: Floats, settings: Settings
) -> Iterator[Group]:
    """Greedy on the products that a category adds, and on the gains that they share.

    Apriori only has to find pairs: a title then grows by all else that its members share.
    """
    is_gain, is_opinion = _gain_columns(vectors), _opinion_columns(vectors)
    pairs = _with_a_gain(frequent_sets(vectors, len(vectors) // ONE_IN, longest=2))
    holders = _within(pairs, vectors)
    counts_for = np.where(np.arange(len(vectors)) < settings.z, LEADING_PRODUCT, 1)
    titles = np.zeros((0, vectors.shape[1]), dtype=bool)
    while len(titles) < settings.m:
        members = _first(holders, settings.z)
        shared = _within(members, vectors.T)
        told = titles.any(axis=0)
        gains = shared @ (is_gain * weights * np.where(told, REPEATED_GAIN, 1))
        scores = (gains**GAINS_POWER * (members @ counts_for)).round(9)
        # By halfway down the page, reviewers should have had a say.
        overdue = 2 * len(titles) >= settings.m and not titles[:, is_opinion].any()
        voices_reviewers = overdue & pairs[:, is_opinion].any(axis=1)
        detail = shared @ (1 + is_opinion)
        order = np.lexsort((members @ utility, detail, scores, voices_reviewers))[::-1]
        for chosen in order[scores[order] > 0]:
            named = _cut_to_length(pairs[chosen], shared[chosen], is_gain, weights)
            if not (titles == named).all(axis=1).any():
                break
        else:
            return
        yield named, members[chosen]
        titles = np.vstack([titles, named])
        holders = holders & ~members[chosen]


def _cut_to_length(pair: Bools, shared: Bools, is_gain: Bools, weights: Floats) -> Bools:
    """Keep what the members were gathered by and their weightiest loss, then go by weight."""
    losses = weights * (shared & ~is_gain)
    columns = np.lexsort((-weights, losses < losses.max(), ~pair, ~shared))[:LONGEST_TITLE]
    named = np.zeros_like(shared)
    named[columns] = shared[columns]
    return named


def frequent_sets(vectors: Bools, least: int, longest: int) -> Bools:
    """(C, 4F) by Apriori, the sets of tradeoffs that `least` products share, and at least one."""
    import pandas as pd
    from mlxtend.frequent_patterns import apriori

    least = max(least, 1)
    columns = np.flatnonzero(vectors.sum(axis=0) >= least)
    if not len(columns):
        return np.zeros((0, vectors.shape[1]), dtype=bool)
    support = (least - 0.5) / len(vectors)  # an exact fraction would lose sets to rounding
    found = apriori(pd.DataFrame(vectors[:, columns]), support, max_len=longest)[
        "itemsets"
    ].tolist()
    sets = np.zeros((len(found), vectors.shape[1]), dtype=bool)
    places = np.repeat(np.arange(len(found)), [len(items) for items in found])
    sets[places, columns[[item for items in found for item in items]]] = True
    return sets


def _gain_columns(vectors: Bools) -> Bools:
    return np.repeat([True, False], vectors.shape[1] // 2)


def _opinion_columns(vectors: Bools) -> Bools:
    return np.repeat([False, True, False, True], vectors.shape[1] // 4)


def _with_a_gain(sets: Bools) -> Bools:
    return sets[sets[:, _gain_columns(sets)].any(axis=1)]


def _within(sets: Bools, others: Bools) -> Bools:
    """(S, O) whether each set is a subset of each of the others."""
    return sets.astype(np.float32) @ ~others.T == 0


def _first(holders: Bools, count: int) -> Bools:
    return holders & (holders.cumsum(axis=1) <= count)


def _unshared(sets: Bools, other: Bools) -> Floats:
    """(C,) the share of each set that is not in the other."""
    return sets[:, ~other].sum(axis=1) / sets.sum(axis=1)
