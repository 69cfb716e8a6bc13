import pytest

from explain.actions import Need, Start
from explain.conversation import advance
from explain.settings import Settings
from tests.explain.needs.shop import cameras

CAMERAS = cameras()


def after(first, *later):
    turn = advance(CAMERAS, Settings(), None, Start(text=first))
    for text in later:
        turn = advance(CAMERAS, Settings(), turn, Need(text=text))
    return turn.state


@pytest.mark.parametrize(
    ("first", "then", "required", "ruled_out"),
    [
        ("no Sony", "actually Sony is fine", (), ()),
        ("not Canon or Sony", "Canon is ok too", (), ("Sony",)),
        ("not Canon or Sony", "Canon or Sony would be fine", (), ()),
        ("not Canon", "I don't mind Canon", (), ()),
        ("not Canon", "Canon too", (), ()),
        ("for birds", "Canon is fine", (), ()),
        ("Canon", "Nikon is fine too", ("Canon", "Nikon"), ()),
        ("Canon", "also Nikon", ("Canon", "Nikon"), ()),
        ("Canon", "Nikon as well", ("Canon", "Nikon"), ()),
        ("Canon", "Nikon instead", ("Nikon",), ()),
        ("for birds", "I also want a Nikon", ("Nikon",), ()),
        ("Canon", "it doesn't have to be a Canon", (), ()),
        ("Canon, not Sony", "any brand", (), ()),
        ("Canon", "the brand doesn't matter", (), ()),
    ],
)
def test_allowing_never_narrows(first, then, required, ruled_out):
    stated = after(first, then).preferences
    assert stated.required.get("brand", ()) == required
    assert stated.ruled_out.get("brand", ()) == ruled_out


@pytest.mark.parametrize(
    "text",
    [
        "no budget limit",
        "remove the budget",
        "no limit on the price",
        "I don't have a budget",
        "money is no object",
        "over $300 is fine",
    ],
)
def test_a_limit_is_lifted_and_nothing_else_changes(text):
    assert after("birds, 10x zoom, under $300", text) == after("birds, 10x zoom").model_copy(
        update={"first_top": after("birds, 10x zoom, under $300").first_top}
    )


@pytest.mark.parametrize("text", ["I don't have a big budget", "not over budget", "$300 is fine"])
def test_other_talk_of_the_budget_keeps_it(text):
    assert [limit.high for limit in after("under $300", text).preferences.limits] == [300]


@pytest.mark.parametrize(
    ("first", "then", "key"),
    [
        ("under $300", "price doesn't matter", "price"),
        ("10x zoom", "zoom doesn't matter anymore", "zoom"),
        ("under 300 g", "heavy is fine", "weight"),
    ],
)
def test_what_does_not_matter_has_no_limit_and_is_no_critique(first, then, key):
    state = after(first, then)
    assert state.preferences.weights == {key: 1}
    assert not (state.preferences.limits or state.reference.product)


@pytest.mark.parametrize("text", ["forget birds", "I don't need wildlife", "not for a bird"])
def test_a_topic_goes_with_the_weights_that_it_brought(text):
    left = after("for birds in low light", text).preferences.weights
    assert left == after("in low light").preferences.weights
    assert after("for birds, good zoom", text).preferences.weights == {"zoom": 5}


def test_starting_over_clears_all_that_was_said():
    state = after("birds under $300", "not this one", "start over, I want a DSLR")
    assert state.preferences == after("a DSLR").preferences and not state.dismissed
