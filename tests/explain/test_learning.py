import numpy as np
import pytest

from critiquing.preferences import Preferences
from critiquing.ranking.learning import LEARNERS, Choice, Lessons, Prior
from critiquing.types import InputError
from explain.actions import ChooseCategory, Restate, Start
from explain.settings import Settings
from explain.simulation.cycles import MOST_CYCLES, cycles, held_out, simulate
from explain.simulation.shoppers import TargetShopper, WeighingShopper
from explain.snapshot import Snapshot
from tests.explain.generated import random_catalog, random_snapshot, ranking_of
from tests.explain.handmade import critique, shelf, talk

SHELF = shelf()
CAMERAS = random_snapshot(0, products=80, reviews_each=30)


def stating(**weights):
    return Start(preferences=Preferences(weights=weights))


def moves(before, after):
    weights = after.page.weights.items()
    moved = {key: round(weight - before.page.weights[key], 4) for key, weight in weights}
    return {key: move for key, move in moved.items() if move}


def test_the_published_learner_steps_by_a_quarter_and_leaves_the_record_alone():
    start = stating(price=3, power=2)
    action = critique("quiet", power="improve_value", price="give_up", volume="keep")
    before, after = (talk(SHELF, start, *more, learner="published") for more in ([], [action]))
    assert moves(before, after) == {"power": 0.25, "price": -0.25}
    assert after.state.preferences == start.preferences
    restate = Restate(preferences=Preferences(weights={"price": 3, "power": 1}))
    weights = talk(SHELF, start, action, restate, learner="published").page.weights
    assert (weights["price"], weights["power"]) == (2.75, 1)


def test_a_weight_at_its_ceiling_comes_down_at_once():
    more, less = critique("cheap", power="improve_value"), critique("cheap", power="give_up")
    turn = talk(SHELF, stating(power=5), more, more, less, learner="published")
    assert turn.page.weights["power"] == 4.75


def test_a_category_teaches_the_published_learner_its_gains_and_losses():
    settings = {"learner": "published", "rule": "published", "rank_with_reviews": False}
    before = talk(CAMERAS, **settings)
    tradeoffs = before.page.categories[0].tradeoffs
    after = talk(CAMERAS, ChooseCategory(index=0), **settings)
    assert moves(before, after) == {
        each.feature: 0.25 if each.better else -0.25 for each in tradeoffs
    }
    assert {bound.feature for bound in after.state.bounds} == {
        each.feature for each in tradeoffs if each.better
    }


def test_no_learner_moves_no_weight():
    after = talk(CAMERAS, ChooseCategory(index=0), learner="none")
    assert not moves(talk(CAMERAS, learner="none"), after)


@pytest.mark.parametrize("rank_with_reviews", [True, False])
def test_bayes_learns_from_what_is_asked_for_and_from_what_is_picked(rank_with_reviews):
    def moved(action):
        settings = {"rank_with_reviews": rank_with_reviews}
        return moves(talk(SHELF, **settings), talk(SHELF, action, **settings))

    asked = moved(critique("quiet", power="improve_value", price="give_up"))
    assert asked["power"] > 0 > asked["price"]
    picked = moved(critique("cheap", volume="keep"))
    assert picked["price"] > max(0, picked["power"])


def test_bayes_learns_from_the_reviewers_who_agree_with_what_was_stated():
    """The second weight goes with the third where the first is 5, and against it where it is 1."""
    samples = np.repeat([[5.0, 5, 5, 3], [5, 1, 1, 3], [1, 5, 1, 3], [1, 1, 5, 3]], 250, axis=0)
    second_over_fourth = [Choice(picked=[1], passed=[3])]

    def third(first):
        prior, stated = np.array([first, 3, 3, 3.0]), np.array([first, np.nan, np.nan, np.nan])
        start = Prior("abcd", prior, stated, samples, np.eye(4), priorities_lead=False)
        return LEARNERS["bayes"].weights(start, Lessons(choices=second_over_fourth), seed=0)[2]

    assert third(5) > 4 and third(1) < 2


