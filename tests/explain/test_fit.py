import numpy as np
import pytest

from critiquing.preferences import Bound, Preferences
from critiquing.types import InputError
from explain.actions import Choose, Start
from explain.fit import Fit
from explain.options import options, quick_options
from explain.settings import Settings
from explain.verdicts import Complaint, complaints, outcome
from tests.explain.generated import random_snapshot
from tests.explain.handmade import critique, kettles, shelf, talk

SHELF = shelf()
ORG = Settings(interface="org")


def budget(most):
    return Start(preferences=Preferences(limits=[Bound(feature="price", high=most)]))


def test_the_list_of_everything_puts_matches_first_and_says_what_the_rest_miss():
    turn = talk(SHELF, budget(45), critique("cheap", power="keep"))
    fit = Fit.of(SHELF, Settings(), turn)
    listed = [SHELF.products.ids[row] for row in fit.order()]
    assert listed[:2] == ["quiet", "cheap"] and len(listed) == 5
    assert fit.order(3).tolist() == fit.order()[:3].tolist()
    assert (fit.unmet("quiet"), fit.unmet("loud")) == ([], [("price", "value")])
    assert fit.unmet("vague") == [("price", "value"), ("power", "value")]


def test_best_buys_are_the_better_matches_that_nothing_as_cheap_beats():
    snapshot = random_snapshot(2, products=200)
    fit = Fit.of(snapshot, Settings(), talk(snapshot, budget(900)))
    prices = snapshot.products.values[:, 0]
    good = fit.meets & (fit.scores >= np.median(fit.scores[fit.meets & ~np.isnan(prices)]))
    expected = [
        row
        for row in np.argsort(prices)
        if good[row] and not (fit.scores[prices <= prices[row]] > fit.scores[row]).any()
    ]
    assert fit.best_buys().tolist() == expected and len(expected) > 1


def test_a_breakdown_marks_stand_ins_and_leads_with_a_strength():
    fit = Fit.of(SHELF, Settings(), talk(SHELF))
    assert not any(part.known for part in fit.breakdown("vague").parts)
    weakest = fit.breakdown("loud").parts[-1]
    assert (weakest.feature, weakest.on, weakest.known) == ("noise", "opinion", True)


def test_org_shows_no_opinion_in_a_breakdown_or_an_option():
    turn = talk(SHELF, interface="org")
    breakdown = Fit.of(SHELF, ORG, turn).breakdown("loud")
    assert {part.on for part in breakdown.parts} == {"value"}
    assert breakdown.like_minded == 0 < breakdown.undisclosed
    about_noise = [
        each for each in options(SHELF, ORG, turn, "loud") if each.wish.feature == "noise"
    ]
    assert [option.wish.move for option in about_noise] == ["give_up"]


def test_one_click_critiques_start_with_price_and_include_reviews():
    offered = quick_options(SHELF, Settings(), talk(SHELF), "loud")
    assert (offered[0].label, offered[0].leaves) == ("cheaper", 2)
    assert {option.label for option in offered[1:]} == {
        "higher power",
        "volume nearer to 1.5 l",
        "better noise reviews",
    }


def test_only_a_complaint_that_is_both_frequent_and_beyond_chance_is_flagged():
    products = kettles(
        usual={"said": {"noise": [1] * 10 + [5] * 190}},
        rattling={"said": {"noise": [1] * 12 + [5] * 18}},
        unlucky={"said": {"noise": [1] * 3 + [5] * 12}},
        barely_reviewed={"said": {"noise": [1] * 2}},
        unreviewed={},
    ).products
    found = complaints(products, products.ids)
    assert found.pop("rattling") == (Complaint("noise", 12, 0.4, pytest.approx(16 / 219)),)
    assert not any(found.values())


def test_a_feature_that_is_much_discussed_and_mostly_praised_is_no_complaint():
    products = kettles(
        usual={"said": {"price": [5] * 300, "noise": [1] * 5 + [5] * 5}},
        discussed={"said": {"noise": [1] * 15 + [5] * 45}},
    ).products
    assert complaints(products, ["discussed"]) == {"discussed": ()}


def test_the_outcome_compares_the_choice_with_the_first_top_candidate():
    first, last = talk(SHELF), talk(SHELF, Choose(product="loud"))
    result = outcome(SHELF, Settings(), first, last)
    assert (result.against, [each.feature for each in result.gained]) == ("quiet", ["power"])
    assert {each.feature for each in result.given_up} == {"price", "volume", "noise"}
    assert "noise" not in {each.feature for each in outcome(SHELF, ORG, first, last).given_up}
    kept = outcome(SHELF, Settings(), first, talk(SHELF, Choose(product="quiet")))
    assert kept.against == first.page.shown[1]
    with pytest.raises(InputError, match="Nothing has been chosen"):
        outcome(SHELF, Settings(), first, first)
