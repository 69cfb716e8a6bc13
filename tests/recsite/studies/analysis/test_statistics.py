import json
import shutil
import subprocess
from functools import partial

import numpy as np
import pandas as pd
import pingouin
import pytest
from pytest import approx
from scipy import stats

from recsite.studies.analysis import power, statistics
from recsite.studies.analysis.statistics import Untestable, compare

RNG = np.random.default_rng(0)
A, B = RNG.normal(3.6, 0.7, 40), RNG.normal(3.2, 1.1, 33)
LATER = A - RNG.normal(0.3, 0.6, 40)
YES, NO = (RNG.random((2, 60)) < [[0.5], [0.25]]).astype(float)
COUNTS = RNG.poisson([[3], [2]], (2, 30)).astype(float)


def r(expression, **vectors):
    """The numbers that R gives."""
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    setup = "".join(f"{name} <- c({json.dumps(v.tolist())[1:-1]})\n" for name, v in vectors.items())
    script = f'{setup}cat(sprintf("%.15g", {expression}))'
    done = subprocess.run(
        ["Rscript", "-"], input=script, text=True, capture_output=True, check=True
    )
    return list(map(float, done.stdout.split()))


def exact_interval(t, df, size):
    root = f"uniroot(function(ncp) pt({t}, {df}, ncp) - p, c(-9, 12), tol=1e-10)$root"
    return f"sapply(c(.975, .025), function(p) {root}) / sqrt({size})"


def test_welch_and_hedges_equal_r_and_pingouin():
    ours = compare(A, B, "score", paired=False)
    d = exact_interval("t.test(a, b, var.equal=TRUE)$statistic", 71, 40 * 33 / 73)
    expected = r(f"with(t.test(a, b), c(p.value, conf.int, {d} * (1 - 3 / 283)))", a=A, b=B)
    assert [ours.p, *ours.difference[1:], *ours.effect[1:]] == approx(expected, abs=1e-6)
    assert ours.effect.value == approx(pingouin.compute_effsize(A, B, eftype="hedges"))


def test_the_paired_t_test_equals_r():
    ours = compare(LATER, A, "score", paired=True)
    interval = exact_interval("statistic", 39, 40)
    numbers = f"c(p.value, estimate, conf.int, statistic / sqrt(40), {interval})"
    expected = r(f"with(t.test(a, b, paired=TRUE), {numbers})", a=LATER, b=A)
    assert [ours.p, *ours.difference, *ours.effect] == approx(expected, abs=1e-6)
    assert ours.sign == -1


def test_exact_tests_of_rates_equal_r():
    fisher, mcnemar = (compare(YES, NO, "yes_no", paired) for paired in (False, True))
    expected = r(
        "c(with(fisher.test(rbind(table(-a), table(-b))), c(p.value, estimate, conf.int)),"
        "with(binom.test(sum(a > b), sum(a != b)), c(p.value, conf.int / (1 - conf.int))),"
        "prop.test(sum(a), 60, correct=FALSE)$conf.int)",
        a=YES,
        b=NO,
    )
    wilson = statistics.summarize(YES, "yes_no").mean[1:]
    ours = [fisher.p, *fisher.effect, mcnemar.p, *mcnemar.effect[1:], *wilson]
    assert ours == approx(expected, rel=1e-3)  # R finds the odds ratio to about four digits


def test_the_interval_of_a_difference_of_rates_equals_statsmodels():
    from statsmodels.stats.proportion import confint_proportions_2indep

    expected = confint_proportions_2indep(YES.sum(), 60, NO.sum(), 60, method="newcomb")
    assert compare(YES, NO, "yes_no", paired=False).difference[1:] == approx(expected)


@pytest.mark.parametrize(("a", "b"), [COUNTS, (A, LATER)], ids=["ties", "no ties"])
def test_rank_tests_equal_pingouin(a, b):
    mwu = partial(pingouin.mwu, method="exact" if a is A else "asymptotic")
    for paired, reference in ((False, mwu), (True, pingouin.wilcoxon)):
        ours, expected = compare(a, b, "skewed", paired), reference(a, b).iloc[0]
        assert (ours.p, ours.effect.value) == approx((expected["p_val"], expected["RBC"]))
        assert ours.effect.low < ours.effect.value < ours.effect.high


def test_the_interval_of_a_paired_difference_of_rates_equals_contingencytables():
    """The R package's result for the table of Cavo and others (2012)."""
    a, b = np.repeat([[1.0, 1, 0, 0], [1, 0, 1, 0]], [59, 6, 16, 80], axis=1)
    assert compare(a, b, "yes_no", True).difference == approx((-0.0621, -0.1186, -0.0046), abs=5e-5)


