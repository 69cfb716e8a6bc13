import numpy as np
import pytest

from explain.actions import Choose
from explain.pages import complaints as warnings
from explain.pages.breakdown import breakdown
from explain.pages.options import options, quick_options
from explain.settings import Settings
from explain.turns import Complaint
from tests.explain.generated import ranking_of
from tests.explain.handmade import kettles, shelf, talk

SHELF = shelf()
LOUD, VAGUE = map(SHELF.products.row, ("loud", "vague"))


def ranked(**settings):
    return ranking_of(SHELF, Settings(**settings), talk(SHELF, **settings))


def complaints(products, ids):
    rows = np.array([products.row(product) for product in ids])
    return dict(zip(ids, warnings.complaints(products, rows), strict=True))


def test_a_breakdown_marks_stand_ins_and_leads_with_a_strength():
    assert not any(any(each.known.values()) for each in breakdown(ranked(), VAGUE).features)
    weakest = breakdown(ranked(), LOUD).features[-1]
    assert (weakest.feature, weakest.known) == ("noise", {"opinion": True})


def test_org_shows_no_opinion_in_a_breakdown_or_an_option():
    ranking = ranked(interface="org")
    score = breakdown(ranking, LOUD)
    assert {on for each in score.features for on in each.known} == {"value"}
    assert 0 < score.undisclosed < score.most_undisclosed
    assert score.most_undisclosed + sum(each.most for each in score.features) == pytest.approx(100)
    assert [option.wish.move for option in options(ranking, LOUD, "noise")] == ["give_up"]


def test_one_click_critiques_start_with_price_and_include_reviews():
    offered = quick_options(ranked(), LOUD)
    assert (offered[0].label, offered[0].leaves) == ("cheaper", 2)
    assert {option.label for option in offered[1:]} == {
        "higher power",
        "volume nearer to 1.5 l",
        "better reviews on noise",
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
    def outcome(product, **settings):
        return talk(SHELF, Choose(product=product), **settings).page.outcome.comparison

    result = outcome("loud")
    assert (result.against, [t.feature for t in result.tradeoffs if t.better]) == (
        "quiet",
        ["power"],
    )
    assert {t.feature for t in result.tradeoffs if not t.better} == {"price", "volume", "noise"}
    assert "noise" not in {each.feature for each in outcome("loud", interface="org").tradeoffs}
    assert outcome("quiet").against == talk(SHELF).page.shown[1]
    assert outcome("vague").unstated == ("price", "power", "volume", "cordless")
