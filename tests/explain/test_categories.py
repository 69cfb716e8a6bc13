import math
from itertools import combinations
from itertools import product as pairs

import numpy as np
import pytest

from critiquing.preferences import Preferences
from explain.actions import Start
from explain.categories.published import frequent_sets, published_vectors
from explain.categories.titles import phrase, title, title_parts
from explain.categories.tradeoffs import all_tradeoffs, differences
from explain.settings import Settings
from explain.turns import Tradeoff
from tests.explain.generated import built_in_domain, random_snapshot, ranking_of
from tests.explain.handmade import KETTLES, kettles, shelf, talk


def gain(feature, on="value"):
    return Tradeoff(feature=feature, on=on, better=True)


def loss(feature, on="value"):
    return Tradeoff(feature=feature, on=on, better=False)


def differing(products, top, ids, with_opinions=True):
    rows = np.array([products.row(product) for product in ids])
    return dict(
        zip(ids, differences(products, products.row(top), rows, with_opinions), strict=True)
    )


def published(products, top, product):
    rows = np.array([products.row(product)])
    (vector,) = published_vectors(products, products.row(top), rows, with_opinions=True)
    return {all_tradeoffs(products)[column] for column in np.flatnonzero(vector)}


def test_a_title_uses_the_papers_wording():
    tradeoffs = [gain("price"), gain("screen"), gain("resolution", "opinion"), loss("weight")]
    cameras = built_in_domain("cameras")
    assert title(cameras, tradeoffs) == (
        "Better value at price and screen, and better opinion at resolution, "
        "but worse value at weight"
    )
    assert title_parts(cameras, tradeoffs) == (
        ["cheaper", "bigger screen", "better reviews on resolution"],
        ["heavier"],
    )


def test_a_domain_without_wording_of_its_own_still_reads_well():
    tradeoffs = [gain("power"), loss("volume"), loss("cordless"), loss("noise", "opinion")]
    assert [phrase(KETTLES, tradeoff) for tradeoff in tradeoffs] == [
        "higher power",
        "volume further from 1.5 l",
        "without cordless base",
        "worse reviews on noise",
    ]


def test_differences_are_good_and_bad_and_never_rest_on_the_unknown():
    products = shelf().products
    values = (gain("power"), loss("price"), loss("volume"))
    assert differing(products, "quiet", ["loud", "vague", "quiet"]) == {
        "loud": (*values, loss("noise", "opinion")),
        "vague": (),
        "quiet": (),
    }
    assert differing(products, "quiet", ["loud"], with_opinions=False) == {"loud": values}


def test_a_difference_must_matter_and_exactly_the_smallest_one_does():
    products = kettles(
        top={"price": 50, "power": 2.7, "said": {"noise": [5, 5, 1, 5]}},
        same={"price": 46, "power": 2.8, "said": {"noise": [5, 5, 5, 5]}},
        edge={"price": 45, "power": 2.9},
    ).products
    assert differing(products, "top", ["same", "edge"]) == {
        "same": (),
        "edge": (gain("price"), gain("power")),
    }


def test_the_published_rule_speaks_of_opinions_only_where_the_top_candidates_is_negative():
    products = kettles(
        top={
            "price": 50,
            "power": 2,
            "said": {"power": [1] * 9, "noise": [1] * 9, "price": [5] * 9},
        },
        liked={
            "price": 49,
            "power": 3,
            "said": {"power": [5] * 9, "noise": [5] * 9, "price": [5] * 9},
        },
        weak={"price": 40, "power": 1, "said": {"power": [5] * 9, "price": [1] * 9}},
    ).products
    opinions = {gain("power", "opinion"), gain("noise", "opinion")}
    assert published(products, "top", "liked") == {gain("price"), *opinions}
    assert published(products, "top", "weak") == {loss("power")}
    assert published(products, "liked", "top") == {loss("price"), loss("power")}


def test_the_published_rule_reads_plain_averages_and_never_contradicts_the_scores_shown():
    products = kettles(
        top={"said": {"noise": [2, 2, 3, 4]}},
        liked={"said": {"noise": [5] * 90}},
        steady={"said": {"noise": [2, 4, 3] * 30}},
    ).products
    (top, _, steady), averages = products.opinions.mean[:, -1], products.opinions.average[:, -1]
    assert averages == pytest.approx([2.75, 5, 3]) and top > steady > 3
    assert published(products, "top", "liked") == {gain("noise", "opinion")}
    assert published(products, "top", "steady") == set()


def papers_arrow(has_value, x, x_other, os, os_other):
    """tradeoff(f, p', p), case by case as printed."""
    if os < 3:
        if has_value and x_other >= x and os_other > os:
            return "up o"
        if not has_value and os_other > os:
            return "up v"
    elif has_value and x_other > x and os_other >= os:
        return "up v"
    return "down" if has_value and x_other < x else None


