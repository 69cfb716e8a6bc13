from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.stats import norm

from critiquing.reviewers import mixture
from critiquing.reviewers.mixture import Observed, converge, iterate, start
from tests.critiquing.reviewers.planted import planted


def begun(made, classes=3, seed=0):
    """Some stars are missing, as in real files."""
    stars = np.where(np.arange(len(made.reviews)) % 7, made.reviews.stars, np.nan)
    reviews = replace(made.reviews, stars=stars)
    data = Observed.of(reviews, len(made.products))
    return reviews, data, start(data, classes, np.random.default_rng(seed))


def leaning(reviews, i):
    return np.array([1] + [score - 3 if score else 0 for score in reviews.opinions[i]])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("classes", [1, 3, 7])
@pytest.mark.parametrize("shape", [{}, {"reviewers": 80}, {"reviews": 5}, {"mentions": 0.5}])
def test_the_objective_never_falls(shape, classes, seed):
    _, data, first = begun(planted(**{"reviews": 300} | shape, seed=seed), classes, seed)
    objective = np.array([value for _, value in islice(iterate(first, data), 40)])
    assert (np.diff(objective) >= -1e-8).all()
    assert objective[-1] > objective[0]


def test_planted_classes_are_recovered():
    made = planted(4000, mentions=10)
    _, data, first = begun(made)
    classes, _ = converge(first, data, 100)
    found = classes.assign(data)[0].argmax(axis=0)
    agreement = np.histogram2d(made.member, found, bins=3)[0]
    _, match = linear_sum_assignment(-agreement)
    assert (match[made.member] == found).mean() > 0.97
    assert classes.shares == pytest.approx(1 / 3, abs=0.03)
    assert list(classes.attention[match].argmax(axis=1)) == [0, 1, 2]
    assert classes.weights[match, 1:] == pytest.approx(made.weights, abs=0.06)


@pytest.mark.parametrize("reviewers", [None, 20])
def test_the_e_step_equals_the_equations(reviewers):
    reviews, data, first = begun(planted(60, reviewers=reviewers))
    classes, _ = converge(first, data, 3)
    membership, likelihood = classes.assign(data)
    total = 0
    for reviewer in set(reviews.reviewer):
        rows = np.flatnonzero(reviews.reviewer == reviewer)
        joint = classes.shares.copy()
        for k in range(3):
            for i in rows:
                x = leaning(reviews, i)
                joint[k] *= classes.choice[k, reviews.product[i]]
                joint[k] *= np.prod(classes.attention[k] ** reviews.mentions[i])
                if not np.isnan(reviews.stars[i]):
                    deviation = np.sqrt(x @ np.diag(classes.variances[k]) @ x)
                    joint[k] *= norm.pdf(reviews.stars[i], x @ classes.weights[k], deviation)
        total += np.log(joint.sum())
        for i in rows:
            assert membership[:, i] == pytest.approx(joint / joint.sum())
    assert likelihood.sum() == pytest.approx(total)


def test_the_weights_equal_one_large_ridge_regression():
    reviews, data, first = begun(planted(80))
    classes, _ = converge(first, data, 3)
    membership, _ = classes.assign(data)
    gram = mixture.WEIGHT_PRIOR * np.eye(1 + 3 * 8)
    moment = gram @ np.array([mixture.USUAL_STARS] + [mixture.USUAL_WEIGHT] * 24)
    for i in np.flatnonzero(~np.isnan(reviews.stars)):
        x = leaning(reviews, i)
        for k in range(3):
            row = np.concatenate([[1], np.kron(np.eye(3)[k], x[1:])])
            precision = membership[k, i] / (x**2 @ classes.variances[k])
            gram += precision * np.outer(row, row)
            moment += precision * row * reviews.stars[i]
    expected = np.linalg.solve(gram, moment)
    weights = classes.improved(data, membership).weights
    assert weights[:, 0] == pytest.approx(expected[0])
    assert weights[:, 1:].ravel() == pytest.approx(expected[1:])


def test_the_fit_ends_where_no_nudge_raises_the_objective():
    _, data, first = begun(planted(200, reviewers=150))
    classes, best = next(islice(iterate(first, data), 600, None))
    rng = np.random.default_rng(0)
    for name, array in vars(classes).items():
        nudge = rng.normal(0, 1e-3, array.shape)
        if name in ("weights", "variances"):
            nudge[:, 0] = nudge[0, 0]
        for sign in (1, -1):
            moved = array * (1 + sign * nudge)
            if name not in ("weights", "variances"):
                moved /= moved.sum(axis=-1, keepdims=True)
            assert next(iterate(replace(classes, **{name: moved}), data))[1] < best, name


def test_a_reviewers_weights_are_the_posterior_mean():
    reviews, data, first = begun(planted(30))
    classes, _ = converge(first, data, 3)
    membership, _ = classes.assign(data)
    weights = classes.reviewer_weights(data, membership)
    for i in range(30):
        x, expected = leaning(reviews, i)[1:], 0
        for k in range(3):
            (intercept, *mean), (noise, *variances) = classes.weights[k], classes.variances[k]
            precision = np.diag(1 / np.array(variances))
            if not np.isnan(reviews.stars[i]):
                pull = x * (reviews.stars[i] - intercept) / noise + precision @ mean
                mean = np.linalg.solve(np.outer(x, x) / noise + precision, pull)
            expected += membership[k, i] * np.array(mean)
        assert weights[:, i] == pytest.approx(expected)
