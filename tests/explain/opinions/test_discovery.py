import csv

import pytest

from critiquing.domain import parse_domain
from critiquing.types import InputError
from explain.opinions import discover, draft_domain, load_engine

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
    assert {each.key: each.words for each in found.features} == {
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


def test_real_reviews(real_data):
    with (real_data / "laptops" / "reviews.csv").open(encoding="utf-8") as file:
        found = discover(row["review"] for row in csv.DictReader(file))
    assert found.noun == "laptop"
    assert {"battery", "screen", "sound", "price", "keyboard"} <= {f.key for f in found.features}