def test_the_published_tradeoffs_are_the_papers_but_an_opinion_is_never_called_a_value():
    cases = list(pairs((1, 2), (1, 2, 4, 5)))
    products = kettles(
        **{
            f"{x}{os}": {"power": x, "said": {"power": [os] * 3, "noise": [os] * 3}}
            for x, os in cases
        }
    ).products
    on_power = {"up o": gain("power", "opinion"), "up v": gain("power"), "down": loss("power")}
    on_noise = {"up v": gain("noise", "opinion")}
    for (x, os), (x_other, os_other) in pairs(cases, cases):
        expected = {
            on_power.get(papers_arrow(True, x, x_other, os, os_other)),
            on_noise.get(papers_arrow(False, x, x_other, os, os_other)),
        }
        assert published(products, f"{x}{os}", f"{x_other}{os_other}") == expected - {None}


@pytest.mark.parametrize(("least", "count"), [(1, 1), (1, 7), (3, 10), (3, 24), (7, 30)])
def test_apriori_finds_every_frequent_set(least, count):
    vectors = np.random.default_rng(count).random((count, 9)) < 0.4
    expected = {
        columns
        for length in (1, 2, 3)
        for columns in combinations(range(9), length)
        if vectors[:, columns].all(axis=1).sum() >= least
    }
    assert {tuple(np.flatnonzero(found)) for found in frequent_sets(vectors, least, 3)} == expected


@pytest.mark.parametrize("seed", range(4))
def test_the_published_selection_equals_the_formula_worked_by_hand(seed):
    snapshot, settings = random_snapshot(seed), Settings(rule="published", reviewers_chose=False)
    products, turn = snapshot.products, talk(snapshot, **settings.model_dump())
    fit, page = ranking_of(snapshot, settings, turn), turn.page
    others = [products.ids[row] for row in fit.order() if products.ids[row] in page.shown[1:]]
    vectors = {product: published(products, page.top, product) for product in others}
    candidates = {}
    for vector in vectors.values():
        for length in (1, 2, 3, 4):
            for named in map(frozenset, combinations(vector, length)):
                holders = [product for product in others if named <= vectors[product]]
                if len(holders) >= math.ceil(2.4) and any(each.better for each in named):
                    candidates[named] = holders[:6]

    def score(named, selected):
        members = candidates[named]
        gains = sum(page.weights[each.feature] * (0.75 if each.better else 0.25) for each in named)
        utility = np.mean([fit.utility[products.row(product)] for product in members])
        diversities = [
            (1 - len(named & other) / len(named))
            * (1 - len(set(members) & set(candidates[other])) / len(members))
            for other in selected
        ]
        return gains * utility * min(diversities, default=1)

    selected = []
    assert len(page.categories) == 4
    for category in page.categories:
        named = frozenset(category.tradeoffs)
        assert list(category.products) == candidates[named]
        highest = max(score(candidate, selected) for candidate in candidates)
        assert score(named, selected) == pytest.approx(highest)
        selected.append(named)


@pytest.mark.parametrize("rule", ["default", "published"])
def test_without_a_gain_there_is_no_category(rule):
    snapshot = kettles(best={"price": 20, "power": 3}, worse={"price": 40, "power": 2})
    page = talk(snapshot, rule=rule).page
    assert (page.top, page.categories, page.others) == ("best", (), ("worse",))


@pytest.mark.parametrize("rule", ["default", "published"])
def test_one_tradeoff_makes_one_category(rule):
    dear = {"price": 40, "power": 2}
    snapshot = kettles(a={"price": 20, "power": 1}, b=dear, c=dear, d={"price": 20, "power": 1})
    (category,) = talk(snapshot, rule=rule).page.categories
    assert [tradeoff.better for tradeoff in category.tradeoffs] == [True, False]


def test_one_product_is_no_direction():
    snapshot = kettles(a={"price": 20, "power": 1}, b={"price": 40, "power": 2})
    assert talk(snapshot).page.categories == ()


def test_a_better_opinion_is_named_however_little_it_weighs():
    quiet = {"price": 90, "power": 1, "said": {"noise": [5] * 20}}
    strong = {"price": 80, "power": 3}
    top = {"price": 10, "power": 2, "said": {"noise": [2] * 20}}
    snapshot = kettles(top=top, a=quiet, b=quiet, c=strong, d=strong)
    start = Start(preferences=Preferences(weights={"price": 5, "power": 4, "noise": 1}))
    (category,) = talk(snapshot, start, m=1).page.categories
    assert category.title == "Better opinion at noise, but worse value at price and power"
