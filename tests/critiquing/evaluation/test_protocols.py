from dataclasses import replace

import numpy as np
import pytest

from critiquing.evaluation import analyses, evaluate, fitters, prepare, quick_table
from critiquing.products import Opinions
from critiquing.reviewers import METHODS, fit
from critiquing.types import InputError
from tests.critiquing.reviewers.planted import planted


def first_buyer_sees(made, method, product, protocol):
    """The queries and scores of the first buyer, had they bought `product`."""
    row = prepare(made.products, made.reviews).buyers[0]
    moved = np.where(np.arange(len(made.reviews)) == row, product, made.reviews.product)
    reviews = replace(made.reviews, product=moved)
    products = replace(made.products, opinions=Opinions.of(reviews, len(made.products)))
    batches = prepare(products, reviews, protocol=protocol).scores(fitters([method])[method])
    seen = [np.append(q[places == 0], s[places == 0]) for _, places, q, s in batches]
    return np.concatenate(seen)


@pytest.mark.parametrize("method", METHODS)
def test_a_held_out_buyers_product_changes_neither_their_query_nor_their_scores(method):
    one, other = (first_buyer_sees(planted(400), method, j, "blind") for j in (3, 4))
    assert len(one) == 3 * (8 + 30)
    assert np.array_equal(one, other, equal_nan=True)


def test_the_same_check_finds_the_leak_in_the_papers_protocol():
    one, other = (first_buyer_sees(planted(400), "lcrm-plus", j, "paper")[:8] for j in (3, 4))
    assert not np.array_equal(one, other, equal_nan=True)


def test_training_holds_nothing_of_the_held_out_reviewers():
    made = planted(600, reviewers=400)
    experiment = prepare(made.products, made.reviews)
    for fold in range(5):
        products, reviews = experiment.training(fold)
        held_out = experiment.reviews[experiment.fold == fold]
        assert len(reviews) + len(held_out) == len(experiment.reviews)
        assert not set(reviews.reviewer) & set(held_out.reviewer)
        assert (products.opinions.mean == Opinions.of(reviews, 30).mean).all()


def test_a_buyer_wrote_one_five_star_review_that_mentions_a_feature():
    made = planted(600, reviewers=500, mentions=2)
    reviews = made.reviews
    expected = [
        i
        for i in range(600)
        if reviews.stars[i] == 5
        and reviews.mentions[i].any()
        and list(reviews.reviewer).count(reviews.reviewer[i]) == 1
    ]
    assert list(prepare(made.products, reviews, min_features=0).buyers) == expected


def test_every_method_gets_the_same_queries_made_of_mention_counts():
    made = planted(400, features=10)
    experiment = prepare(made.products, made.reviews, min_features=3)
    assert ((experiment.reviews.mentions > 0).sum(axis=1) >= 3).all()
    assert list(experiment.stated) == [4, 6, 8, 10]
    counts = experiment.reviews.mentions[experiment.buyers]
    full = np.round(1 + 4 * counts / counts.max(axis=1, keepdims=True))
    batches = (experiment.scores(fitter) for fitter in fitters(["lcrm", "popular"]).values())
    asked = 0
    for (size, places, queries, _), (_, _, others, _) in zip(*batches, strict=True):
        stated = ~np.isnan(queries)
        assert (stated.sum(axis=1) == size).all()
        assert (queries[stated] == full[places][stated]).all()
        assert np.array_equal(queries, others, equal_nan=True)
        asked += len(places)
    assert asked == 4 * len(experiment.buyers)


def test_a_family_counts_as_one_product():
    made = planted(400, 60)
    products = replace(made.products, family=np.arange(60) // 6 * 6)
    assert {row.hit10 for row in evaluate(products, made.reviews, methods=["random"])} == {1}


def test_rare_products_can_be_left_out():
    made = planted(400, 40)
    experiment = prepare(made.products, made.reviews, min_features=0, min_reviews=10)
    kept = np.flatnonzero(np.bincount(made.reviews.product) >= 10)
    assert list(experiment.candidates) == sorted(set(experiment.reviews.product)) == list(kept)


@pytest.mark.parametrize("protocol", ["blind", "paper"])
def test_planted_tastes_are_found_and_chance_is_chance(protocol):
    made = planted(2000, 45)
    rows = evaluate(made.products, made.reviews, protocol=protocol)
    assert [(row.size, row.method) for row in rows] == [(s, m) for s in (4, 6, 8) for m in METHODS]
    last = {row.method: row for row in rows}
    assert last["random"].hit10 == pytest.approx(10 / 45, abs=0.06)
    assert last["lcrm-plus"].hit10 > 1.7 * last["popular"].hit10
    assert last["lcrm-plus"].p_values["hit10"]["popular"] < 0.001


def test_a_seed_fixes_the_figures_and_own_methods_can_take_part():
    made = planted(400)
    own = {"mine": lambda products, reviews: fit("prm-knn", products, reviews, neighbours=50)}
    a, b, c = (evaluate(made.products, made.reviews, methods=own, seed=s) for s in (1, 1, 2))
    assert a == b != c


def test_sweeps_vary_one_thing_for_the_methods_that_have_it():
    made = planted(640)
    experiment = prepare(made.products, made.reviews, min_features=0)
    points = list(analyses.sweep(experiment, "reviews", ["popular"]))
    assert [value for value, _ in points] == [16, 32, 64, 128, 256, 512]
    assert len({row.buyers for _, row in points}) == 1
    points = list(analyses.sweep(experiment, "neighbours", ["popular", "prm-knn"]))
    assert {row.method for _, row in points} == {"prm-knn"}
    assert len({row.mrr for _, row in points}) == 6
    with pytest.raises(InputError, match="None of these methods has a number of classes"):
        list(analyses.sweep(experiment, "classes", ["popular", "prm-knn"]))


def test_too_few_buyers_are_explained():
    made = planted(400)
    with pytest.raises(InputError, match=r"these reviews hold 0\. .* at least 9 of the features"):
        evaluate(made.products, made.reviews, min_features=9)
    assert quick_table(made.products, made.reviews[np.arange(0)]) == []
    assert len(quick_table(made.products, made.reviews)) == 4
