"""What every method must do."""

import subprocess
import sys

import numpy as np
import pytest

from critiquing.contract import check_recommender
from critiquing.contract.catalogs import catalog, families
from critiquing.contract.recommenders import QUERIES
from critiquing.reviewers import METHODS, fit, restore
from critiquing.types import InputError


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
def test_our_own_methods_keep_the_contract(method):
    check_recommender(method)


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
