"""What every method must do."""

import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from critiquing.reviewers import METHODS, fit, restore
from critiquing.types import InputError
from tests.critiquing.reviewers.planted import planted, query

QUERIES = np.array([query(), query(f0=5), query(f1=5, f2=1, f5=2.5), np.ones(8), np.full(8, 5.0)])


def catalog(reviews=400, products=30, change=None, **options):
    made = planted(reviews, products, **options)
    return made.products, replace(made.reviews, **change(made.reviews) if change else {})


def without_feature(reviews):
    spoken = np.arange(8) != 1
    return {"mentions": reviews.mentions * spoken, "opinions": reviews.opinions * spoken}


def families():
    products, reviews = catalog()
    family = np.arange(30) // 3 * 3
    return replace(products, family=family), replace(reviews, product=family[reviews.product])


def no_values():
    products, reviews = catalog()
    return replace(products, values=np.full((30, 8), np.nan)), reviews


CATALOGS = {
    "usual": catalog,
    "no reviews": lambda: catalog(0),
    "one review": lambda: catalog(1),
    "too small to cluster": lambda: catalog(4, 2),
    "one product": lambda: catalog(300, 1),
    "no stars": lambda: catalog(change=lambda r: {"stars": r.stars * np.nan}),
    "some stars": lambda: catalog(
        change=lambda r: {"stars": np.where(r.product % 2, r.stars, np.nan)}
    ),
    "no mentions": lambda: catalog(mentions=0),
    "an unmentioned feature": lambda: catalog(change=without_feature),
    "repeat reviewers": lambda: catalog(reviewers=90),
    "one reviewer": lambda: catalog(reviewers=1),
    "identical reviews": lambda: catalog(change=lambda r: vars(r[np.zeros(400, int)])),
    "families": families,
    "no values": no_values,
}


def within_scale(weights):
    return ((weights >= 1) & (weights <= 5)).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", CATALOGS)
@pytest.mark.parametrize("method", METHODS)
def test_answers_are_well_formed_and_survive_storage(method, case):
    products, reviews = CATALOGS[case]()
    model = fit(method, products, reviews)
    file = io.BytesIO()
    np.savez(file, **model.arrays())
    file.seek(0)
    restored = restore(method, products, np.load(file, allow_pickle=False))

    scores = model.scores(QUERIES)
    assert scores.shape == (len(QUERIES), len(products))
    assert np.isfinite(scores).all()
    assert (scores >= 0).all()
    assert (scores == scores[:, products.family]).all()
    assert (restored.scores(QUERIES) == scores).all()
    assert model.scores(QUERIES[:0]).shape == (0, len(products))
    for asked, row in zip(QUERIES, scores, strict=True):
        assert model.scores(asked[None])[0] == pytest.approx(row, rel=1e-4)
        liking = restored.liking(asked)
        assert (liking >= 0).all()
        assert (liking == liking[products.family]).all()
        stated, full = ~np.isnan(asked), model.complete(asked)
        assert within_scale(full)
        assert (full[stated] == asked[stated]).all()
        assert (restored.complete(asked) == full).all()
        assert len(model.membership(asked)) == len(model.kinds)
        assert model.membership(asked).sum() == pytest.approx(1 if model.kinds else 0)

    shares = [kind.share for kind in model.kinds]
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) == pytest.approx(1 if shares else 0)
    assert len({kind.name for kind in restored.kinds}) == len(shares)
    assert all(within_scale(kind.weights) for kind in model.kinds)
    assert model.samples.shape[1] == 8
    assert within_scale(model.samples)
    assert model.importances(reviews).shape == (len(reviews), 8)
    assert within_scale(model.importances(reviews))


@pytest.mark.parametrize("method", METHODS)
def test_a_seed_fixes_the_result(method):
    first, second = (fit(method, *catalog(), seed=7).arrays() for _ in range(2))
    assert all(np.array_equal(first[name], second[name]) for name in first)


@pytest.mark.parametrize("method", ["popular", "review-rank"])
def test_leaving_a_review_out_equals_fitting_without_it(method):
    products, reviews = families()
    rows = np.arange(len(QUERIES))
    scores = fit(method, products, reviews).scores_without(QUERIES, reviews, rows)
    for row in rows:
        refitted = fit(method, products, reviews[np.arange(len(reviews)) != row])
        expected = refitted.scores(QUERIES[[row]])[0]
        assert scores[row] == pytest.approx(expected, abs=0.03 if method == "popular" else 1e-9)


def test_mistakes_are_named():
    with pytest.raises(InputError, match="'svd' is not one of the methods: lcrm-plus, "):
        fit("svd", *catalog())
    with pytest.raises(InputError, match="neighbours: Input should be greater"):
        fit("lcrm", *catalog(), neighbours=0)
    with pytest.raises(InputError, match="classes: Extra inputs"):
        fit("popular", *catalog(), classes=3)


def test_a_later_format_is_refused():
    products, reviews = catalog()
    arrays = fit("popular", products, reviews).arrays()
    with pytest.raises(InputError, match="later release"):
        restore("popular", products, arrays | {"format": arrays["format"] + 1})


def test_importing_is_light():
    code = "import sys, critiquing.reviewers; print({'scipy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