@pytest.mark.parametrize("learner", ["bayes", "published"])
def test_a_named_priority_outweighs_all_that_is_inferred(learner):
    for key in CAMERAS.products.domain.keys:
        weights = talk(CAMERAS, stating(**{key: 4}), learner=learner).page.weights
        assert weights.pop(key) == 4 and min(weights.values()) < max(weights.values()) <= 3


def test_each_kind_of_buyer_leads_with_what_it_is_named_after():
    features = CAMERAS.products.domain.features
    kinds = CAMERAS.recommender("lcrm-plus").kinds
    assert len(kinds) > 1
    for index, kind in enumerate(kinds):
        page = talk(CAMERAS, Start(preferences=Preferences(kind=index))).page
        leading = max(page.weights, key=page.weights.get)
        assert page.kind == index and kind.name.lower().startswith(features[leading].buyer)


def test_a_turn_stays_small_however_long_the_conversation():
    actions = [critique(f"p{row}", video="give_up") for row in range(60)]
    turn = talk(CAMERAS, *actions)
    assert len(turn.state.model_dump_json()) < 2000 and len(turn.model_dump_json()) < 16_000


def test_a_threshold_shopper_lets_no_strength_make_up_for_a_weakness():
    weights = np.array([4.0, 4, 4, 1, 1])
    regret = WeighingShopper(SHELF.products, weights, "threshold", [0]).regret
    assert regret[SHELF.products.row("quiet")] == 0
    assert regret[SHELF.products.row("cheap")] > regret[SHELF.products.row("loud")]


def test_cycles_count_the_actions_until_the_shopper_is_content():
    def needed(favourite):
        shopper = WeighingShopper(SHELF.products, np.full(5, 3.0), "additive", [0])
        shopper.regret = np.array([float(each != favourite) for each in SHELF.products.ids])
        return cycles(SHELF, Settings(learner="none"), shopper)

    assert (needed("quiet"), needed("cheap"), needed("vague")) == (0, 1, MOST_CYCLES)


def test_a_target_shopper_never_asks_for_what_would_shut_the_target_out():
    asked = 0
    for row in range(0, 80, 4):
        shopper = TargetShopper(CAMERAS.products, row, [row])
        actions = [shopper.start()]
        while not shopper.is_content(turn := talk(CAMERAS, *actions)) and len(actions) < 5:
            assert ranking_of(CAMERAS, Settings(), turn).meets[row]
            actions.append(shopper.respond(turn))
        asked += len(actions) - 1
    assert asked > 5


def test_a_simulation_is_paired_and_repeatable():
    products, reviews = random_catalog(1, products=40)
    catalog = Snapshot.of(products, reviews), reviews
    rows = simulate(*catalog, shoppers=12, seed=3)
    assert (
        rows == simulate(*catalog, shoppers=12, seed=3) != simulate(*catalog, shoppers=12, seed=4)
    )
    by_name = {(row.shopper, row.learner): row for row in rows}
    assert len(by_name) == 8 and {row.shoppers for row in rows} == {12}
    for (manner, _), row in by_name.items():
        assert row.saved == pytest.approx(by_name[manner, "published"].cycles - row.cycles)
        assert manner == "target" or row.at_once == by_name[manner, "published"].at_once


def test_a_reviewer_is_held_out_whole():
    _, reviews = random_catalog(1)
    reviews.reviewer[:] //= 3
    unseen = held_out(reviews, 0)
    assert 0.3 < unseen.mean() < 0.5
    assert not set(reviews.reviewer[unseen]) & set(reviews.reviewer[~unseen])


def test_a_simulation_needs_reviews():
    with pytest.raises(InputError, match="too few"):
        simulate(random_snapshot(1, reviews_each=0), random_catalog(1, reviews_each=0)[1])
