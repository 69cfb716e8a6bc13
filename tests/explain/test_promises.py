"""Whole conversations on generated catalogs."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from critiquing.preferences import Preferences
from critiquing.reviewers import METHODS
from explain.actions import Action, ChooseCategory, Critique, Start
from explain.conversation import advance
from explain.pages.breakdown import breakdown
from explain.pages.options import quick_options
from explain.settings import Settings
from explain.snapshot import Snapshot
from explain.turns import Turn
from tests.explain.generated import (
    all_options,
    random_action,
    random_catalog,
    random_preferences,
    random_snapshot,
    ranking_of,
)
from tests.explain.handmade import KETTLES
from tests.explain.promises import advantage, check_page, dominates, meets

SHAPES = {
    "one product": {"products": 1},
    "two products": {"products": 2},
    "five products": {"products": 5},
    "identical": {"products": 8, "identical": True},
    "no reviews": {"products": 30, "reviews_each": 0},
    "no values": {"products": 30, "unknown": 1},
    "mostly unknown": {"products": 40, "unknown": 0.7, "reviews_each": 3},
    "cameras": {"products": 60},
    "laptops": {"products": 40, "domain": "laptops"},
    "few features": {"products": 70, "domain": KETTLES, "reviews_each": 2, "unknown": 0.05},
}
seeds = st.integers(0, 10**6)
shapes = st.sampled_from(list(SHAPES))
any_settings = st.builds(
    Settings,
    interface=st.sampled_from(["senti-org", "org", "list"]),
    rule=st.sampled_from(["default", "published"]),
    recommender=st.sampled_from(["lcrm-plus", "lcrm", "random"]),
    learner=st.sampled_from(["bayes", "published", "none"]),
    rank_with_reviews=st.sampled_from([True, True, False]),
    priorities_lead=st.booleans(),
    resemblance=st.booleans(),
    reviewers_chose=st.booleans(),
    candidates=st.sampled_from(["matches", "matches", "recommender"]),
    alpha=st.sampled_from([0.5, 0, 1]),
    k=st.sampled_from([25, 1, 4]),
    m=st.sampled_from([4, 1, 8]),
    z=st.sampled_from([6, 1]),
)


@cache
def catalog(shape):
    return random_snapshot(0, **SHAPES[shape])


def conversation(snapshot, settings, seed, length=5):
    """Each action, with the turns before and after it."""
    random = np.random.default_rng(seed)
    before, action = None, Start(preferences=random_preferences(random, snapshot.products))
    for _ in range(length):
        after = advance(snapshot, settings, before, action, seed)
        yield before, action, after
        before, action = after, random_action(random, snapshot, settings, after)


@pytest.mark.parametrize("rule", ["default", "published"])
@pytest.mark.parametrize("shape", SHAPES)
def test_titles_are_true_and_limits_hold(shape, rule):
    snapshot, settings = catalog(shape), Settings(rule=rule)
    for seed in range(4):
        for _, _, turn in conversation(snapshot, settings, seed):
            check_page(snapshot.products, settings, turn)


@given(shapes, any_settings, seeds)
def test_pages_keep_their_promises_under_any_settings(shape, settings, seed):
    for _, _, turn in conversation(catalog(shape), settings, seed):
        check_page(catalog(shape).products, settings, turn)


@pytest.mark.parametrize("method", METHODS)
def test_every_recommender_can_run_a_conversation(method):
    snapshot, settings = catalog("laptops"), Settings(recommender=method)
    for _, _, turn in conversation(snapshot, settings, 1):
        check_page(snapshot.products, settings, turn)


def grants(products, product, action):
    for wish in action.wishes:
        value, opinion = (
            advantage(products, product, action.product, wish.feature, on)
            for on in ("value", "opinion")
        )
        has_value = advantage(products, action.product, action.product, wish.feature, "value") == 0
        granted = {
            "keep": (value if has_value else opinion) >= -1e-7,
            "improve_value": value > 0,
            "improve_opinion": opinion > 0,
            "give_up": True,
        }
        if not granted[wish.move]:
            return False
    return True


@given(shapes, any_settings, seeds)
def test_the_next_top_candidate_satisfies_the_critique(shape, settings, seed):
    products = catalog(shape).products
    for before, action, turn in conversation(catalog(shape), settings, seed, length=8):
        if isinstance(action, Critique | ChooseCategory):
            assert turn.state.preferences == before.state.preferences
        if isinstance(action, Critique) and turn.page.matches:
            assert grants(products, turn.page.top, action)
        if isinstance(action, ChooseCategory):
            category = before.page.categories[action.index]
            for product in category.products:
                assert meets(products, product, turn.state.preferences, turn.state.bounds)
            for gain in filter(lambda tradeoff: tradeoff.better, category.tradeoffs):
                assert (
                    advantage(products, turn.page.top, before.page.top, gain.feature, gain.on) > 0
                )


@given(shapes, seeds)
def test_bayes_changes_no_stated_weight(shape, seed):
    for _, _, turn in conversation(catalog(shape), Settings(learner="bayes"), seed):
        assert turn.state.preferences.weights.items() <= turn.page.weights.items()


@given(shapes, any_settings, seeds)
def test_replaying_stored_actions_on_a_fresh_snapshot_gives_the_same_pages(shape, settings, seed):
    used = catalog(shape)
    fresh, replayed = replace(used, products=replace(used.products)), None
    actions = TypeAdapter(Action)
    for _, action, turn in conversation(used, settings, seed):
        stored = actions.validate_json(action.model_dump_json())
        replayed = advance(fresh, settings, replayed, stored, seed)
        replayed = Turn.model_validate_json(replayed.model_dump_json())
        assert replayed == turn


@pytest.mark.parametrize("settings", [Settings(), Settings(recommender="random", alpha=0)])
def test_no_product_ranks_above_its_better(settings):
    """The worse of each pair of twins has all the happy reviewers, and so all their favour."""
    products, reviews = random_catalog(3, products=80)
    twin = np.arange(80) % 40
    values = products.values[twin]
    values[:40, products.domain.column("price")] += 0.01
    opinions = {
        name: array[twin] for name, array in vars(products.opinions).items() if name != "typical"
    }
    products = replace(products, values=values, opinions=replace(products.opinions, **opinions))
    snapshot = Snapshot.of(products, reviews[reviews.product < 40])
    pairs = [
        (products.row(better), products.row(worse))
        for better in products.ids
        for worse in products.ids
        if dominates(products, better, worse)
    ]
    assert len(pairs) > 30
    for seed in range(20):
        weights = random_preferences(np.random.default_rng(seed), products).weights
        turn = advance(snapshot, settings, None, Start(preferences=Preferences(weights=weights)))
        place = np.argsort(ranking_of(snapshot, settings, turn).order())
        assert all(place[better] < place[worse] for better, worse in pairs)


@given(shapes, any_settings, seeds)
def test_an_option_leaves_as_many_products_as_it_says(shape, settings, seed):
    snapshot = catalog(shape)
    *_, (_, _, turn) = conversation(snapshot, settings, seed, length=3)
    product = snapshot.products.ids[seed % len(snapshot.products)]
    offered = all_options(ranking := ranking_of(snapshot, settings, turn), product)
    quick = quick_options(ranking, snapshot.products.row(product))
    assert all(option in offered and option.leaves for option in quick)
    for option in (*quick, *offered[seed % 5 :: 5]):
        critique = Critique(product=product, wishes=(option.wish,))
        page = advance(snapshot, settings, turn, critique).page
        assert (page.matches, page.dropped) == (option.leaves, option.drops)


@given(shapes, any_settings, seeds)
def test_following_the_obstacles_always_leads_to_a_match(shape, settings, seed):
    snapshot = catalog(shape)
    for _, _, turn in conversation(snapshot, settings, seed):
        for _ in range(20):
            if turn.page.matches:
                break
            obstacle = turn.page.obstacles[0]
            turn = advance(snapshot, settings, turn, obstacle.remedy)
            assert turn.page.matches == obstacle.frees
        assert turn.page.matches


@given(shapes, any_settings, seeds)
def test_a_breakdown_adds_up_to_the_score_that_ranked_the_page(shape, settings, seed):
    snapshot = catalog(shape)
    *_, (_, _, turn) = conversation(snapshot, settings, seed, length=3)
    ranking, totals = ranking_of(snapshot, settings, turn), []
    for product in turn.page.others:
        score = breakdown(ranking, snapshot.products.row(product))
        points = sum(each.points for each in score.features)
        assert points + score.resemblance + score.undisclosed == pytest.approx(
            score.total, abs=1e-4
        )
        assert all(0 <= each.points <= each.most for each in score.features)
        assert turn.state.reference.product or not score.resemblance
        totals.append(score.total)
    assert not turn.page.matches or totals == sorted(totals, reverse=True)
