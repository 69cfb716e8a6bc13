from dataclasses import replace

import numpy as np
import pytest

from critiquing.preferences import Bound, Preferences
from explain.actions import ChooseCategory, Restate, Start, Widen
from explain.settings import PRESETS, Settings
from explain.snapshot import Snapshot
from tests.explain.generated import random_catalog, random_snapshot, ranking_of
from tests.explain.handmade import critique, kettles, shelf, talk

SHELF = shelf()


def budget(most):
    return Start(preferences=Preferences(limits=[Bound(feature="price", high=most)]))


def test_the_list_of_everything_puts_matches_first_and_says_what_the_rest_miss():
    turn = talk(SHELF, budget(45), critique("cheap", power="keep"))
    ranking = ranking_of(SHELF, Settings(), turn)
    listed = [SHELF.products.ids[row] for row in ranking.order()]
    assert listed[:2] == ["quiet", "cheap"] and len(listed) == 5
    assert ranking.order(3).tolist() == ranking.order()[:3].tolist()
    assert (ranking.unmet(1), ranking.unmet(2)) == ((), (("price", "value"),))
    assert ranking.unmet(4) == (("price", "value"), ("power", "value"))


def test_best_buys_are_the_better_matches_that_nothing_as_cheap_beats():
    snapshot = random_snapshot(2, products=200)
    ranking = ranking_of(snapshot, Settings(), talk(snapshot, budget(900)))
    prices = snapshot.products.values[:, 0]
    good = ranking.meets & (
        ranking.scores >= np.median(ranking.scores[ranking.meets & ~np.isnan(prices)])
    )
    expected = [
        row
        for row in np.argsort(prices)
        if good[row] and not (ranking.scores[prices <= prices[row]] > ranking.scores[row]).any()
    ]
    assert ranking.best_buys().tolist() == expected and len(expected) > 1


def stating(**weights):
    return Start(preferences=Preferences(weights=weights))


def test_a_priority_beats_an_all_rounder_unless_the_sum_is_linear():
    snapshot = kettles(
        all_round={"price": 20, "power": 2, "volume": 1.5, "cordless": 1},
        strong={"price": 60, "power": 3, "volume": 2.5, "cordless": 0},
        weak={"price": 40, "power": 1, "volume": 2, "cordless": 0},
    )
    assert talk(snapshot, stating(power=5)).page.top == "strong"
    assert talk(snapshot, stating(power=5), priorities_lead=False).page.top == "all_round"


def test_a_product_that_is_unknown_in_a_priority_does_not_lead_one_known_to_be_good():
    usual = {"price": 50, "power": 1, "said": {"noise": [5, 5, 1, 1]}}
    quiet = {"price": 90, "power": 1, "said": {"noise": [5, 5, 5, 1]}}
    unheard = {"price": 10, "power": 3, "said": {"price": [5] * 9}}
    asked = stating(noise=5, price=5)
    page = talk(kettles(usual=usual, quiet=quiet, unheard=unheard), asked).page
    assert page.top != "unheard" and not page.notes[page.top].unknown
    page = talk(kettles(a={"price": 50}, unheard=unheard), asked).page
    assert (page.top, page.notes["unheard"].unknown) == ("unheard", {"noise": 0})


def test_a_priority_does_not_excuse_being_poor_in_most_things_unless_price_is_one():
    products, reviews = random_catalog(0, products=60, domain="laptops", unknown=0, reviews_each=0)
    values = products.values.copy()
    values[0] = np.nanmin(values, axis=0, initial=np.inf) / 2  # the lightest, and the least else
    values[0, ~products.has_values] = np.nan
    snapshot = Snapshot.of(replace(products, values=values), reviews)
    rest = dict.fromkeys(products.domain.keys, 1)
    assert talk(snapshot, stating(**rest | {"weight": 5})).page.top != "p0"
    assert talk(snapshot, stating(**rest | {"weight": 5, "price": 5})).page.top == "p0"


