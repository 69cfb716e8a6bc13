"""The default rule: each category is a direction, with gains that no other one names."""

import numpy as np

from critiquing.types import Bools, Floats, Ints
from explain.categories.tradeoffs import (
    LONGEST_TITLE,
    Alternatives,
    Group,
    is_gain,
    is_opinion,
    tradeoff_vectors,
)

FEWEST_MEMBERS = 2
USUAL_MEMBERS = 3
# Only the leading alternatives make a category larger than usual. One that is not even good
# joins only where a direction would be lost without it.
LEADING, GOOD = 10, 40
MOST_GAINS = 2


def select(among: Alternatives) -> list[Group]:
    """Greedy on a gain's weight times how well its best holders rank. A loss counts for nothing."""
    products, features = among.products, len(among.weights)
    vectors = among.nameable(tradeoff_vectors(products, among.top, among.rows, among.with_opinions))
    weights, opinions = np.tile(among.weights, 4), is_opinion(products)
    feature_of = np.arange(len(weights)) % features
    merit = 1 / (LEADING + np.arange(len(vectors)))
    free, unnamed = np.ones(len(vectors), bool), is_gain(products)
    found: list[tuple[float, Group]] = []
    while len(found) < among.m:
        members = _members(among, vectors & free[:, None], among.places - np.sum(~free))
        open_gains = unnamed & (members.sum(axis=0) >= min(FEWEST_MEMBERS, among.z))
        if not open_gains.any():
            break
        scores = weights * (merit @ members) * open_gains
        # Reviewers go first, while no feature and no product is taken.
        first_say = open_gains & opinions & (not found)
        gain = int((scores * first_say if first_say.any() else scores).argmax())
        chosen = np.flatnonzero(members[:, gain])
        shared = vectors[chosen].all(axis=0)
        spare = len(set(feature_of[open_gains].tolist())) > 2 * (among.m - len(found))
        named = _title(gain, shared & unnamed & spare, shared & ~is_gain(products), weights)
        found.append((scores[gain], Group(named, chosen)))
        free[chosen] = False
        unnamed &= ~np.isin(feature_of, feature_of[named[named < 2 * features]])
    return [group for _, group in sorted(found, key=lambda each: -each[0])]


def _members(among: Alternatives, holders: Bools, places: int) -> Bools:
    """(N, 4F) the products that a category for each tradeoff would have."""
    rank = np.arange(len(holders))[:, None]
    room = np.select([rank < LEADING, rank < GOOD], [among.z, USUAL_MEMBERS], FEWEST_MEMBERS)
    return holders & (holders.cumsum(axis=0) <= room.clip(max=min(among.z, places)))


def _title(gain: int, gains: Bools, losses: Bools, weights: Floats) -> Ints:
    """The gain that gathered the members, then the weightiest of all else that they share."""
    heaviest = np.argsort(-weights, kind="stable")
    named = list(dict.fromkeys([gain, *heaviest[gains[heaviest]]]))[:MOST_GAINS]
    return np.sort([*named, *heaviest[losses[heaviest]]][:LONGEST_TITLE])
