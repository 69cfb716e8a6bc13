"""What a page relies on in a category rule, be it ours or a plug-in."""

from itertools import product

import numpy as np

from critiquing.contract.catalogs import FEATURES, on_every_catalog, require
from critiquing.products import Products
from critiquing.reviews import Reviews
from explain.categories import RULES, Alternatives, Group
from explain.categories.tradeoffs import LONGEST_TITLE, advantages, is_gain, is_opinion

SIZES = ((24, 4, 6), (3, 2, 2), (24, 1, 1), (0, 4, 6))  # places, m and z


def check_rule(rule: str) -> None:
    """Raises an AssertionError that names the first promise which this rule breaks."""
    RULES[rule]
    on_every_catalog(rule, _check)


def _check(rule: str, products: Products, reviews: Reviews) -> None:
    rng = np.random.default_rng(0)
    for with_opinions, sizes in product((True, False), SIZES):
        order, weights = rng.permutation(len(products)), rng.uniform(1, 5, FEATURES)
        utility = np.linspace(1, 0.1, len(order) - 1)
        among = Alternatives(products, order[0], order[1:], utility, weights, with_opinions, *sizes)
        groups, again = (list(RULES[rule].select(among)) for _ in range(2))
        require(_plain(groups) == _plain(again), "the same alternatives must give the same groups")
        require(len(groups) <= among.m, "there must be at most `m` categories")
        titles = {frozenset(columns) for columns, _ in _plain(groups)}
        require(len(titles) == len(groups), "categories must differ in their tradeoffs")
        shown = {member for _, members in _plain(groups) for member in members}
        require(len(shown) <= among.places, "all categories together must fit in `places`")
        for columns, members in groups:
            _check_group(among, np.asarray(columns), np.asarray(members))


def _check_group(among: Alternatives, columns: np.ndarray, members: np.ndarray) -> None:
    products = among.products
    require(1 <= len(set(members)) == len(members) <= among.z, "a category has 1 to `z` members")
    require(1 <= len(columns) <= LONGEST_TITLE, f"a title has 1 to {LONGEST_TITLE} tradeoffs")
    require(is_gain(products)[columns].any(), "a title must name a gain")
    require(
        among.with_opinions or not is_opinion(products)[columns].any(),
        "a title must name no opinion unless `with_opinions` is true",
    )
    values, opinions = advantages(products, among.top, among.rows[members])
    holds = np.hstack([values > 0, opinions > 0, values < 0, opinions < 0])
    require(holds[:, columns].all(), "a title must be true of every member")


def _plain(groups: list[Group]) -> list[tuple[list[int], list[int]]]:
    return [(list(columns), list(members)) for columns, members in groups]