def test_a_critique_stays_near_its_product_until_it_is_widened_or_priorities_change():
    snapshot = kettles(
        dear={"price": 100, "power": 3, "volume": 2.5, "cordless": 0},
        alike={"price": 80, "power": 3, "volume": 2.5, "cordless": 0},
        best={"price": 20, "power": 2, "volume": 1.5, "cordless": 1},
    )
    cheaper = critique("dear", price="improve_value")
    page = talk(snapshot, cheaper).page
    assert (page.top, page.notes["alike"].comparison.against) == ("alike", "dear")
    assert talk(snapshot, cheaper, Restate(preferences=budget(90).preferences)).page.top == "alike"
    for action in (Widen(), Restate(preferences=Preferences(weights={"volume": 4}))):
        assert talk(snapshot, cheaper, action, learner="none").page.top == "best"
    assert talk(snapshot, cheaper, resemblance=False, learner="none").page.top == "best"
    assert talk(snapshot, Start(product="dear")).page.shown == ("dear", "alike", "best")


def test_a_category_is_a_direction_from_the_top_candidate():
    snapshot = random_snapshot(1)
    top = talk(snapshot).page.top
    assert talk(snapshot, ChooseCategory(index=0)).state.reference.product == top


def test_a_product_that_its_reviewers_pan_is_no_alternative():
    products, reviews = random_catalog(1)
    runner_up = talk(Snapshot.of(products, reviews)).page.shown[1]
    stars = np.where(np.array(products.ids) == runner_up, 2, products.opinions.stars)
    panned = replace(products, opinions=replace(products.opinions, stars=stars))
    assert runner_up not in talk(Snapshot.of(panned, reviews)).page.shown


def test_resemblance_puts_no_product_ahead_of_its_better():
    snapshot = kettles(
        dear={"price": 100, "power": 1},
        alike={"price": 90, "power": 1},
        better={"price": 10, "power": 3},
    )
    assert talk(snapshot, critique("dear", price="improve_value")).page.top == "better"


@pytest.mark.parametrize("interface", ["senti-org", "org"])
def test_reviewers_picks_are_the_best_liked_matches_and_their_reasons_are_true(interface):
    products, reviews = random_catalog(1, products=120, reviews_each=30)
    snapshot, settings = Snapshot.of(products, reviews), Settings(interface=interface)
    turn = talk(snapshot, stating(zoom=5), interface=interface)
    liking = ranking_of(snapshot, settings, turn).liking
    picks = [products.row(product) for product in turn.page.reviewers_chose]
    left_out = [row for row, each in enumerate(products.ids) if each not in turn.page.shown]
    left_out = [row for row in left_out if products.opinions.satisfied[row] >= 3]
    left_out = [row for row in left_out if products.opinions.stars[row] >= 3]
    assert len(picks) > 5 and liking[picks].min() >= liking[left_out].max()
    for row in picks:
        count, key = turn.page.endorsements[products.ids[row]]
        theirs = reviews[(reviews.product == row) & (reviews.stars >= 4)]
        assert key == (None if interface == "org" else "zoom")
        assert count == (len(theirs) if key is None else np.count_nonzero(theirs.mentions[:, 2]))


@pytest.mark.parametrize("settings", [{"interface": "list"}, {"rank_with_reviews": False}])
def test_without_categories_or_reviews_the_rest_are_other_good_matches(settings):
    page = talk(random_snapshot(1), **settings).page
    assert not page.reviewers_chose and page.others and len(page.shown) == 25


def test_as_published_the_recommenders_best_are_the_candidates():
    snapshot = random_snapshot(1, products=120)
    settings = PRESETS["published"].model_copy(update={"recommender": "popular"})
    page = talk(snapshot, stating(zoom=5), **settings.model_dump()).page
    liking = snapshot.recommender("popular").liking(np.full(11, np.nan))
    shown = [snapshot.products.row(product) for product in page.shown]
    assert len(shown) == 25 and liking[shown].min() >= np.delete(liking, shown).max()
