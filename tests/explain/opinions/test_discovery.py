import csv
import itertools

import pytest

from critiquing.domain import parse_domain
from critiquing.types import InputError
from explain.opinions import discover, draft_domain, load_engine
from explain.opinions.discovery import MOST_REVIEWS

KETTLES = [
    f"I bought this kettle for my sister in week {number}. {remark}"
    for number, remark in enumerate(
        [
            *["The lid is flimsy. It is a great kettle."] * 6,
            *["The lids are terrible. I love the Boilmaster, and the Boilmaster is great."] * 3,
            *["The handle is comfortable. The price is reasonable."] * 5,
            *["The cost is excellent and the delivery was fast. The handle quality is poor."] * 3,
            *["The spout is awful."] * 2,
        ]
    )
]


def test_what_reviewers_often_judge_is_proposed():
    found = discover(KETTLES)
    assert found.noun == "kettle"
    assert {each.key: each.vocabulary.words for each in found.features} == {
        "lid": ("lid",),
        "handle": ("handle", "handle quality"),
        "price": ("price", "cost"),
    }
    assert [each.key for each in discover(KETTLES, count=1).features] == ["lid"]


def test_the_draft_mines_as_it_is():
    domain = parse_domain(draft_domain(discover(KETTLES)))
    [found] = load_engine("default", domain).mine(["Lovely handle, but the lid leaks."])
    assert (domain.name, domain.features["price"].direction) == ("kettles", "less")
    assert [(each.feature, each.score > 3) for each in found] == [("handle", True), ("lid", False)]


@pytest.mark.parametrize("texts", [[], [""], ["The lid is great."] * 50])
def test_too_few_distinct_reviews_draft_nothing(texts):
    with pytest.raises(InputError, match="No feature is judged"):
        draft_domain(discover(texts))


def reviews(*remarks, times=4):
    return [f"{remark} Order {number}." for remark in remarks for number in range(times)]


def proposed(*remarks):
    return {each.key: each for each in discover(reviews(*remarks)).features}


def sides(texts, sentence):
    domain = parse_domain(draft_domain(discover(texts)))
    [found] = load_engine("default", domain).mine([sentence])
    return {each.feature: each.score > 3 for each in found}


def test_qualities_are_found_by_adjectives_and_verbs():
    remarks = ["They are so comfortable.", "It drops out.", "It was spotless.", "It is too noisy."]
    assert {key: each.words for key, each in proposed(*remarks).items()} == {
        "comfort": ("comfort", "comfortable"),
        "connection": ("connection", "drops out"),
        "cleanliness": ("cleanliness", "spotless"),
        "noise": ("noise", "noisy"),
    }
    assert sides(reviews(*remarks), "It keeps cutting out.") == {"connection": False}
    assert sides(reviews(*remarks), "They are very comfy.") == {"comfort": True}


def test_an_adjective_said_of_a_part_judges_the_part():
    found = proposed("The strap is comfortable.", "The strap is a good size.")
    assert {key: each.words for key, each in found.items()} == {"strap": ("strap", "comfortable")}


def test_an_adjective_joins_its_noun():
    found = proposed("The versatility is great.", "It is so versatile.", "It is very nice.")
    assert found["versatility"].vocabulary.praise == ("versatile",)


@pytest.mark.parametrize(
    "names",
    [
        ["noise cancelling", "noise canceling", "noise cancellation", "ANC", "background noise"],
        ["air conditioning", "AC"],
        ["foot rest pad", "FRP"],
        ["arm pad", "armpad"],
        ["stabilisation", "stabilization", "stabilizer"],
        ["ink cartridge", "ink cartridges", "cartridge", "ink"],
        ["mic", "microphone", "call quality"],
        ["tray", "trays", "drip tray", "tray size"],
    ],
)
def test_names_for_one_thing_make_one_feature(names):
    assert len(proposed(*(f"I think the {name} is great." for name in names))) == 1


def test_a_common_misspelling_is_listed():
    texts = reviews("The thermostat is great.", times=100) + reviews("A termostat, a thermostst.")
    [feature] = discover(texts).features
    assert {"thermostat", "termostat"} <= set(feature.words)


def test_the_product_in_all_its_names_and_brands_and_places_are_no_features():
    found = discover(
        reviews(
            "This pair is great. I love this pair. The pair is perfect.",
            "These earbuds are great. I love these earbuds. The left earbud is bad.",
            "These headphones are good. The buds are nice. The ear is fine.",
            "I think the Sonora is better, and the Lisbon is lovely. The city is great.",
            "The hinge is terrible.",
        )
    )
    assert (found.noun, found.talk.words) == ("earbud", ("headphone", "bud"))
    assert [each.key for each in found.features] == ["hinge"]


def test_the_reviews_show_which_end_of_a_scale_is_better():
    texts = reviews(
        *["The cord is too short.", "The cord is nice and long.", "The cord is great."],
        *["The cycle is too long.", "The cycle is nice and short.", "The cycle is great."],
    )
    assert sides(texts, "The cord is long.") == {"cord": True}
    assert sides(texts, "The cycle is long.") == {"cycle": False}


def test_a_draft_keeps_what_the_engine_knows_of_a_common_feature():
    texts = reviews("It is very reliable.", "It is so dependable.")
    assert sides(texts, "It is sturdy.") == sides(texts, "It is reliable.") == {"build": True}
    texts = reviews("The fan is noisy.", "It is so silent.")
    assert sides(texts, "It kept me awake.") == {"noise": False}


def test_terse_reviews_need_no_articles_or_verbs():
    assert proposed("Great wheels, small basket.").keys() == {"wheels", "basket"}


def test_only_so_many_reviews_are_read():
    texts = (f"The lid is flimsy {number}." for number in itertools.count())
    assert [each.reviews for each in discover(texts).features] == [MOST_REVIEWS]


@pytest.mark.parametrize(
    ("kind", "column", "expected"),
    [
        ("laptop", "review", "performance price battery screen sound build weight keyboard heat"),
        ("hotel", "text", "room service location cleanliness price noise bed breakfast bathroom"),
    ],
)
def test_real_reviews(real_data, kind, column, expected):
    with (real_data / f"{kind}s" / "reviews.csv").open(encoding="utf-8") as file:
        found = discover(row[column] for row in csv.DictReader(file))
    keys = {each.key for each in found.features}
    assert found.noun == kind
    assert set(expected.split()) <= keys
    assert not keys & {"city", "size", "area"}
