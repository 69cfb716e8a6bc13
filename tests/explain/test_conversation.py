from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from critiquing.critiques import Wish
from critiquing.preferences import Bound, Preferences
from critiquing.types import InputError
from explain.actions import (
    Choose,
    ChooseCategory,
    Critique,
    Dismiss,
    Recall,
    Relax,
    Restate,
    Shortlist,
    Start,
)
from explain.conversation import advance
from explain.settings import Settings
from explain.turns import Obstacle
from tests.explain.handmade import critique, kettles, shelf, talk

SHELF = shelf()


def start(*limits, **stated):
    return Start(preferences=Preferences(limits=limits, **stated))


def budget(most):
    return Bound(feature="price", high=most)


@pytest.mark.parametrize(
    ("action", "left"),
    [
        (critique("loud", price="keep"), {"cheap", "quiet", "loud"}),
        (critique("loud", price="improve_value"), {"cheap", "quiet"}),
        (critique("loud", price="improve_value", amount=25), {"cheap"}),
        (critique("quiet", power="improve_value"), {"loud", "strong"}),
        (critique("cheap", volume="improve_value"), {"quiet", "loud"}),
        (critique("loud", volume="keep"), {"quiet", "loud"}),
        (critique("cheap", cordless="improve_value"), {"quiet", "loud"}),
        (critique("loud", noise="improve_opinion"), {"quiet"}),
        (critique("quiet", noise="keep"), {"quiet"}),
        (critique("loud", price="improve_value", cordless="keep"), {"quiet"}),
    ],
)
def test_a_critique_leaves_exactly_the_products_that_grant_it(action, left):
    assert set(talk(SHELF, action).page.shown) == left


def test_a_bound_lasts_until_it_is_replaced_given_up_or_relaxed():
    cheaper = critique("quiet", price="improve_value")
    assert talk(SHELF, cheaper, critique("cheap", volume="keep")).page.shown == ("cheap",)
    assert talk(SHELF, cheaper, critique("loud", price="keep")).state.bounds == (budget(60),)
    assert talk(SHELF, cheaper, critique("cheap", price="give_up")).state.bounds == ()
    assert talk(SHELF, cheaper, Relax(feature="price")).state.bounds == ()


def test_a_newer_critique_drops_only_the_older_bounds_that_it_contradicts():
    turn = talk(
        SHELF,
        critique("quiet", price="keep", cordless="keep"),
        critique("quiet", power="improve_value"),
    )
    assert (turn.page.shown, turn.page.dropped) == (("loud",), (budget(40),))


def test_a_critique_never_drops_a_stated_limit():
    turn = talk(SHELF, start(budget(45)), critique("quiet", power="improve_value"))
    assert (turn.page.matches, turn.page.shown) == (0, ("quiet", "cheap"))
    assert turn.page.obstacles == (
        Obstacle(feature="power", on="value", frees=2, keep_stated=True),
        Obstacle(feature="price", on="value", frees=2),
    )
    given_up = talk(SHELF, start(budget(45)), critique("quiet", price="give_up"))
    assert given_up.page.matches == 2


def test_the_way_out_of_a_critique_keeps_the_limit_on_the_same_thing():
    actions = start(budget(45)), critique("cheap", price="improve_value")
    (obstacle,) = talk(SHELF, *actions).page.obstacles
    assert set(talk(SHELF, *actions, obstacle.remedy).page.shown) == {"cheap", "quiet"}
    assert talk(SHELF, *actions, Relax(feature="price")).page.matches == 5


def test_removing_a_limit_keeps_the_critique_of_the_same_thing():
    actions = start(budget(70)), critique("loud", price="improve_value")
    state = talk(SHELF, *actions, Relax(feature="price", keep_critiques=True)).state
    assert (state.preferences.limits, state.bounds) == ((), (budget(55),))


def test_a_critique_that_loosens_an_earlier_one_says_so():
    cheaper = critique("quiet", price="improve_value")
    assert talk(SHELF, cheaper, critique("strong", price="keep")).page.dropped == (budget(35),)
    assert talk(SHELF, cheaper, critique("cheap", price="keep")).page.dropped == ()


def test_a_new_limit_replaces_the_bound_on_the_same_thing():
    restate = Restate(preferences=Preferences(limits=[budget(70)]))
    assert talk(SHELF, critique("quiet", price="improve_value"), restate).page.matches == 3


def test_an_unknown_value_never_meets_a_limit():
    assert "vague" in talk(SHELF).page.shown
    assert "vague" not in talk(SHELF, start(budget(1000))).page.shown
    assert "vague" not in talk(SHELF, start(Bound(feature="power", low=0))).page.shown


def test_the_closest_come_first_when_nothing_fits():
    page = talk(SHELF, start(budget(10))).page
    assert (page.matches, page.shown) == (0, ("cheap", "quiet", "loud", "strong", "vague"))


def test_brands_are_required_and_ruled_out_whatever_their_case():
    assert set(talk(SHELF, start(required={"brand": ["birch"]})).page.shown) == {"strong", "vague"}
    assert talk(SHELF, start(ruled_out={"brand": ["Birch", "Alder"]})).page.matches == 2


def test_a_brand_can_be_what_is_in_the_way():
    page = talk(SHELF, start(budget(50), required={"brand": ["Elm"]})).page
    assert page.obstacles == (Obstacle(feature="brand", on="value", frees=2),)


