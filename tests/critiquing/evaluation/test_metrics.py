from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from critiquing.evaluation.metrics import Results, outcomes


def at(rank):
    return [rank <= 10, rank <= 20, 1 / rank if rank <= 20 else 0, rank <= 25]


def test_ranks_follow_eqs_26_and_27():
    scores = np.tile(-np.arange(30.0), (30, 1))
    expected = np.array([at(rank) for rank in range(1, 31)])
    assert outcomes(scores, np.arange(30)) == pytest.approx(expected)


@pytest.mark.parametrize("ahead", [0, 8, 18, 23, 25])
def test_a_tie_counts_as_the_mean_over_its_orders(ahead):
    scores = np.array([[2.0] * ahead + [1] * 4 + [0] * 3])
    expected = np.mean([at(ahead + 1 + order[0]) for order in permutations(range(4))], axis=0)
    assert outcomes(scores, np.array([ahead]))[0] == pytest.approx(expected)


def test_what_is_not_offered_is_no_hit_even_with_places_to_spare():
    assert not outcomes(np.array([[0, -np.inf]]), np.array([1])).any()


def test_a_score_that_is_no_number_is_not_a_hit():
    with pytest.raises(ValueError, match="not a number"):
        outcomes(np.array([[np.nan, 1]]), np.array([1]))


def test_intervals_and_tests_equal_scipys():
    rng = np.random.default_rng(0)
    targets = rng.integers(6, size=80)
    a, b, c = rng.random((3, 80, 4))
    results = Results(targets, {"a": {4: a, 6: c}, "b": {4: b, 6: b}})
    row = results.rows()[0]
    assert (row.method, row.size, row.buyers) == ("a", 4, 80)
    low, high = stats.ttest_1samp(a[:, 2], 0).confidence_interval()
    assert (row.mrr - row.mrr_error, row.mrr + row.mrr_error) == pytest.approx((low, high))
    assert row.p_values["hit20"]["b"] == pytest.approx(stats.ttest_rel(a[:, 1], b[:, 1]).pvalue)
    macro_a, macro_b = ([x[targets == j, 0].mean() for j in range(6)] for x in (a, b))
    assert row.macro_hit10 == pytest.approx(np.mean(macro_a))
    assert row.p_values["macro_hit10"]["b"] == pytest.approx(stats.ttest_rel(macro_a, macro_b)[1])
    assert row.macro_hit_page == pytest.approx(
        np.mean([a[targets == j, 3].mean() for j in range(6)])
    )
    assert results.means()[0].hit10 == pytest.approx((a[:, 0] + c[:, 0]).mean() / 2)


def test_equal_methods_and_a_lone_product_give_finite_figures():
    same = {4: np.ones((12, 4))}
    row = Results(np.zeros(12, int), {"a": same, "b": same}).rows()[0]
    assert (row.hit10_error, row.macro_hit10_error) == (0, 1)
    assert row.p_values["hit10"] == {"b": 1}
