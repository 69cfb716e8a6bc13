from itertools import product

import numpy as np
import pandas as pd
import pingouin
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from statsmodels.stats.anova import anova_lm

from recsite.studies.analysis.anova import anova
from recsite.studies.analysis.statistics import Untestable
from recsite.studies.design.factors import Crossing, Factor


def made(sizes, **factors):
    """A crossing whose conditions are in no order, its values, and the same as a long table."""
    rng = np.random.default_rng(0)
    levels = list(product(*("pqr"[:count] for _, count in factors.values())))
    levels = [levels[place] for place in rng.permutation(len(levels))]
    crossing = Crossing([Factor(name=n, subjects=s) for n, (s, _) in factors.items()], levels)
    values = np.full((sum(sizes), len(levels)), np.nan)
    for person, group in enumerate(np.repeat(crossing.groups, sizes, axis=0)):
        values[person, group] = rng.normal() + rng.normal(group / 4, 1 + group / 3)
    rows = [(n, y, *levels[c]) for (n, c), y in np.ndenumerate(values) if not np.isnan(y)]
    return crossing, values, pd.DataFrame(rows, columns=["person", "y", *factors])


def test_unequal_cells_between_subjects_get_type_iii():
    crossing, values, long = made([9, 14, 7, 11, 8, 20], a=("between", 2), b=("between", 3))
    expected = anova_lm(smf.ols("y ~ C(a, Sum) * C(b, Sum)", long).fit(), typ=3)[1:4]
    found = [(each.f, each.df[0], each.p) for each in anova(values, "score", crossing)]
    assert np.array(found) == approx(expected[["F", "df", "PR(>F)"]].to_numpy())


def test_within_subjects_equal_pingouin_with_its_correction():
    crossing, values, long = made([15], a=("within", 2), b=("within", 3))
    expected = pingouin.rm_anova(long, "y", ["a", "b"], "person", effsize="np2")
    found = [(t.f, t.p, t.partial_eta_squared) for t in anova(values, "score", crossing)]
    assert np.array(found) == approx(expected[["F", "p_GG_corr", "np2"]].to_numpy())


def test_a_mixed_design_equals_pingouin_and_leaves_out_the_incomplete():
    crossing, values, long = made([12, 12, 12], a=("between", 3), b=("within", 2))
    expected = pingouin.mixed_anova(long, "y", "b", "person", "a")
    half = np.where(np.arange(6) == 0, 9.0, np.nan)
    found = [(t.f, *t.df, t.p) for t in anova(np.vstack([values, half]), "score", crossing)]
    assert np.array(found) == approx(expected[["F", "DF1", "DF2", "p_unc"]].to_numpy())


def test_too_little_data_and_no_variation_are_said():
    crossing, values, _ = made([4, 9], a=("between", 2), b=("within", 2))
    with pytest.raises(Untestable, match="Too little data"):
        anova(values, "score", crossing)
    assert anova(np.vstack([values, values]) * 0 + 7, "skewed", crossing) == [None] * 3
