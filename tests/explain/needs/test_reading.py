import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from critiquing.types import InputError
from explain.actions import Need, Start
from explain.conversation import advance
from explain.needs.questions import subject_of
from explain.needs.reading import understand
from explain.needs.text import LONGEST_TEXT
from explain.settings import Settings
from explain.turns import Turn
from tests.explain.needs.shop import cameras, laptops, reviewed

CAMERAS, LAPTOPS = cameras(), laptops()


def heard(text, snapshot=CAMERAS, about=None, **changed):
    return understand(snapshot, Settings(**changed), text, about)


def limits(text, snapshot=CAMERAS):
    return {b.feature: (b.low, b.high) for b in heard(text, snapshot).preferences.limits}


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("under $300", (None, 300)),
        ("500 tops", (None, 500)),
        ("<400", (None, 400)),
        ("1.5k", (None, 1500)),
        ("budget of 1,200 dollars", (None, 1200)),
        ("about $900", (None, 990)),
        ("$100-200", (100, 200)),
        ("between 300 and 500", (300, 500)),
        ("over 200 but under 400", (200, 400)),
        ("I don't want to spend more than four hundred", (None, 400)),
        ("no less than $250", (250, None)),
        ("not Sony under 500", (None, 500)),
        ("a grand", (None, 1000)),
        ("$299.99 or less", (None, 299.99)),
    ],
)
def test_a_budget_in_dollars(text, ends):
    assert limits(text) == {"price": ends}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("50k", {"price": (None, 50_000)}),
        ("₹75,000", {"price": (None, 75_000)}),
        ("Rs.1,20,000/-", {"price": (None, 120_000)}),
        ("1.2 lakhs", {"price": (None, 120_000)}),
        ("between 40 and 50 thousand", {"price": (40_000, 50_000)}),
        ("60k-80k", {"price": (60_000, 80_000)}),
        ("80k to 1 lakh", {"price": (80_000, 100_000)}),
        ("16GB or more", {"memory": (16, None)}),
        ("16gb+ max 60k", {"memory": (16, None), "price": (None, 60_000)}),
        ("8gb ram 512 ssd", {"memory": (8, None), "storage": (512, None)}),
        ("1TB", {"storage": (1024, None)}),
        ("under 1400 g", {"weight": (None, 1.4)}),
        ("14 inch", {"screen": (13.3, 14.7)}),
        ("an i7 or ryzen 5", {"processor": (6, None)}),
    ],
)
def test_limits_on_laptops(text, expected):
    assert limits(text, LAPTOPS) == expected


@pytest.mark.parametrize(
    ("text", "snapshot", "unused"),
    [
        ("4k video", CAMERAS, "4k"),
        ("my 8 year old", CAMERAS, "8"),
        ("holds 500 songs", CAMERAS, "500"),
        ("under $500", LAPTOPS, "$500"),
        ("€300", CAMERAS, "€300"),
    ],
)
def test_other_numbers_and_currencies_are_no_budget(text, snapshot, unused):
    understood = heard(text, snapshot)
    assert not understood.preferences.limits and unused in understood.unused


@pytest.mark.parametrize(
    ("text", "required", "ruled_out"),
    [
        ("a cannon or nikkon", {"brand": ("Canon", "Nikon")}, {}),
        ("no Sony, Canon or Nikon", {}, {"brand": ("Sony", "Canon", "Nikon")}),
        ("not Sony, Canon please", {"brand": ("Canon",)}, {"brand": ("Sony",)}),
        ("anything but a DSLR", {}, {"camera_type": ("SLR",)}),
        ("a compact camera", {"camera_type": ("compact",)}, {}),
        ("something compact", {}, {}),
        ("to replace my old Sony", {}, {}),
        ("a Leica", {}, {}),
    ],
)
def test_choices(text, required, ruled_out):
    stated = heard(text).preferences
    assert (stated.required, stated.ruled_out) == (required, ruled_out)


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("long batery life", {"battery": 5}),
        ("not too heavy", {"weight": 5}),
        ("I don't care about zoom or video", {"zoom": 1, "video": 1}),
        ("zoom doesn't matter, easy to use", {"zoom": 1, "ease_of_use": 5}),
        ("video would be nice", {"video": 4}),
        ("at least 10x zoom", {}),
        ("takes pictures", {}),
        ("takes great pictures", {"image_quality": 5}),
        ("for birds", {"topic_birds": 5, "zoom": 4}),
        ("not for birds", {}),
        ("in low light", {"topic_low_light": 5, "image_quality": 4}),
        ("for a safari", {"topic_wildlife": 5, "zoom": 4}),
    ],
)
def test_priorities_and_topics(text, weights):
    assert heard(text).preferences.weights == weights


