import pytest

from critiquing.preferences import Preferences
from critiquing.types import InputError
from explain.actions import ChooseCategory, Forget, Need, Start
from explain.conversation import advance
from explain.needs.topics import MOST_TOPICS, topic_key
from explain.needs.uses import examples
from explain.pages.verdict import Point, verdict
from explain.settings import PRESETS, Settings
from tests.explain.handmade import critique, kettles, talk
from tests.explain.needs.shop import cameras, worded

CAMERAS = cameras()
BIRDS, LOW_LIGHT = "topic_birds", "topic_low_light"


def test_a_topic_ranks_products():
    assert talk(CAMERAS, Start(text="for birds")).page.top == "SX50"
    assert talk(CAMERAS, Start(text="low light, under $1000")).page.top == "D700"


def test_a_complaint_counts_against_whatever_the_stars():
    products = CAMERAS.with_topics([LOW_LIGHT]).products
    assert products.domain.keys == (*CAMERAS.products.domain.keys, LOW_LIGHT)
    assert products.opinions.positive[:, -1].tolist() == [0, 0, 0, 0, 20, 20]
    assert products.opinions.negative[:, -1].tolist() == [9, 9, 9, 9, 0, 0]


def test_a_topic_appears_in_titles_and_can_be_chosen():
    turn = talk(
        CAMERAS, Start(text="birds, and low light", product="SX50"), Need(text="Nikon or Canon")
    )
    start = Start(preferences=turn.state.preferences, product="SX50")
    page = talk(CAMERAS, start, resemblance=False).page
    assert page.categories[0].title.startswith("Better opinion at low light")
    assert talk(CAMERAS, start, ChooseCategory(index=0), resemblance=False).page.top == "D700"


def test_a_topic_can_be_critiqued_and_goes_with_its_bounds():
    actions = [
        Start(text="birds and low light"),
        critique("SX50", topic_low_light="improve_opinion"),
    ]
    assert set(talk(CAMERAS, *actions).page.shown) == {"D700", "D800"}
    turn = talk(CAMERAS, *actions, Forget(feature=LOW_LIGHT))
    assert not turn.state.bounds and LOW_LIGHT not in turn.page.weights
    assert turn.page.top == "SX50"


def test_a_typed_critique_adds_to_what_was_stated():
    turn = talk(CAMERAS, Start(text="birds, $200-1000"), Need(text="same but lighter, max 800"))
    (limit,), (bound,) = turn.state.preferences.limits, turn.state.bounds
    assert (limit.low, limit.high, bound.feature) == (200, 800, "weight")
    assert (turn.state.reference.product, turn.page.top) == ("SX50", "T30")
    assert BIRDS in turn.state.preferences.weights


def test_a_brand_that_is_now_refused_is_no_longer_required():
    stated = talk(CAMERAS, Start(text="Sony or Canon"), Need(text="not Sony")).state.preferences
    assert (stated.required, stated.ruled_out) == ({"brand": ("Canon",)}, {"brand": ("Sony",)})


def test_a_product_named_alone_is_the_starting_point():
    assert talk(CAMERAS, Start(text="nikon d800")).page.top == "D800"
    assert talk(CAMERAS, Start(text="d800 but cheaper")).page.top == "D700"


def test_what_was_understood_gives_the_same_page_without_the_text():
    typed = talk(CAMERAS, Start(text="birds, not Nikon, 500 tops"))
    linked = talk(CAMERAS, Start(preferences=typed.state.preferences))
    assert linked.page == typed.page.model_copy(update={"understood": None})


def test_under_org_a_topic_ranks_as_elsewhere_and_no_opinion_shows():
    start = Start(text="birds and low light")
    hidden = talk(CAMERAS, start, Need(text="better in low light"), interface="org")
    assert talk(CAMERAS, start, interface="org").page.top == talk(CAMERAS, start).page.top
    assert '"opinion"' not in hidden.model_dump_json() and not hidden.page.understood.wishes
    assert not Settings(interface="org").answers_questions
    assert not Settings(interface="org").shows_verdicts


@pytest.mark.parametrize("settings", [PRESETS["published"], Settings.stored({})])
def test_older_settings_take_no_words_and_no_topics(settings):
    for start in (Start(text="birds"), Start(preferences=Preferences(weights={BIRDS: 5}))):
        with pytest.raises(InputError):
            advance(CAMERAS, settings, None, start)


def test_topics_are_few_and_the_oldest_gives_way():
    keys = [topic_key(f"use{number}") for number in range(MOST_TOPICS + 1)]
    with pytest.raises(InputError, match="6 topics at most"):
        CAMERAS.with_topics(keys)
    start = Start(preferences=Preferences(weights=dict.fromkeys(keys[1:], 5)))
    weights = talk(CAMERAS, start, Need(text="birds")).state.preferences.weights
    assert set(weights) == {*keys[2:], BIRDS, "zoom"}


def test_examples_come_from_the_reviews_and_are_understood():
    first, *_ = examples(CAMERAS)
    assert first == "For wildlife, under $400"
    assert not talk(CAMERAS, Start(text=first)).page.understood.unused


def test_a_verdict_counts_uses_and_finds_a_cheaper_rival_of_the_same_type():
    assert verdict(CAMERAS, "SX50").uses == [Point("topic_wildlife", "wildlife", 45, 0)]
    found = verdict(CAMERAS, "W200")
    assert Point("topic_wildlife", "wildlife", 0, 4) in found.elsewhere
    assert found.cheaper.product == "W100" and found.better is None
    assert verdict(CAMERAS, "D700").cheaper is None


def test_a_verdict_names_a_feature_once():
    fine = {"price": 50, "power": 3, "said": {"noise": [5] * 20}}
    weak = {"price": 50, "power": 1, "said": {"noise": [1] * 20, "power": [5] * 20}}
    found = verdict(kettles(weak=weak, also=weak, a=fine, b=fine, c=fine), "weak")
    assert found.faulted == [Point("noise", "noise", 0, 20, is_unusual=True)]
    assert found.elsewhere == [Point("power", "power", 20, 0, "value")] and not found.praised


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("My old camera was wonderful for birds.", 0),
        ("The Nikon D700 is wonderful for birds.", 0),
        ("The Canon SX50 is wonderful for birds.", 1),
        ("My old camera was slow, but this is wonderful for birds.", 1),
        ("I sold my Nikon D700. Wonderful for birds.", 1),
        ("Wonderful for birds and other animals.", 1),
    ],
)
def test_a_remark_on_another_product_does_not_count_for_a_topic(text, count):
    rows = [("Canon Reach SX50", {}, [(5, text)]), ("Nikon D700", {}, [(5, "Fine.")])]
    shop = worded(CAMERAS.products.domain, "USD", {}, rows)
    assert shop.tally("topic_birds").positive.tolist() == [count, 0]


def test_a_grandparent_is_not_taken_for_a_beginner_with_an_slr():
    said = {"Sony W100": "Wonderful for my elderly mother.", "Nikon D700": "Great for beginners."}
    rows = [(name, {"price": 100}, [(5, text)] * 9) for name, text in said.items()]
    shop = worded(CAMERAS.products.domain, "USD", {}, rows)
    assert talk(shop, Start(text="simple camera for grandma")).page.top == "W100"
