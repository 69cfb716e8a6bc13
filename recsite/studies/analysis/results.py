"""What a study found, among those who finished it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import compress
from statistics import fmean
from typing import NamedTuple

import numpy as np

from critiquing.types import Floats
from recsite.studies.analysis import anova, statistics
from recsite.studies.analysis.answers import Tally, tallies
from recsite.studies.analysis.measures import Shape, shape_of
from recsite.studies.analysis.participant_data import ParticipantData
from recsite.studies.analysis.statistics import Descriptives, Estimate, TestResult, Untestable
from recsite.studies.design.questions import Question
from recsite.studies.design.schema import QUESTIONNAIRES, Design, Hypothesis, scale_label


class Arm(NamedTuple):
    condition: str
    values: Floats
    summary: Descriptives


@dataclass(frozen=True)
class Contrast:
    """One outcome in one condition against another."""

    outcome: str
    label: str
    shape: Shape
    arms: tuple[Arm, Arm]
    test: TestResult | None
    trouble: str  # why there is no test


class Outcome(NamedTuple):
    """One outcome in every condition."""

    key: str
    label: str
    shape: Shape
    arms: list[Arm]
    effects: dict[str, anova.FTest | None]  # by term
    trouble: str  # why there are none
    level_means: dict[str, dict[str, float]]  # by main effect: the means of its levels' conditions


class Finding(NamedTuple):
    label: str
    hypothesis: Hypothesis
    primary: Contrast
    adjusted_p: float | None
    conclusion: str  # supported, contradicted, not supported or untested
    secondary: list[Contrast]


class Reliability(NamedTuple):
    label: str
    statements: int
    alphas: dict[str, Estimate | None]  # by the condition that it is taken in, if any


class Analysis:
    def __init__(self, design: Design, everyone: Sequence[ParticipantData], with_exclusions: bool):
        self.design, self.with_exclusions = design, with_exclusions
        finished = [each for each in everyone if each.status == "finished"]
        self.participants = [each for each in finished if not (with_exclusions and each.excluded)]
        self.contrast, self.values = cache(self._contrast), cache(self._values)

    def _values(self, outcome: str, condition: str) -> Floats:
        """One for each participant, and NaN where they have none."""
        found = (
            next((t.outcomes.get(outcome) for t in each.tasks if t.condition == condition), None)
            for each in self.participants
        )
        return np.array(list(found), float)

    def _contrast(self, outcome: str, condition: str, baseline: str) -> Contrast:
        paired, shape = self.design.are_paired(condition, baseline), shape_of(outcome)
        a, b = self.values(outcome, condition), self.values(outcome, baseline)
        a, b = (each[~np.isnan(a + b if paired else each)] for each in (a, b))
        arms = (
            Arm(condition, a, statistics.summarize(a, shape)),
            Arm(baseline, b, statistics.summarize(b, shape)),
        )
        try:
            test, trouble = statistics.compare(a, b, shape, paired), ""
        except Untestable as reason:
            test, trouble = None, str(reason)
        return Contrast(outcome, self.design.outcomes[outcome], shape, arms, test, trouble)

    @cached_property
    def findings(self) -> list[Finding]:
        """A hypothesis that cannot be tested still counts in Holm's correction."""
        hypotheses, found = self.design.hypotheses, []
        primaries = [self.contrast(h.outcome, h.condition, h.baseline) for h in hypotheses]
        adjusted = statistics.holm([c.test.p if c.test else 1 for c in primaries])
        for number, (each, primary, p) in enumerate(
            zip(hypotheses, primaries, adjusted, strict=True), 1
        ):
            if not primary.test:
                conclusion = "untested"
            elif p >= self.design.significance:
                conclusion = "not supported"
            else:
                as_expected = (primary.test.sign > 0) == (each.expect == "higher")
                conclusion = "supported" if as_expected else "contradicted"
            secondary = [
                self.contrast(key, each.condition, each.baseline) for key in each.secondary
            ]
            shown_p = p if primary.test else None
            found.append(Finding(f"H{number}", each, primary, shown_p, conclusion, secondary))
        return found

    @property
    def terms(self) -> list[str]:
        """The names of the main effects and interactions. Two conditions need none."""
        crossing = self.design.crossing
        return [
            " × ".join(scale_label(crossing.factors[place].name) for place in term)
            for term in anova.terms(crossing)
            if len(self.design.conditions) > 2
        ]

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return [self._outcome(key) for key in self.design.outcomes]

    def _outcome(self, key: str) -> Outcome:
        shape, names = shape_of(key), self.design.condition_names
        columns = [self.values(key, name) for name in names]
        arms = [
            Arm(name, given, statistics.summarize(given, shape))
            for name, given in zip(names, (c[~np.isnan(c)] for c in columns), strict=True)
        ]
        try:
            table, crossing = np.column_stack(columns), self.design.crossing
            tests, trouble = anova.anova(table, shape, crossing) if self.terms else [], ""
        except Untestable as reason:
            tests, trouble = [], str(reason)
        effects = dict(zip(self.terms, tests, strict=False))
        means = self._level_means([arm.summary.mean.value for arm in arms])
        return Outcome(key, self.design.outcomes[key], shape, arms, effects, trouble, means)

    def _level_means(self, means: list[float]) -> dict[str, dict[str, float]]:
        crossing = self.design.crossing
        return {
            scale_label(factor.name): {
                level: fmean(
                    compress(means, (each[place] == level for each in crossing.conditions))
                )
                for level in crossing.levels(place)
            }
            for place, factor in enumerate(self.design.factors)
        }

    @property
    def manipulation_checks(self) -> list[Outcome]:
        scales = {each.scale for each in self.design.after_task if each.check == "manipulation"}
        return [each for each in self.outcomes if each.key in scales]

    @property
    def manipulation_contrasts(self) -> list[Contrast]:
        """For a study of two conditions."""
        return [self.contrast(each.key, *self.design.pairs[0]) for each in self.manipulation_checks]

    @cached_property
    def pairs(self) -> list[list[Contrast]]:
        """Every outcome, for each pair of conditions."""
        design = self.design
        return [[self.contrast(key, *pair) for key in design.outcomes] for pair in design.pairs]

    @cached_property
    def answers(self) -> dict[str, list[Tally]]:
        return tallies(self.design, self.participants)

    @cached_property
    def reliabilities(self) -> list[Reliability]:
        """Within subjects, by condition, so that nobody is counted twice."""
        tasks = [task for each in self.participants for task in each.tasks]
        by_task = {"": [task.answers for task in tasks]}
        if self.design.subjects == "within":
            names = self.design.condition_names
            by_task = {name: [t.answers for t in tasks if t.condition == name] for name in names}
        by_participant = {"": [each.answers for each in self.participants]}
        return [
            self._reliability(scale, questions, by_task if name == "after_task" else by_participant)
            for name in QUESTIONNAIRES
            for scale, questions in self.design.scales(name).items()
            if len(questions) > 1
        ]

    def _reliability(
        self, scale: str, questions: list[Question], answers: dict[str, list[dict[str, str]]]
    ) -> Reliability:
        alphas = {}
        for name, given in answers.items():
            scores = [[q.score(each, self.design.points) for each in given] for q in questions]
            alphas[name] = statistics.cronbach_alpha(np.array(scores, float).T)
        return Reliability(scale_label(scale), len(questions), alphas)