def test_dismissals_can_be_what_is_in_the_way():
    everything = [Dismiss(product=product) for product in SHELF.products.ids]
    page = talk(SHELF, *everything).page
    assert (page.top, page.obstacles[0].remedy, page.obstacles[0].frees) == (None, Recall(), 5)
    assert talk(SHELF, *everything, Dismiss(product="loud", on=False)).page.shown == ("loud",)


def test_the_top_candidate_has_a_price_even_if_another_scores_higher():
    snapshot = kettles(
        bare={"power": 3, "said": {"noise": [5] * 9}}, priced={"price": 50, "power": 1}
    )
    assert talk(snapshot).page.shown == ("priced", "bare")


def test_the_product_started_from_stays_on_top_until_it_is_critiqued():
    assert talk(SHELF, Start(product="loud"), Dismiss(product="cheap")).page.top == "loud"
    assert talk(SHELF, Start(product="loud"), critique("loud", price="keep")).page.top == "quiet"
    too_dear = Start(product="loud", preferences=Preferences(limits=[budget(30)]))
    page = talk(SHELF, too_dear).page
    assert (page.shown, page.notes["loud"].misses) == (("loud", "cheap"), (("price", "value"),))
    assert talk(SHELF, too_dear, Dismiss(product="loud")).page.shown == ("cheap",)


def test_shortlisting_and_choosing_leave_the_page_as_it_is():
    saved = [Shortlist(product=product) for product in ("loud", "cheap", "loud", "quiet")]
    turn = talk(SHELF, *saved, Shortlist(product="cheap", on=False), Choose(product="loud"))
    assert (turn.state.shortlist, turn.state.chosen) == (("loud", "quiet"), "loud")
    assert turn.page.model_copy(update={"outcome": None}) == talk(SHELF).page


def test_going_on_after_a_choice_takes_it_back():
    assert talk(SHELF, Choose(product="loud"), Dismiss(product="loud")).state.chosen is None


BOTH_WAYS = [Wish(feature="price", move="keep"), Wish(feature="price", move="give_up")]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (Start(product="nope"), "no product 'nope'"),
        (Choose(product="nope"), "no product 'nope'"),
        (Dismiss(product="nope"), "no product 'nope'"),
        (critique("nope", price="keep"), "no product 'nope'"),
        (critique("loud", colour="give_up"), "'colour' is not one of the features"),
        (critique("vague", price="improve_value"), "Too little is known"),
        (critique("vague", noise="improve_opinion"), "Too little is known"),
        (critique("loud", price="keep", amount=3), "An amount only goes with"),
        (Critique(product="loud", wishes=BOTH_WAYS), "cannot both"),
        (ChooseCategory(index=7), "not on this page"),
        (Relax(feature="colour"), "'colour' is not one of the features"),
        (start(weights={"brand": 5}), "'brand' is not one of the features"),
        (start(Bound(feature="noise", low=1)), "no value to limit"),
        (start(Bound(feature="price")), "needs a lowest or a highest"),
        (start(Bound(feature="price", low=9, high=1)), "lowest price asked for is above"),
        (start(required={"price": ["1"]}), "not a feature with a choice"),
        (start(budget(-351)), "price cannot be negative"),
        (critique("loud", price="improve_value", amount=61), "too large a change"),
        (start(kind=40), "no such kind"),
        (start(kind=-1), "no such kind"),
    ],
)
def test_an_action_that_makes_no_sense_is_refused(action, message):
    with pytest.raises(InputError, match=message):
        talk(SHELF, action)


def test_nothing_comes_before_the_start():
    with pytest.raises(InputError, match="not started"):
        advance(SHELF, Settings(), None, Choose(product="loud"))


@pytest.mark.parametrize(
    "action",
    [
        critique("loud", noise="improve_opinion"),
        critique("loud", noise="keep"),
        critique("vague", noise="keep"),
        start(Bound(feature="noise", on="opinion", low=4)),
        Restate(preferences=Preferences(limits=[Bound(feature="noise", on="opinion", low=4)])),
        Relax(feature="noise", on="opinion"),
    ],
)
def test_org_refuses_whatever_would_reveal_an_opinion(action):
    with pytest.raises(InputError, match="opinions cannot be asked for"):
        talk(SHELF, action, interface="org")


def test_ranking_without_reviews_is_blind_to_them():
    snapshot = kettles(
        liked={"price": 50, "said": {"noise": [5] * 20, "price": [5] * 20}},
        cheaper={"price": 49, "said": {"noise": [1] * 20, "price": [1] * 20}},
    )
    assert talk(snapshot).page.top == "liked"
    assert talk(snapshot, rank_with_reviews=False).page.top == "cheaper"


def test_settings_name_a_real_recommender_and_describe_themselves():
    with pytest.raises(ValidationError, match="not one of the methods"):
        Settings(recommender="oracle")
    assert all(field.description for field in Settings.model_fields.values())


def test_what_is_out_of_stock_is_not_said_to_be_hidden():
    products = replace(SHELF.products, in_stock=np.arange(5) > 0)
    page = talk(replace(SHELF, products=products), start(budget(30))).page
    assert page.obstacles == (Obstacle(feature="price", on="value", frees=4),)
