"""Tests, effect sizes and their 95% intervals. All tests are two-sided."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special, stats
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

from critiquing.types import Floats
from recsite.studies.analysis.measures import Shape

FEWEST = 5  # in each condition
EXACT_BELOW = 50  # a rank test is exact for fewer values, if none are tied, as in R
TOO_FEW = f"Too little data: a test needs {FEWEST} participants in each condition."
LEVEL = 0.95  # as in SciPy and statsmodels, unless they are told otherwise


class Untestable(Exception):
    """Why these data allow no test."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Descriptives(NamedTuple):
    n: int
    mean: Estimate
    sd: float
    median: float


class TestResult(NamedTuple):
    name: str
    statistic: str  # as a paper prints it
    p: float
    effect_name: str
    effect: Estimate
    difference: Estimate | None = None  # of means or of rates

    @property
    def sign(self) -> int:
        """1 if the first group is the higher."""
        return int(np.sign((self.difference or self.effect).value))


def summarize(values: Floats, shape: Shape) -> Descriptives:
    """What cannot be worked out from so few values is NaN."""
    n = len(values)
    if n < 2:
        only = float(values[0]) if n else math.nan
        return Descriptives(n, Estimate(only, math.nan, math.nan), math.nan, only)
    interval = _rate(values) if shape == "yes_no" else _mean(values)
    if shape == "skewed":
        interval = interval._replace(low=max(0, interval.low))  # as no time or count is negative
    return Descriptives(n, interval, values.std(ddof=1), float(np.median(values)))


def compare(a: Floats, b: Floats, shape: Shape, paired: bool) -> TestResult:
    """The test that suits this kind of outcome. Paired values come in the same order."""
    if min(len(a), len(b)) < FEWEST:
        raise Untestable(TOO_FEW)
    tests = {
        "score": (_welch, _paired_t),
        "skewed": (_mann_whitney, _wilcoxon),
        "yes_no": (_fisher, _mcnemar),
    }
    if shape == "score":
        flat = _is_constant(a - b) if paired else _is_constant(a) and _is_constant(b)
    else:
        flat = not np.any(a - b) if paired else _is_constant(np.append(a, b))
    if flat:
        raise Untestable("The values do not vary, so there is nothing to test.")
    return tests[shape][paired](a, b)


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given. statsmodels collects garbage at each call."""
    order = np.argsort(ps)
    adjusted = np.maximum.accumulate(np.take(ps, order) * np.arange(len(ps), 0, -1))
    return adjusted.clip(max=1)[np.argsort(order)].tolist()


def cronbach_alpha(scores: Floats) -> Estimate | None:
    """Of (people, statements), from those who answered all; the interval is Feldt's."""
    scores = scores[~np.isnan(scores).any(axis=1)]
    n, k = scores.shape
    if k < 2 or n < FEWEST or _is_constant(scores.sum(axis=1)):
        return None
    alpha = k / (k - 1) * (1 - scores.var(axis=0).sum() / scores.sum(axis=1).var())
    ratios = stats.f.ppf([(1 + LEVEL) / 2, (1 - LEVEL) / 2], n - 1, (n - 1) * (k - 1))
    return Estimate(float(alpha), *(1 - (1 - alpha) * ratios).tolist())


def unequal_rates(yes: Sequence[int], no: Sequence[int]) -> float | None:
    """The p-value of Fisher's exact test for two arms, and of Pearson's for more."""
    table = np.array([yes, no])
    table = table[:, table.sum(axis=0) > 0]
    if table.shape[1] < 2 or not table.sum(axis=1).all():
        return None
    test = stats.fisher_exact if table.shape[1] == 2 else stats.chi2_contingency
    return float(test(table).pvalue)


def _welch(a: Floats, b: Floats) -> TestResult:
    n, m, means = len(a), len(b), CompareMeans.from_data(a, b)
    t, p, df = means.ttest_ind(usevar="unequal")
    d = _standardized(means.ttest_ind(usevar="pooled")[0], n * m / (n + m), n + m - 2)
    g = Estimate(*(each * (1 - 3 / (4 * (n + m) - 9)) for each in d))
    difference = Estimate(a.mean() - b.mean(), *means.tconfint_diff(usevar="unequal"))
    return TestResult("Welch's t-test", _printed(t, df), p, "Hedges' g", g, difference)


def _paired_t(a: Floats, b: Floats) -> TestResult:
    t, p, df = DescrStatsW(a - b).ttest_mean()
    dz = _standardized(t, len(a), df)
    return TestResult("Paired t-test", _printed(t, df), p, "Cohen's dz", dz, _mean(a - b))


