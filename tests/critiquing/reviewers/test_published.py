"""The fast code against the paper's equations, written out one reviewer at a time."""

import numpy as np
import pytest
from numpy.linalg import inv
from scipy.linalg import sqrtm
from scipy.stats import multivariate_normal, norm

from critiquing.ranking.utility import worth
from critiquing.reviewers import fit
from critiquing.reviewers.published import PHI, Options, Prm, cluster_covariance, fit_clusters
from tests.critiquing.reviewers.planted import planted, query

NEIGHBOURLY = ["lcrm", "lcrm-knn", "lcrm-kmeans", "prm-knn", "prm-kmeans"]
QUERIES = np.array([query(f0=5, f1=1, f3=2), query(f1=4, f2=5, f4=1, f7=1), np.arange(8) % 5 + 1])


def eq17(members, centre):
    scatter = sum((np.outer(w - centre, w - centre) for w in members), np.zeros((8, 8)))
    b = (len(members) - PHI) / (2 * PHI)
    return sqrtm(scatter / PHI + b**2 * np.eye(8)).real - b * np.eye(8)


def literal_lcrm(reviews, author, count, options, rng):
    own = [np.flatnonzero(author == i) for i in range(author.max() + 1)]
    x, stars, product, s2 = reviews.opinions, reviews.stars, reviews.product, options.noise
    frequency = (reviews.mentions > 0).sum(axis=0)
    mu = options.prior_scale * frequency / frequency.sum()
    talk = options.prior_scale * reviews.mentions / reviews.mentions.sum(axis=1, keepdims=True)
    w = np.array([talk[rows].mean(axis=0) for rows in own])
    centres = w[rng.choice(len(w), count, replace=False)]
    z = np.array([np.linalg.norm(centres - wi, axis=1).argmin() for wi in w])
    likelihoods = []
    for _ in range(options.iterations):
        sigma = []
        for k in range(count):
            values, axes = np.linalg.eigh(eq17(w[z == k], centres[k]))
            sigma.append(axes @ np.diag(np.maximum(values, options.floor)) @ axes.T)
            centres[k] = inv((z == k).sum() * inv(sigma[k]) + PHI * np.eye(8)) @ (
                inv(sigma[k]) @ w[z == k].sum(axis=0) + PHI * mu
            )  # Eq. 16
        for i, rows in enumerate(own):
            precision = inv(sigma[z[i]])
            modes = [
                inv(np.outer(x[r], x[r]).astype(float) / s2 + precision)
                @ (x[r] * stars[r] / s2 + precision @ centres[z[i]])
                for r in rows
            ]
            w[i] = np.mean(modes, axis=0)  # Eq. 18
        if isinstance(options, Prm):  # the sigma that makes Eq. 7 greatest
            s2 = max(np.mean([(stars[r] - w[i] @ x[r]) ** 2 for r, i in enumerate(author)]), 1e-6)
        pi = {
            j: (np.bincount(z[author[product == j]], minlength=count) + options.smoothing)
            / ((product == j).sum() + count * options.smoothing)
            for j in set(product)
        }  # Eq. 20
        of_w = np.transpose(
            [multivariate_normal.pdf(w, centres[k], sigma[k]) for k in range(count)]
        )
        of_stars = norm.pdf(stars, (w[author] * x).sum(axis=1), np.sqrt(s2))
        joint = np.array([pi[product[r]] * of_stars[r] * of_w[i] for r, i in enumerate(author)])
        likelihoods.append(np.log(joint.sum(axis=1)).sum())  # Eqs. 11, 12 and 15
        if len(likelihoods) > 1 and abs(likelihoods[-1] - likelihoods[-2]) < 1e-3 * len(x):
            break
        for i, rows in enumerate(own):
            z[i] = np.prod([joint[r] / joint[r].sum() for r in rows], axis=0).argmax()  # 14 and 19
    return w, z, centres, len(likelihoods)


def test_the_covariance_is_a_matrix_root():
    members = np.random.default_rng(0).normal(size=(70, 8))
    assert cluster_covariance(members - 1, 1e-9) == pytest.approx(eq17(members, 1))


