"""Tests, effect sizes and their 95% intervals. All tests are two-sided."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, special, stats

from critiquing.types import Floats
from recsite.studies.analysis.measures import Shape

FEWEST = 5  # in each condition
LEVEL = 0.95


class Untestable(Exception):
    """Why these data allow no test."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Summary(NamedTuple):
    n: int
    mean: Estimate
    sd: float
    median: float


class Comparison(NamedTuple):
    test: str
    statistic: str  # as a paper prints it
    p: float
    effect_name: str
    effect: Estimate
    difference: Estimate | None  # of means or of rates
    sign: int  # 1 if the first group is the higher


def summarize(values: Floats, shape: Shape) -> Summary:
    """What cannot be worked out from so few values is NaN."""
    n = len(values)
    if n < 2:
        only = float(values[0]) if n else math.nan
        return Summary(n, Estimate(only, math.nan, math.nan), math.nan, only)
    mean, sd = float(values.mean()), float(values.std(ddof=1))
    interval = _rate(values) if shape == "yes_no" else _t_interval(mean, sd / math.sqrt(n), n - 1)
    if shape == "skewed":
        interval = interval._replace(low=max(0, interval.low))  # as no time or count is negative
    return Summary(n, interval, sd, float(np.median(values)))


def compare(a: Floats, b: Floats, shape: Shape, paired: bool) -> Comparison:
    """The test that suits this kind of outcome. Paired values come in the same order."""
    if min(len(a), len(b)) < FEWEST:
        raise Untestable(f"Too little data: a test needs {FEWEST} participants in each condition.")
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
    """Holm's adjusted p-values, in the order given."""
    order = np.argsort(ps)
    adjusted = np.empty(len(ps))
    adjusted[order] = np.maximum.accumulate(np.take(ps, order) * np.arange(len(ps), 0, -1))
    return np.minimum(adjusted, 1).tolist()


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
    """The p-value of Fisher's exact test for two groups, and of Pearson's for more."""
    table = np.array([yes, no])
    table = table[:, table.sum(axis=0) > 0]
    if table.shape[1] < 2 or not table.sum(axis=1).all():
        return None
    test = stats.fisher_exact if table.shape[1] == 2 else stats.chi2_contingency
    return float(test(table).pvalue)


def _welch(a: Floats, b: Floats) -> Comparison:
    n, m = len(a), len(b)
    difference, first, second = a.mean() - b.mean(), a.var(ddof=1), b.var(ddof=1)
    error = math.sqrt(first / n + second / m)
    df = error**4 / ((first / n) ** 2 / (n - 1) + (second / m) ** 2 / (m - 1))
    pooled = math.sqrt(((n - 1) * first + (m - 1) * second) / (n + m - 2))
    d = _standardized(difference / pooled, n * m / (n + m), n + m - 2)
    g = Estimate(*(each * (1 - 3 / (4 * (n + m) - 9)) for each in d))
    return _t_test("Welch's t-test", difference, error, df, "Hedges' g", g)


def _paired_t(a: Floats, b: Floats) -> Comparison:
    n, mean, sd = len(a), (a - b).mean(), (a - b).std(ddof=1)
    effect = _standardized(mean / sd, n, n - 1)
    return _t_test("Paired t-test", mean, sd / math.sqrt(n), n - 1, "Cohen's dz", effect)


def _t_test(
    name: str, difference: float, error: float, df: float, effect_name: str, effect: Estimate
) -> Comparison:
    t = difference / error
    p = float(2 * stats.t.sf(abs(t), df))
    interval = _t_interval(difference, error, df)
    statistic = f"t({round(df, 1):g}) = {t:z.2f}".replace("-", "−")
    return Comparison(name, statistic, p, effect_name, effect, interval, _sign(t))


