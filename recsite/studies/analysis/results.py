"""What a study found, among those who finished it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from critiquing.types import Floats
from recsite.studies.analysis import statistics
from recsite.studies.analysis.measures import MEASURES, Shape, shape_of
from recsite.studies.analysis.records import Record
from recsite.studies.analysis.statistics import Comparison, Estimate, Summary, Untestable
from recsite.studies.design.schema import QUESTIONNAIRES, Design, Hypothesis, scale_label


class Group(NamedTuple):
    condition: str
    values: Floats
    summary: Summary


@dataclass(frozen=True)
class Contrast:
    """One outcome in one condition against another."""

    outcome: str
    label: str
    shape: Shape
    groups: tuple[Group, Group]
    comparison: Comparison | None
    trouble: str  # why there is no comparison


class Finding(NamedTuple):
    label: str
    hypothesis: Hypothesis
    primary: Contrast
    adjusted_p: float | None
    verdict: str  # supported, contradicted, not supported or untested
    secondary: list[Contrast]


class Reliability(NamedTuple):
    label: str
    statements: int
    alphas: dict[str, Estimate | None]  # by the condition that it is taken in, if any


class Results:
    def __init__(self, design: Design, records: Sequence[Record], with_exclusions: bool):
        self.design, self.with_exclusions = design, with_exclusions
        finished = [record for record in records if record.status == "finished"]
        self.records = [each for each in finished if not (with_exclusions and each.excluded)]
        self._contrasts: dict[tuple[str, str, str], Contrast] = {}

    def values(self, outcome: str, condition: str) -> Floats:
        """One for each participant, and NaN where they have none."""
        questions = self.design.scales("after_task").get(outcome, [])
        found = np.full(len(self.records), math.nan)
        for row, record in enumerate(self.records):
            for task in record.tasks:
                if task.condition == condition:
                    value = (
                        task.measure(outcome) if outcome in MEASURES else task.sheet.mean(questions)
                    )
                    found[row] = math.nan if value is None else value
        return found

    def contrast(self, outcome: str, condition: str, baseline: str) -> Contrast:
        if (outcome, condition, baseline) not in self._contrasts:
            self._contrasts[outcome, condition, baseline] = self._contrast(
                outcome, condition, baseline
            )
        return self._contrasts[outcome, condition, baseline]

    def _contrast(self, outcome: str, condition: str, baseline: str) -> Contrast:
        paired, shape = self.design.subjects == "within", shape_of(outcome)
        a, b = self.values(outcome, condition), self.values(outcome, baseline)
        a, b = (each[~np.isnan(a + b if paired else each)] for each in (a, b))
        groups = (
            Group(condition, a, statistics.summarize(a, shape)),
            Group(baseline, b, statistics.summarize(b, shape)),
        )
        try:
            comparison, trouble = statistics.compare(a, b, shape, paired), ""
        except Untestable as reason:
            comparison, trouble = None, str(reason)
        return Contrast(outcome, self.design.outcomes[outcome], shape, groups, comparison, trouble)

    @cached_property
    def findings(self) -> list[Finding]:
        """A hypothesis that cannot be tested still counts in Holm's correction."""
        hypotheses, found = self.design.hypotheses, []
        primaries = [self.contrast(h.outcome, h.condition, h.baseline) for h in hypotheses]
        adjusted = statistics.holm([c.comparison.p if c.comparison else 1 for c in primaries])
        for number, (each, primary, p) in enumerate(
            zip(hypotheses, primaries, adjusted, strict=True), 1
        ):
            if not primary.comparison:
                verdict = "untested"
            elif p >= self.design.significance:
                verdict = "not supported"
            else:
                as_expected = (primary.comparison.sign > 0) == (each.expect == "higher")
                verdict = "supported" if as_expected else "contradicted"
            secondary = [
                self.contrast(key, each.condition, each.baseline) for key in each.secondary
            ]
            shown_p = p if primary.comparison else None
            found.append(Finding(f"H{number}", each, primary, shown_p, verdict, secondary))
        return found

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The conditions that the hypotheses compare or, with none, every two."""
        named = [(each.condition, each.baseline) for each in self.design.hypotheses]
        return list(dict.fromkeys(named or combinations(self.design.condition_names, 2)))

    @property
    def manipulation_checks(self) -> list[list[Contrast]]:
        scales = dict.fromkeys(q.scale for q in self.design.after_task if q.check == "manipulation")
        return [[self.contrast(scale, *pair) for scale in scales] for pair in self.pairs if scales]

    @property
    def all_outcomes(self) -> list[list[Contrast]]:
        """For each pair of conditions."""
        return [[self.contrast(key, *pair) for key in self.design.outcomes] for pair in self.pairs]

    @property
    def descriptions(self) -> list[tuple[str, Shape, Summary]]:
        """Every outcome of the first condition, for a study that has no other."""
        condition, found = self.design.conditions[0].name, []
        for key, label in self.design.outcomes.items():
            values = self.values(key, condition)
            summary = statistics.summarize(values[~np.isnan(values)], shape_of(key))
            found.append((label, shape_of(key), summary))
        return found

    @cached_property
    def reliabilities(self) -> list[Reliability]:
        """Within subjects, by condition, so that nobody is counted twice."""
        tasks = [task for record in self.records for task in record.tasks]
        by_task = {"": [task.sheet for task in tasks]}
        if self.design.subjects == "within":
            names = self.design.condition_names
            by_task = {name: [t.sheet for t in tasks if t.condition == name] for name in names}
        found = []
        for part in QUESTIONNAIRES:
            groups = by_task if part == "after_task" else {"": [r.sheet for r in self.records]}
            for scale, questions in self.design.scales(part).items():
                alphas = {}
                for name, sheets in groups.items():
                    scores = np.array([sheet.scores(questions) for sheet in sheets], float)
                    alphas[name] = statistics.cronbach_alpha(scores.reshape(-1, len(questions)))
                if len(questions) > 1:
                    found.append(Reliability(scale_label(scale), len(questions), alphas))
        return found