def fit_both_ways(count, reviewers, options):
    """Requires that they agree. Gives the weights, and the number of iterations."""
    reviews = planted(260, 6, reviewers=reviewers, mentions=12).reviews
    author = np.unique(reviews.reviewer, return_inverse=True)[1]
    found = fit_clusters(reviews, author, count, options, np.random.default_rng(1))
    weights, cluster, centres, iterations = literal_lcrm(
        reviews, author, count, options, np.random.default_rng(1)
    )
    assert len(set(cluster)) >= min(count, 2)
    assert list(found.cluster) == list(cluster)
    assert found.weights == pytest.approx(weights, abs=1e-7)
    assert found.centres == pytest.approx(centres, abs=1e-7)
    return weights, iterations


@pytest.mark.parametrize(("count", "reviewers"), [(1, None), (3, None), (3, 160)])
def test_the_fit_equals_the_equations(count, reviewers):
    fit_both_ways(count, reviewers, Options(iterations=3, noise=0.5))


@pytest.mark.parametrize(("count", "noise"), [(3, 100), (1, 0.5)])
def test_the_fit_stops_when_eq_15_converges(count, noise):
    _, iterations = fit_both_ways(count, None, Options(noise=noise))
    assert 2 < iterations < Options().iterations


@pytest.mark.parametrize("reviewers", [None, 160])
def test_prm_fits_the_noise_and_lcrm_does_not(reviewers):
    same = {"iterations": 3, "floor": 0.01}
    prm, _ = fit_both_ways(1, reviewers, Prm(**same))
    lcrm, _ = fit_both_ways(1, reviewers, Options(**same))
    assert np.abs(prm - lcrm).max() > 0.01


def eq8(asked, weights):
    stated = ~np.isnan(asked)
    ours, theirs = asked[stated], np.maximum(weights[stated], 0).astype(float)
    return 1 / (1 + np.linalg.norm(ours / ours.sum() - theirs / (theirs.sum() or 1)))


def literal_scores(model, reviews, asked, mean_rating, absent=None):
    cluster = np.repeat(np.arange(len(model.sizes)), model.sizes)
    nearest = np.argmax([eq8(asked, centre) for centre in model.centres])
    similarity = {
        i: eq8(asked, model.weights[i]) for i in np.flatnonzero(cluster == nearest) if i != absent
    }
    near = sorted(similarity, key=similarity.get, reverse=True)[:15]
    scores = np.zeros(len(model.products))
    for j in range(len(scores)):
        rows = [r for r in np.flatnonzero(reviews.product == j) if model.author[r] in near]
        raters = [model.author[r] for r in rows] if mean_rating else near
        if rows:
            scores[j] = sum(similarity[model.author[r]] * reviews.stars[r] for r in rows)
            scores[j] /= sum(similarity[i] for i in raters)
    return scores


@pytest.mark.parametrize("reviewers", [None, 150])
@pytest.mark.parametrize("method", NEIGHBOURLY)
def test_scores_equal_eqs_9_and_22(method, reviewers):
    made = planted(400, reviewers=reviewers)
    model = fit(method, made.products, made.reviews)
    for asked, scores in zip(QUERIES, model.scores(QUERIES), strict=True):
        expected = literal_scores(model, made.reviews, asked, method == "lcrm")
        assert scores == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("method", NEIGHBOURLY)
def test_a_reviewer_left_out_is_not_their_own_neighbour(method):
    made, rows = planted(400), np.arange(8)
    model = fit(method, made.products, made.reviews)
    queries = np.maximum(model.fitted_queries(made.reviews, rows), 0)
    scores = model.scores_without(queries, made.reviews, rows)
    assert not np.allclose(scores, model.scores(queries))
    for row in rows:
        absent = model.author[row]
        expected = literal_scores(model, made.reviews, queries[row], method == "lcrm", absent)
        assert scores[row] == pytest.approx(expected, abs=1e-6)


def test_equal_mean_ratings_go_to_the_product_with_more_neighbours():
    made = planted(400)
    reviews = made.reviews[made.reviews.stars == 5][np.arange(12)]
    reviews.product[:] = [7] * 6 + [2] * 2 + [9] * 4
    model = fit("lcrm", made.products, reviews, classes=1)
    assert model.top({"f0": 3, "f1": 3}, 3) == ["p7", "p9", "p2"]


def test_the_baselines_equal_eqs_23_to_25():
    made = planted(400)
    utilities = worth(made.products, with_reviews=False)
    means = [made.reviews.opinions[made.reviews.product == j].mean(axis=0) for j in range(30)]
    for method, table in {"non-review": utilities, "review-rank": np.array(means)}.items():
        scores = fit(method, made.products, made.reviews).scores(QUERIES)
        assert scores == pytest.approx(np.nansum(QUERIES[:, None] * table, axis=2))