def _printed(t: float, df: float) -> str:
    return f"t({round(df, 1):g}) = {t:z.2f}".replace("-", "−")


def _mann_whitney(a: Floats, b: Floats) -> TestResult:
    n, m = len(a), len(b)
    exact = max(n, m) < EXACT_BELOW and len({*a, *b}) == n + m
    u, p = stats.mannwhitneyu(a, b, method="exact" if exact else "asymptotic")
    variance = _dominance(a, b).var(ddof=1) / n + _dominance(b, a).var(ddof=1) / m
    r = _correlation(2 * u / (n * m) - 1, variance, n + m - 2)
    return TestResult("Mann–Whitney test", f"U = {u:.10g}", p, "Rank-biserial r", r)


def _wilcoxon(a: Floats, b: Floats) -> TestResult:
    changes = (a - b).round(9)[a != b]  # so that equal changes tie
    n, ranks = len(changes), stats.rankdata(abs(changes))
    v, total = ranks[changes > 0].sum(), ranks.sum()
    untied = n < EXACT_BELOW and len(set(ranks)) == len(a)
    p = stats.wilcoxon(changes, correction=True, method="exact" if untied else "approx").pvalue
    r = _correlation(2 * v / total - 1, 4 * _dominance(changes, -changes).var() / n, n - 1)
    return TestResult("Wilcoxon signed-rank test", f"V = {v:.10g}", p, "Rank-biserial r", r)


def _fisher(a: Floats, b: Floats) -> TestResult:
    table = [[int(group.sum()), int(len(group) - group.sum())] for group in (a, b)]
    odds = stats.contingency.odds_ratio(table)
    effect = Estimate(odds.statistic, *odds.confidence_interval(LEVEL))
    p = stats.fisher_exact(table).pvalue
    return TestResult("Fisher's exact test", "", p, "Odds ratio", effect, _rate_difference(a, b, 0))


def _mcnemar(a: Floats, b: Floats) -> TestResult:
    first_only, second_only = int((a > b).sum()), int((a < b).sum())
    test = stats.binomtest(first_only, first_only + second_only)
    shares = (test.statistic, *test.proportion_ci(LEVEL))
    effect = Estimate(*(share / (1 - share) if share < 1 else math.inf for share in shares))
    difference = _rate_difference(a, b, _phi(a, b))
    return TestResult("McNemar's exact test", "", test.pvalue, "Odds ratio", effect, difference)


def _standardized(t: float, size: float, df: int) -> Estimate:
    """A standardized difference, with its exact interval from the noncentral t distribution."""
    ends = special.nctdtrinc(df, [(1 + LEVEL) / 2, (1 - LEVEL) / 2], t)
    return Estimate(*np.append(t, ends) / math.sqrt(size))


def _dominance(values: Floats, others: Floats) -> Floats:
    """For each value, the share of the others that it exceeds, less the share that exceed it."""
    ordered = np.sort(others)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / len(others) - 1


def _correlation(r: float, variance: float, df: int) -> Estimate:
    """By Fisher's z, which has no interval to give when the arms do not overlap."""
    if abs(r) == 1:
        return Estimate(float(r), math.nan, math.nan)
    reach = stats.t.ppf((1 + LEVEL) / 2, df) * math.sqrt(variance) / (1 - r**2)
    return Estimate(r, math.tanh(math.atanh(r) - reach), math.tanh(math.atanh(r) + reach))


def _mean(values: Floats) -> Estimate:
    return Estimate(values.mean(), *DescrStatsW(values).tconfint_mean())


def _rate(values: Floats) -> Estimate:
    return Estimate(values.mean(), *proportion_confint(values.sum(), len(values), method="wilson"))


def _phi(a: Floats, b: Floats) -> float:
    """With Newcombe's continuity correction: without it, like pairs get too tight an interval."""
    if _is_constant(a) or _is_constant(b):
        return 0
    covariance = (a * b).mean() - a.mean() * b.mean()
    corrected = covariance if covariance < 0 else max(0, covariance - 0.5 / len(a))
    return float(corrected / (a.std() * b.std()))


def _rate_difference(a: Floats, b: Floats, correlation: float) -> Estimate:
    """Newcombe's interval, which squares and adds the two Wilson intervals."""
    first, second = _rate(a), _rate(b)

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(0, one**2 - 2 * correlation * one * other + other**2))

    difference = first.value - second.value
    return Estimate(
        difference,
        difference - reach(first.value - first.low, second.high - second.value),
        difference + reach(first.high - first.value, second.value - second.low),
    )


def _is_constant(values: Floats) -> bool:
    return bool(np.ptp(values) < 1e-9)  # means of thirds differ in their last digit
