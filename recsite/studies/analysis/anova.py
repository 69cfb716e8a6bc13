"""Main effects and interactions, for factors between subjects, within them, or both."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import linalg, stats
from statsmodels.regression.linear_model import OLS

from critiquing.types import Floats
from recsite.studies.analysis.measures import Shape
from recsite.studies.analysis.statistics import FEWEST, TOO_FEW, Untestable
from recsite.studies.design.factors import Crossing


class FTest(NamedTuple):
    f: float
    df: tuple[float, float]
    p: float
    partial_eta_squared: float


def terms(crossing: Crossing) -> list[tuple[int, ...]]:
    """The factors of each main effect, and then of each interaction."""
    places = range(len(crossing.factors))
    return [term for size in places for term in combinations(places, size + 1)]


def anova(values: Floats, shape: Shape, crossing: Crossing) -> list[FTest | None]:
    """For each term, from (people, conditions) with NaN where a person has no value.

    Sums of squares are of type III, and anyone who lacks one of their values is left out. Each
    term is tested on the contrasts among a person's values that its within factors make. None
    means that those do not vary.
    """
    values = np.log1p(values) if shape == "skewed" else values
    groups = [(group, values[:, group]) for group in crossing.groups]
    groups = [(group, given[~np.isnan(given).any(axis=1)]) for group, given in groups]
    sizes = [len(given) for _, given in groups]
    if min(sizes) < FEWEST:
        raise Untestable(TOO_FEW)
    between, within = crossing.places("between"), crossing.places("within")
    firsts = np.repeat([group[0] for group, _ in groups], sizes)
    blocks = {part: _coding(crossing, part)[firsts] for part in _subsets(between)}
    predictors = np.hstack(list(blocks.values()))
    found = []
    for term in terms(crossing):
        coding = _coding(crossing, [each for each in term if each in within])
        contrasts = np.vstack([given @ coding[group, :] for group, given in groups])
        own = tuple(each for each in term if each in between)
        tested = np.concatenate([[part == own] * block.shape[1] for part, block in blocks.items()])
        found.append(_f_test(contrasts, predictors, tested))
    return found


def _subsets(places: Sequence[int]) -> Iterator[tuple[int, ...]]:
    for size in range(len(places) + 1):
        yield from combinations(places, size)


def _coding(crossing: Crossing, term: Sequence[int]) -> Floats:
    """(conditions, df) orthogonal contrasts of equal length. The empty term is the intercept."""
    rows: list[Floats] = [np.ones(1)] * len(crossing.conditions)
    for factor in term:
        levels = crossing.levels(factor)
        helmert = dict(zip(levels, linalg.helmert(len(levels)).T, strict=True))
        codes = (helmert[each[factor]] for each in crossing.conditions)
        rows = list(map(np.kron, rows, codes))
    return np.array(rows)


def _f_test(contrasts: Floats, predictors: Floats, tested: Floats) -> FTest | None:
    """With Greenhouse and Geisser's correction, which is 1 for a single contrast."""
    count = contrasts.shape[1]
    fit = OLS(contrasts.T.ravel(), np.kron(np.eye(count), predictors)).fit()
    if fit.mse_resid < 1e-18:
        return None
    test = fit.f_test(np.eye(len(fit.params))[np.tile(tested, count)])
    residuals = fit.resid.reshape(count, -1)
    spread = residuals @ residuals.T
    epsilon = np.trace(spread) ** 2 / (count * np.sum(spread**2))
    f, df = float(test.fvalue), (epsilon * test.df_num, epsilon * test.df_denom)
    return FTest(f, df, float(stats.f.sf(f, *df)), f * df[0] / (f * df[0] + df[1]))
