"""What the shop and the evaluation rely on in a recommender."""

import io

import numpy as np

from critiquing.contract.catalogs import FEATURES, catalog, on_every_catalog, require
from critiquing.products import Products
from critiquing.reviewers import METHODS, Recommender, fit, restore
from critiquing.reviews import Reviews
from critiquing.types import Floats

QUERIES = np.full((5, FEATURES), np.nan)  # nothing stated, one weight, three, and twice all
QUERIES[1, 0], QUERIES[2, [1, 2, 5]], QUERIES[3], QUERIES[4] = 5, [5, 1, 2.5], 1, 5


def check_recommender(method: str) -> None:
    """Raises an AssertionError that names the first promise which this method breaks."""
    METHODS[method]
    on_every_catalog(method, _check)
    first, second = (fit(method, *catalog(), seed=7).arrays() for _ in range(2))
    require(
        all(first[name].tobytes() == second[name].tobytes() for name in first),
        f"“{method}” must give the same fit for the same seed: draw only from `rng`",
    )


def _check(method: str, products: Products, reviews: Reviews) -> None:
    model, file = fit(method, products, reviews), io.BytesIO()
    for name, array in model.arrays().items():
        require(array.dtype != object, f"the field `{name}` must be an array of numbers or text")
    np.savez(file, allow_pickle=False, **model.arrays())
    file.seek(0)
    restored = restore(method, products, np.load(file, allow_pickle=False))
    _check_scores(model, restored)
    _check_weights(model, restored)
    importances = model.importances(reviews)
    require(importances.shape == (len(reviews), FEATURES), "`importances` must be (N, F)")
    require(_within_scale(importances), "`importances` must lie in 1 to 5")


def _check_scores(model: Recommender, restored: Recommender) -> None:
    products, scores = model.products, model.scores(QUERIES)
    require(scores.shape == (len(QUERIES), len(products)), "scores must be (Q, P)")
    require(model.scores(QUERIES[:0]).shape == (0, len(products)), "no query must give (0, P)")
    for each in (scores, np.array([restored.liking(query) for query in QUERIES])):
        require(np.isfinite(each).all(), "scores must be finite, also where a weight is NaN")
        require((each >= 0).all(), "scores must never be negative")
        require(
            (each == each[:, products.family]).all(),
            "scores must be equal within a family: return scores[:, self.products.family]",
        )
    require((restored.scores(QUERIES) == scores).all(), "a stored model must give the same scores")
    alone = [model.scores(query[None])[0] for query in QUERIES]
    require(np.allclose(alone, scores, 1e-4, 1e-12), "a query's scores must not depend on others")


def _check_weights(model: Recommender, restored: Recommender) -> None:
    kinds, total = model.kinds, bool(model.kinds)
    for query in QUERIES:
        stated, full, membership = ~np.isnan(query), model.complete(query), model.membership(query)
        require(_within_scale(full), "`complete` must give weights from 1 to 5")
        require((full[stated] == query[stated]).all(), "`complete` must keep stated weights")
        require((restored.complete(query) == full).all(), "a stored model must complete alike")
        require(len(membership) == len(kinds), "`membership` must have a value for each kind")
        require(np.isclose(membership.sum(), total), "`membership` must add up to 1")
    shares = [kind.share for kind in kinds]
    require(shares == sorted(shares, reverse=True), "the largest kind must come first")
    require(np.isclose(sum(shares), total), "the kinds' shares must add up to 1")
    require(len({kind.name for kind in restored.kinds}) == len(kinds), "kinds must differ in name")
    require(all(_within_scale(kind.weights) for kind in kinds), "kinds' weights must lie in 1 to 5")
    require(model.samples.shape[1] == FEATURES, "`samples` must be (S, F)")
    require(_within_scale(model.samples), "`samples` must lie in 1 to 5")


def _within_scale(weights: Floats) -> bool:
    return bool(((weights >= 1) & (weights <= 5)).all())
