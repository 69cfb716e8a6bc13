from dataclasses import replace

import numpy as np
import pytest

from critiquing.domain import load_domain
from critiquing.reviewers import choice, fit
from critiquing.reviewers.importance import mention_weights, name_kinds
from tests.critiquing.reviewers.planted import planted, query


@pytest.fixture(scope="module")
def made():
    return planted(3000)


@pytest.fixture(scope="module")
def model(made):
    return fit("lcrm-plus", made.products, made.reviews)


@pytest.mark.parametrize("classes", [1, 2, 3, 5])
def test_the_number_of_classes_is_found(classes):
    made = planted(2000, classes=classes, mentions=10)
    assert len(fit("lcrm-plus", made.products, made.reviews).shares) == classes


def test_a_sparse_catalog_keeps_its_classes():
    made = planted(2000, 6000)
    model = fit("lcrm-plus", made.products, made.reviews)
    assert {kind.name for kind in model.kinds} == {"Feature 0", "Feature 1", "Feature 2"}


@pytest.mark.parametrize("f", range(3))
def test_one_stated_weight_finds_the_kind_and_its_products(model, f):
    asked = query(**{f"f{f}": 5})
    assert model.kinds[model.membership(asked).argmax()].name == f"Feature {f}"
    assert {int(name[1:]) % 3 for name in model.top({f"f{f}": 5})} == {f}
    assert {int(name[1:]) % 3 for name in model.top({f"f{f}": 1})} <= {0, 1, 2} - {f}


def test_raising_a_weight_moves_liking_one_way_whatever_the_length_of_reviews(made):
    talkative = np.where(made.reviews.product < 15, 3, 1)[:, None]
    mentions = np.minimum(made.reviews.mentions, talkative)
    model = fit("lcrm-plus", made.products, replace(made.reviews, mentions=mentions))
    liking = np.array([model.liking(query(f0=w, f4=5)) for w in (1, 2, 3, 4, 5)])
    order = np.argsort(model.tilt[0])
    gains = np.diff(np.log(liking[:, order]), axis=0)
    assert (np.diff(gains, axis=1) > -1e-5).all()


def test_unstated_weights_follow_the_kind(model):
    assert model.complete(query(f0=1, f1=1))[2] > model.complete(query(f0=5))[2] + 1


def test_importance_draws_on_attention_and_on_stars(made, model):
    own = model.importances(made.reviews)
    assert (own.argmax(axis=1) == made.member).mean() > 0.9
    review = made.reviews[np.array([0, 0])]
    review.mentions[:] = [2, 0, 0, 0, 0, 0, 2, 0]
    review.opinions[:] = [3, 0, 0, 0, 0, 0, 1, 0]
    review.reviewer[:], review.stars[:] = [0, 1], [1, 4]
    punished, forgiven = model.importances(review)[:, 6]
    assert punished > forgiven


def test_products_without_reviews_are_recommended_on_their_specifications(made):
    reviews = made.reviews[made.reviews.product < 24]
    scores = fit("lcrm-plus", made.products, reviews).scores(np.array([query(f1=5, f0=1)]))[0]
    assert set(24 + np.argsort(-scores[24:])[:2]) == {25, 28}
    unreviewed = fit("lcrm-plus", made.products, reviews[np.arange(0)])
    assert {int(name[1:]) % 3 for name in unreviewed.top({"f2": 5})} == {2}


def test_products_that_disappoint_score_lower(made, model):
    stars = np.where(made.reviews.product == 0, 2, made.reviews.stars)
    soured = fit("lcrm-plus", made.products, replace(made.reviews, stars=stars))
    asked = np.array([query(f0=5)])
    assert soured.scores(asked)[0, 0] < model.scores(asked)[0, 0] / 3


def tilted(model, d, f, j):
    odds = model.levels[d, f] * np.exp(model.tilt[f, j] * choice.STRESS)
    return odds / odds.sum()


def test_scores_equal_bayes_rule(model):
    stated = {0: 5, 3: 2, 4: 1}
    joint = [
        sum(
            model.buyers[d, j]
            * np.prod([tilted(model, d, f, j)[w - 1] for f, w in stated.items()])
            ** choice.SHARPNESS
            for d in range(choice.DEPTHS)
        )
        for j in range(30)
    ]
    scores = model.scores(np.array([query(f0=5, f3=2, f4=1)]))[0]
    assert scores == pytest.approx(np.array(joint) / sum(joint), rel=1e-4)


def test_with_many_reviews_a_products_model_gives_its_reviewers_mean_stress():
    made = planted(12_000, 6)
    reviews = replace(made.reviews, stars=np.full(12_000, 5.0))
    reviews = reviews[reviews.mentions.any(axis=1)]
    model = fit("lcrm-plus", made.products, reviews, classes=3)
    stress = choice.STRESS[mention_weights(reviews.mentions).astype(int) - 1]
    for j in range(6):
        depths = model.buyers[:, j] / model.buyers[:, j].sum()
        means = [depths @ [tilted(model, d, f, j) for d in range(3)] for f in range(3)]
        seen = stress[reviews.product == j, :3].mean(axis=0)
        assert means @ choice.STRESS == pytest.approx(seen, abs=0.01)


def test_a_review_left_out_does_not_count_for_its_product(made):
    reviews = made.reviews[made.reviews.product < 29]
    reviews.product[0] = 29
    model, asked = fit("lcrm-plus", made.products, reviews), np.array([query()])
    without = model.scores_without(asked, reviews, np.array([0]))
    refitted = fit("lcrm-plus", made.products, reviews[np.arange(1, len(reviews))])
    assert without == pytest.approx(refitted.scores(asked))


def test_names_say_what_sets_a_kind_apart_and_never_repeat():
    domain = load_domain("cameras")
    weights = np.full((4, len(domain.keys)), 2.0)
    weights[:, domain.column("image_quality")] = 5
    weights[:2, domain.column("zoom")] = 5, 4.5
    weights[1, domain.column("video")] = 3
    weights[2, domain.column("weight")] = 4
    names = name_kinds(domain, weights, np.full(4, 0.25))
    assert names == ["Long zoom", "Long zoom, video", "Pocket size", "All-round use"]
    assert len(set(name_kinds(domain, np.ones((20, len(domain.keys))), np.full(20, 0.05)))) == 20
