import csv
import datetime
import io

import numpy as np
import pytest
from django.core.management import call_command

from critiquing.products import Opinions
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
    return quotation.sentence


def sides_of(snapshot, feature="zoom", key="a"):
    return {
        side: [each.quotation for each in evidence.counted(snapshot, key, feature, side)]
        for side in ("for", "against", "neutral")
    }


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


def test_every_counted_review_can_be_read_on_its_side():
    snapshot = snapshots.load(make_catalog(products=3, reviews_each=30).published_id)
    opinions = snapshot.products.opinions
    for side, counts in [("for", opinions.positive), ("against", opinions.negative)]:
        for (row, column), count in np.ndenumerate(counts):
            key = snapshot.domain.keys[column]
            found = evidence.counted(snapshot, f"c{row}", key, side, per_page=100)
            assert len(found) == found.paginator.count == count
            for each in found:
                assert each.sides[key] == each.quotation.side == side and each.quotation.marked
                assert each.quotation.sentence in "".join(part.text for part in each.parts)
    assert opinions.negative.any()


def test_the_clearest_review_comes_first():
    wordy = "We took it up a long hill on a wet day in May, and my wife says the zoom is excellent."
    found = sides_of(load([review("a", wordy), review("a", PRAISE[0])]))
    assert list(map(sentence, found["for"])) == [PRAISE[0], wordy]


def test_stars_settle_a_divided_review_for_shoppers_and_not_for_the_reviewer_model():
    text = "The zoom is good. The zoom is slow."
    snapshot = load([review("a", text, stars, identity=stars) for stars in (1, 5)])
    found = sides_of(snapshot)
    assert [(each.sentence, each.stars) for each in found["for"] + found["against"]] == [
        ("The zoom is good.", 5),
        ("The zoom is slow.", 1),
    ]
    first, second = snapshot.reviews.opinions
    assert (first == second).all()
    again = Opinions.of(snapshot.reviews[np.arange(2)], 1)
    assert (again.mean == snapshot.products.opinions.mean).all()


def test_stars_overrule_no_plain_words():
    found = sides_of(load([review("a", PRAISE[0], 1.0), review("a", BLAME[0], 5.0)]))
    assert [each.stars for each in found["for"] + found["against"]] == [1, 5]


def test_a_rival_named_by_brand_or_model_is_set_aside():
    products = [product("a", "Arvo QX10", brand="Arvo"), product("b", "Belmar T2", brand="Belmar")]
    texts = ["The belmar has a terrible zoom.", "The QX7 has an awful zoom."]
    reviews = [
        review(key, text, identity=1 + n + 2 * (key == "b"))
        for key in "ab"
        for n, text in enumerate(texts)
    ]
    snapshot = snapshots.load(publish(products, reviews).pk)
    assert sides_of(snapshot)["against"] == []
    assert list(map(sentence, sides_of(snapshot, key="b")["against"])) == texts[:1]


MARKED = [
    review("a", PRAISE[0], aspect_stars={"zoom": 2.0, "gone": 1.0}),
    review("a", BLAME[0], aspect_stars={"zoom": 1.0}),
    review("a", PRAISE[1], aspect_stars={"zoom": 3.0}),
    review("a", "No more to say.", aspect_stars={"zoom": 4.5}),
]


def marks_of(snapshot):
    return {
        side: [(each.mark, each.is_written) for each in found]
        for side, found in sides_of(snapshot).items()
    }


def test_a_mark_is_the_reviews_opinion_but_no_input_of_the_reviewer_model():
    snapshot = load(MARKED)
    assert marks_of(snapshot) == {
        "for": [("gave zoom 4.5 of 5", False)],
        "against": [("gave zoom 1 of 5", True), ("gave zoom 2 of 5", False)],
        "neutral": [("gave zoom 3 of 5", False)],
    }
    assert snapshot.products.opinions.negative.sum() == 2
    unmarked = publish([product("a")], [each._replace(aspect_stars={}) for each in MARKED], "bare")
    for name in ("opinions", "mentions"):
        assert (
            vars(snapshots.load(unmarked.pk).reviews)[name] == vars(snapshot.reviews)[name]
        ).all()


def test_marks_arrive_late_and_survive_updates_and_mining_again():
    bare = [each._replace(aspect_stars={}) for each in MARKED]
    before = load(bare)
    expected = marks_of(load(MARKED))
    assert marks_of(before) != expected
    assert marks_of(load([])) == marks_of(load(bare)) == expected
    assert marks_of(load([each._replace(stars=4.0) for each in bare])) == expected
    call_command("mine_catalog", "cams", stdout=io.StringIO())
    assert marks_of(snapshots.published("cams")) == expected
    replaced = publish([product("a")], bare, mode="replace")
    assert marks_of(snapshots.load(replaced.pk)) == marks_of(before)


def test_the_published_preset_hears_neither_stars_nor_marks():
    snapshot = snapshots.load(
        publish([product("a")], MARKED, preset="published", engine="default").pk
    )
    assert (snapshot.reviews.settled == snapshot.reviews.opinions).all()


def test_the_export_has_a_row_for_each_side_taken_and_stays_text():
    load([*MARKED[:1], review("a", "=1+1 The screen is awful. I put the battery in.", None)])
    call_command("export_evidence", "cams", stdout=(out := io.StringIO()))
    assert [row[:5] for row in csv.reader(io.StringIO(out.getvalue()))] == [
        ["product", "review", "feature", "side", "sentence"],
        ["a", "", "zoom", "against", "gave zoom 2 of 5"],
        ["a", "", "screen", "against", "'=1+1 The screen is awful."],
        ["a", "", "battery", "neutral", "I put the battery in."],
    ]


def test_queries_do_not_grow_with_reviews_or_features(django_assert_num_queries):
    snapshot = snapshots.load(make_catalog(products=2, reviews_each=200).published_id)
    with django_assert_num_queries(3):
        assert evidence.quotations(snapshot, "c0", snapshot.domain.keys)["zoom"]
    with django_assert_num_queries(3):
        assert len(evidence.reviews(snapshot, "c0", feature="zoom", page=3)) == 10
    with django_assert_num_queries(3):
        assert len(evidence.counted(snapshot, "c0", "zoom", "for")) == 10
    with django_assert_num_queries(3):
        drawn = evidence.spot_check(snapshot, "zoom", np.random.default_rng(0))
    assert drawn and all("zoom" in sentence(quotation) for _, _, quotation in drawn)


def test_an_unknown_product_or_feature_is_bad_input():
    snapshot = load([])
    for key, feature in [("nope", "zoom"), ("a", "nope")]:
        with pytest.raises(InputError, match="nope"):
            evidence.quotations(snapshot, key, [feature])