def test_light_is_the_lightest_third_of_what_else_is_asked():
    assert limits("light") == {"weight": (None, 220)}
    assert limits("a light Nikon") == {"weight": (None, 900)}
    assert limits("light, under 700 g") == {"weight": (None, 700)}


def test_a_type_that_is_refused_is_no_use_either():
    stated = heard("not a gaming laptop", LAPTOPS).preferences
    assert stated.ruled_out == {"laptop_type": ("gaming",)} and max(stated.weights.values()) == 1
    assert heard("a notebook", LAPTOPS).preferences.required == {}


def test_products_by_name():
    assert heard("like the canon sx-50").like == "SX50"
    assert heard("not the D700").avoided == heard("not this one", about="D700").avoided == ("D700",)
    assert heard("a snapper").preferences.required == {"brand": ("Sony",)}


def test_a_critique_needs_a_product():
    understood = heard("same but lighter, keep the zoom, and not Sony", about="D700")
    assert {wish.feature: wish.move for wish in understood.wishes} == {
        "weight": "improve_value",
        "zoom": "keep",
    }
    assert understood.like == "D700" and not understood.unused
    assert heard("lighter").preferences.weights == {"weight": 5}


def test_what_the_reviews_do_not_say_is_named_only_where_opinions_show():
    assert heard("for spelunking").unsaid == ("spelunking",)
    hidden = heard("for spelunking", interface="org")
    assert (hidden.unsaid, hidden.unused) == ((), ("spelunking",))


def test_without_reviews_a_use_still_calls_for_its_features():
    assert heard("for birds", rank_with_reviews=False).preferences.weights == {"zoom": 5}


def test_fillers_are_no_topics_though_reviewers_write_them():
    shop = reviewed("cameras", ["Honestly I do not use it anymore, I paint instead."] * 9)
    understood = heard("oh wait, honestly not anymore, instead", shop)
    assert not (understood.preferences.weights or understood.unused)


def test_a_slip_that_reviewers_make_too_is_still_one():
    slips = ["A good camra, a good resulution, and a stutter."] * 5
    shop = reviewed("cameras", slips + ["Camera, resolution, shutter."] * 500)
    assert heard("camra resulution stutter", shop).read_as == {
        "camra": "camera",
        "resulution": "resolution",
    }


@pytest.mark.parametrize("question", ["is the focus slow?", "slow focus?", "does it focus quickly"])
def test_a_question_is_about_the_thing_without_its_adjective(question):
    shop = reviewed("cameras", ["The focus is slow.", "It will focus quickly."] * 9)
    assert subject_of(shop, question).label == "focus"
    assert subject_of(CAMERAS, "is it good in low light?").label == "low light"


def test_a_place_that_the_catalog_lacks_is_no_topic():
    others = ["A fine hotel."] * 900
    said = ["Better than in Paris.", "Lovely in winter.", "Best in New York.", "A lovely castle."]
    shop = reviewed("hotels", said * 6 + others)
    assert heard("castle hotel", shop).preferences.weights == {"topic_castle": 5}
    for text in ("hotel in Paris", "going to New York", "Paris hotel", "paris", "a New York hotel"):
        understood = heard(text, shop)
        assert understood.unoffered == ("city",) and not understood.preferences.weights
    assert not heard("in winter", shop).unoffered and not heard("in Seattle", shop).unoffered


def test_cheap_sets_no_limit_beside_a_sum_in_another_currency():
    understood = heard("cheap, under $500", LAPTOPS)
    assert understood.other_currency and not understood.preferences.limits
    assert heard("cheap", LAPTOPS).assumed == {"price": "cheap"}
    assert not heard("under ₹50,000", LAPTOPS).other_currency


def test_a_long_text_is_refused():
    with pytest.raises(InputError, match="over 500 characters"):
        heard("a" * (LONGEST_TEXT + 1))


PIECES = """under over about between and to or not no but same more less too than my $ ₹ - + , . " k
    lakh 0 5 300 1.5 1,000 99999999999999999999 ² ½ gb x g inch a hundred Sony D700 snapper dslr
    compact zoom cheap cheaper lighter smaller screen waterproof birds low light better i5 price
    < > = ' 日本 is fine also any budget limit brand forget start in"""
TEXTS = st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=6), min_size=1, max_size=14)


@settings(max_examples=250)
@given(TEXTS, TEXTS, st.sampled_from([" ", ""]), st.sampled_from(["senti-org", "org"]))
def test_any_text_gives_a_page_that_can_be_stored(first, second, space, interface):
    for snapshot in (CAMERAS, LAPTOPS):
        chosen = Settings(interface=interface)
        turn = advance(snapshot, chosen, None, Start(text=space.join(first)))
        need = Need(text=f"{' '.join(second)} ?")
        turn = advance(snapshot, chosen, turn, need)
        stored = turn.model_dump_json()
        assert Turn.model_validate_json(stored) == turn and "\\u0000" not in stored