@pytest.mark.parametrize(("a", "b"), [COUNTS, (A, B)], ids=["ties", "no ties"])
def test_the_rank_biserial_interval_has_the_error_that_brunner_and_munzel_give(a, b):
    value, low, high = compare(a, b, "skewed", paired=False).effect
    error = abs(value / stats.brunnermunzel(a, b).statistic) / (1 - value**2)
    expected = stats.t.interval(0.95, len(a) + len(b) - 2, np.arctanh(value), error)
    assert np.arctanh([low, high]) == approx(expected)


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("means", [(3, 2), (0.6, 0.3), (900, 880)], ids=str)
def test_the_rank_biserial_interval_covers_the_truth_95_times_in_100(means, paired):
    def effect(n):
        return compare(*rng.poisson(means, (n, 2)).T.astype(float), "skewed", paired).effect

    rng = np.random.default_rng(2)
    truth, found = effect(200_000).value, [effect(60) for _ in range(500)]
    assert 0.93 < np.mean([low <= truth <= high for _, low, high in found]) < 0.98


def test_the_interval_of_a_mean_count_is_never_negative():
    assert statistics.summarize(np.append(np.zeros(15), 1), "skewed").mean.low == 0


def test_holm_and_cronbach_equal_pingouin():
    ps = [0.04, 0.001, 0.03, 0.9, 0.03]
    assert statistics.holm(ps) == approx(pingouin.multicomp(ps, method="holm")[1])
    assert statistics.holm([]) == []
    scores = A[:, None] + RNG.normal(0, 0.6, (40, 3))
    scores[3, 1] = np.nan
    alpha, interval = pingouin.cronbach_alpha(pd.DataFrame(scores).dropna())
    assert statistics.cronbach_alpha(scores) == approx((alpha, *interval), abs=5e-4)


@pytest.mark.parametrize("shape", ["score", "skewed", "yes_no"])
@pytest.mark.parametrize("paired", [False, True])
def test_too_little_or_no_variation_is_said_and_extremes_are_survived(shape, paired):
    with pytest.raises(Untestable, match="Too little data"):
        compare(YES[:4], NO[:4], shape, paired)
    with pytest.raises(Untestable, match="do not vary"):
        compare(np.ones(9), np.ones(9), shape, paired)
    almost_all = np.append(np.ones(400), 0)
    for a, b, sign in ((almost_all, np.zeros(401), 1), (np.zeros(401), almost_all, -1)):
        extreme = compare(a, b, shape, paired)
        assert extreme.p < 1e-9 and extreme.sign == sign


def test_sample_sizes_equal_r():
    expected = r(
        "ceiling(c(power.t.test(delta=.5, sig.level=.05/3, power=.8)$n,"
        'power.t.test(delta=.3, power=.9, type="paired")$n))'
    )
    assert [
        power.for_means(0.5, 0.05 / 3, 0.8, False),
        power.for_means(0.3, 0.05, 0.9, True),
    ] == expected


def test_no_sample_size_is_too_small_to_be_tested():
    assert power.for_means(3, 0.05, 0.8, paired=False) == statistics.FEWEST


@pytest.mark.parametrize("paired", [False, True])
def test_the_sample_size_for_rates_gives_about_the_power_asked_for(paired):
    n, found = power.for_rates(0.45, 0.2, 0.05, 0.8, paired), []
    for a, b in np.random.default_rng(1).random((400, 2, n)) < [[0.45], [0.2]]:
        test = (
            stats.binomtest(sum(a > b), sum(a != b))
            if paired
            else stats.fisher_exact([[sum(a), sum(~a)], [sum(b), sum(~b)]])
        )
        found.append(test.pvalue < 0.05)
    assert 0.76 < np.mean(found) < 0.88


@pytest.mark.parametrize("sizes", [(5, 6), (12, 9), (49, 49), (50, 50), (5, 60)], ids=str)
def test_rank_tests_are_exact_just_when_r_s_are(sizes):
    a, b = (np.random.default_rng(n).normal(n / 2, 1, size) for n, size in enumerate(sizes))
    paired = len(a) == len(b)
    ours = [compare(a, b, "skewed", each).p for each in (False, paired)]
    tests = f"wilcox.test(a, b)$p.value, wilcox.test(a, b, paired={int(paired)})$p.value"
    assert ours == approx(r(f"c({tests})", a=a, b=b))