def _mann_whitney(a: Floats, b: Floats) -> Comparison:
    n, m, (u, p) = len(a), len(b), stats.mannwhitneyu(a, b)
    variance = _dominance(a, b).var(ddof=1) / n + _dominance(b, a).var(ddof=1) / m
    r = _correlation(2 * u / (n * m) - 1, variance, n + m - 2)
    name = "Mann–Whitney test"
    return Comparison(name, f"U = {u:.10g}", float(p), "Rank-biserial r", r, None, _sign(r.value))


def _wilcoxon(a: Floats, b: Floats) -> Comparison:
    changes = (a - b)[a != b]
    n, ranks = len(changes), stats.rankdata(abs(changes))
    v, total = ranks[changes > 0].sum(), ranks.sum()
    untied = n <= 50 and len(set(ranks)) == len(a)
    p = stats.wilcoxon(changes, correction=True, method="exact" if untied else "approx").pvalue
    r = _correlation(2 * v / total - 1, 4 * _dominance(changes, -changes).var() / n, n - 1)
    name = "Wilcoxon signed-rank test"
    return Comparison(name, f"V = {v:.10g}", float(p), "Rank-biserial r", r, None, _sign(r.value))


def _fisher(a: Floats, b: Floats) -> Comparison:
    table = [[int(group.sum()), int(len(group) - group.sum())] for group in (a, b)]
    odds = stats.contingency.odds_ratio(table)
    effect = Estimate(odds.statistic, *odds.confidence_interval(LEVEL))
    p, difference = float(stats.fisher_exact(table).pvalue), _rate_difference(a, b, 0)
    name = "Fisher's exact test"
    return Comparison(name, "", p, "Odds ratio", effect, difference, _sign(difference.value))


def _mcnemar(a: Floats, b: Floats) -> Comparison:
    first_only, second_only = int((a > b).sum()), int((a < b).sum())
    test = stats.binomtest(first_only, first_only + second_only)
    shares = (test.statistic, *test.proportion_ci(LEVEL))
    effect = Estimate(*(share / (1 - share) if share < 1 else math.inf for share in shares))
    difference = _rate_difference(a, b, _phi(a, b))
    name, p = "McNemar's exact test", float(test.pvalue)
    return Comparison(name, "", p, "Odds ratio", effect, difference, _sign(difference.value))


def _standardized(d: float, size: float, df: int) -> Estimate:
    """The exact interval of a standardized difference, from the noncentral t distribution."""
    t = abs(d) * math.sqrt(size)
    reach = 4 * math.sqrt(1 + t**2 / (2 * df))

    def end(share: float) -> float:
        def miss(shift: float) -> float:
            return special.nctdtr(df, shift, t) - share

        return math.copysign(1, d) * optimize.brentq(miss, t - reach, t + reach) / math.sqrt(size)

    return Estimate(float(d), *sorted(map(end, [(1 + LEVEL) / 2, (1 - LEVEL) / 2])))


def _dominance(values: Floats, others: Floats) -> Floats:
    """For each value, the share of the others that it exceeds, less the share that exceed it."""
    ordered = np.sort(others)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / len(others) - 1


def _correlation(r: float, variance: float, df: int) -> Estimate:
    """By Fisher's z, which has no interval to give when the groups do not overlap."""
    if abs(r) == 1:
        return Estimate(float(r), math.nan, math.nan)
    _, low, high = _t_interval(math.atanh(r), math.sqrt(variance) / (1 - r**2), df)
    return Estimate(float(r), math.tanh(low), math.tanh(high))


def _rate(values: Floats) -> Estimate:
    test = stats.binomtest(int(values.sum()), len(values))
    return Estimate(test.statistic, *test.proportion_ci(LEVEL, method="wilson"))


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


def _t_interval(value: float, error: float, df: float) -> Estimate:
    reach = float(stats.t.ppf((1 + LEVEL) / 2, df)) * error
    return Estimate(float(value), float(value - reach), float(value + reach))


def _is_constant(values: Floats) -> bool:
    return bool(np.ptp(values) < 1e-9)  # means of thirds differ in their last digit


def _sign(value: float) -> int:
    return int(np.sign(value))
