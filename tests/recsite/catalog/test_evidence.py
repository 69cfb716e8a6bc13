import datetime

import numpy as np
import pytest

from critiquing.types import InputError
from recsite.catalog import evidence
from recsite.catalog.storage import snapshots
from tests.recsite.catalog.catalogs import make_catalog, product, publish, review, texts_of

pytestmark = pytest.mark.django_db

PRAISE = [
    "The zoom is excellent for birds.",
    "I love the zoom at concerts.",
    "Its optical zoom works wonderfully well.",
    "Such a great zoom in daylight!",
    "Amazing zoom range on our holiday.",
    "This zoom has been really fantastic.",
]
BLAME = ["The zoom is terrible indoors.", "I hate the noisy zoom motor."]


def load(reviews, products="a"):
    return snapshots.load(publish(map(product, products), reviews).pk)


def sentence(quotation):
    return quotation.before + quotation.marked + quotation.after


def test_quotations_are_the_products_own_sentences_on_both_sides_in_proportion():
    reviews = [review("a", f"It came on Monday. {text}", 5.0) for text in PRAISE]
    reviews += [review("a", text, 1.0) for text in BLAME]
    snapshot = load([*reviews, review("b", "The zoom is superb.")], "ab")
    found = evidence.quotations(snapshot, "a", ["zoom", "battery"])
    assert found["battery"] == []
    sides = [(each.positive, each.stars) for each in found["zoom"]]
    assert sides == [(True, 5.0)] * 3 + [(False, 1.0)]
    assert all(sentence(each) in (PRAISE if each.positive else BLAME) for each in found["zoom"])
    assert all(each.marked for each in found["zoom"])


def test_a_sentence_that_several_reviews_repeat_is_quoted_once():
    reviews = [review("a", f"{PRAISE[0]} Order {number}.") for number in range(8)]
    found = evidence.quotations(load([*reviews, review("a", PRAISE[1])]), "a", ["zoom"])
    assert sorted(map(sentence, found["zoom"])) == sorted(PRAISE[:2])


def test_reviews_are_paged_newest_first():
    days = {f"Day {day}": datetime.date(2020, 1, day) for day in (2, 5, 1, 4, 3)}
    snapshot = load(
        review("a", text, date=date) for text, date in (days | {"Undated": None}).items()
    )
    pages = [texts_of(snapshot, "a", page=page, per_page=4) for page in (1, 2, 99, "x")]
    first, last = ["Day 5", "Day 4", "Day 3", "Day 2"], ["Day 1", "Undated"]
    assert pages == [first, last, last, first]


def test_reviews_of_a_feature_are_whole_with_its_words_marked():
    text = "Tom &amp; I agree 😀. The zoom is excellent. The battery is terrible."
    snapshot = load([review("a", text), review("a", "The screen is awful.")])
    assert texts_of(snapshot, "a", feature="battery") == [text.replace("&amp;", "&")]
    (found,) = evidence.reviews(snapshot, "a", feature="battery")
    (marked,) = [part.text for part in found.parts if part.marked]
    assert "terrible" in marked and "zoom" not in marked
    assert not any(part.marked for each in evidence.reviews(snapshot, "a") for part in each.parts)


def test_queries_do_not_grow_with_reviews_or_features(django_assert_num_queries):
    snapshot = snapshots.load(make_catalog(products=2, reviews_each=200).published_id)
    with django_assert_num_queries(3):
        assert evidence.quotations(snapshot, "c0", snapshot.domain.keys)["zoom"]
    with django_assert_num_queries(3):
        assert len(evidence.reviews(snapshot, "c0", feature="zoom", page=3)) == 10
    with django_assert_num_queries(3):
        drawn = evidence.spot_check(snapshot, "zoom", np.random.default_rng(0))
    assert drawn and all("zoom" in sentence(quotation) for _, _, quotation in drawn)


def test_an_unknown_product_or_feature_is_bad_input():
    snapshot = load([])
    for key, feature in [("nope", "zoom"), ("a", "nope")]:
        with pytest.raises(InputError, match="nope"):
            evidence.quotations(snapshot, key, [feature])


@pytest.mark.parametrize(
    ("text", "expected"),
    [("arvo", "ba"), ("sx50 ARVO", "ab"), ("SX 500", "b"), ("elan", "c"), ("%", ""), ("nikon", "")],
)
def test_search_finds_every_word_whatever_the_case_accents_and_punctuation(text, expected):
    names = {"a": "Arvo SX-50", "b": "Arvo SX500", "c": "Élan 7"}
    snapshot = publish([product(*each) for each in names.items()], [review("b", "Fine")])
    found = "".join(card.id for card in evidence.search(snapshots.load(snapshot.pk), text))
    assert found == expected
