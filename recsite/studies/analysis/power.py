"""How many participants a design needs."""

import math
from bisect import bisect_left
from typing import NamedTuple

from scipy import stats

from recsite.studies.analysis.measures import shape_of
from recsite.studies.analysis.statistics import FEWEST
from recsite.studies.design.schema import Design, Hypothesis

RANK_EFFICIENCY = 3 / math.pi  # of a rank test beside a t-test, on normal data
MOST = 10**7


class SampleSize(NamedTuple):
    hypothesis: Hypothesis
    outcome: str
    each: int  # analysed, in each condition
    total: int  # finishers, in whole rounds of the cells


def sample_sizes(
    design: Design, effect: float, higher: float, lower: float, power: float, excluded: float
) -> list[SampleSize]:
    """For an effect in Cohen's d or dz, two switching rates, and a share of finishers excluded."""
    found = []
    for hypothesis in design.hypotheses:
        paired = design.are_paired(hypothesis.condition, hypothesis.baseline)
        # The strictest level that Holm's method can ask of it.
        level, shape = design.significance / len(design.hypotheses), shape_of(hypothesis.outcome)
        if shape == "yes_no":
            each = for_rates(higher, lower, level, power, paired)
        else:
            each = for_means(effect, level, power, paired)
            each = math.ceil(each / RANK_EFFICIENCY) if shape == "skewed" else each
        people = each * len(design.crossing.groups) / (1 - excluded)
        total = math.ceil(people / len(design.cells)) * len(design.cells)
        found.append(SampleSize(hypothesis, design.outcomes[hypothesis.outcome], each, total))
    return found


def for_means(effect: float, level: float, power: float, paired: bool) -> int:
    """statsmodels' `solve_power` answers NaN for large effects, and too few at strict levels."""
    groups = 1 if paired else 2

    def suffices(n: int) -> bool:
        df = groups * (n - 1)
        critical, shift = stats.t.isf(level / 2, df), effect * math.sqrt(n / groups)
        return bool(shift > critical + 20 or stats.nct.sf(critical, df, shift) >= power)

    return FEWEST + bisect_left(range(FEWEST, MOST), True, key=suffices)


def for_rates(first: float, second: float, level: float, power: float, paired: bool) -> int:
    """Fleiss's formula, or Connor's for pairs, with the continuity correction of exact tests."""
    gap, mean = abs(first - second), (first + second) / 2
    spread = first * (1 - first) + second * (1 - second)
    spread_if_equal = spread + gap**2 if paired else 2 * mean * (1 - mean)
    reach = stats.norm.isf(level / 2) * spread_if_equal**0.5 + stats.norm.ppf(power) * spread**0.5
    n = (reach / gap) ** 2
    return math.ceil(n / 4 * (1 + math.sqrt(1 + 4 / (n * gap))) ** 2)
