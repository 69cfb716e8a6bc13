"""False alarms and power of the analysis, and the memory that a large export takes."""

import argparse
import os
import random
import sqlite3
import subprocess
import tempfile
import time
import zipfile
from contextlib import closing
from itertools import product
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import print_table, set_up_django
from tests.sites import Site

MORE_EVENTS = """
    WITH RECURSIVE more(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM more WHERE n < ?)
    INSERT INTO shop_event (visit_id, number, created, format, version, step, kind, product,
                            feature, detail)
    SELECT id, length + n, created, 1, '1.0.0', 2, 'seen', printf('c%03d', n % 194 + 1), '',
           json_object('on', 'results', 'ms_ago', abs(random()) % 5000)
    FROM shop_visit, more
"""
SHAPES = {"scale": "score", "switched": "yes_no", "seconds": "skewed", "cycles": "skewed"}
DESIGNS = {  # each factor's levels and kind; and the people in each group
    "3 between": ([(3, "between")], [30, 34, 26]),
    "3 within": ([(3, "within")], [36]),
    "2 x 2 between": ([(2, "between"), (2, "between")], [20, 26, 23, 17]),
    "2 x 2 within": ([(2, "within"), (2, "within")], [32]),
    "2 between x 2 within": ([(2, "between"), (2, "within")], [18, 22]),
    "2 between x 3 within": ([(2, "between"), (3, "within")], [27, 21]),
}


def simulated_study(design, effect, rng):
    """The data that simulated participants would leave, made without the pages."""
    from recsite.studies.analysis.measures import Effort
    from recsite.studies.analysis.participant_data import ParticipantData, TaskData
    from recsite.studies.models import Participant, Task
    from recsite.studies.participants.pilot import SimulatedParticipant, leanings

    for number in range(design.sample_size):
        person, cell = (
            SimulatedParticipant(design, None, rng),
            design.cells[number % len(design.cells)],
        )
        data = ParticipantData(design, Participant(), "finished", {})
        for position, (condition, scenario) in enumerate(cell, 1):
            name = design.conditions[condition].name
            person.leanings = leanings(design, name, effect)
            answers = {q.key: person.answer(q) for q in design.after_task}
            task = Task(position=position, final="b" if person.switches() else "a")
            effort = Effort(None, chosen="a")
            data.tasks.append(TaskData(design, task, name, scenario, effort, answers))
        yield data


def error_rates(studies):
    from recsite.studies.analysis.results import Analysis
    from recsite.studies.design.schema import ready_made

    rows, rng = [], random.Random(0)
    for subjects, people in (("between", 200), ("within", 100)):
        design = ready_made()["senti-org"].revised(subjects=subjects, sample_size=people)
        for effect, count in ((0, studies), (0.5, studies // 5)):
            plain, corrected = [], []
            for _ in range(count):
                found = Analysis(design, list(simulated_study(design, effect, rng)), False).findings
                plain.append([each.primary.test.p < 0.05 for each in found])
                corrected.append(any(each.conclusion != "not supported" for each in found))
            shares = [*np.mean(plain, axis=0), np.mean(corrected)]
            rows.append([f"{subjects}, {people}", effect, count, *(f"{s:.1%}" for s in shares)])
    header = ["Design", "Planted", "Studies", "H1, p < .05", "H2", "H3", "Any, after Holm"]
    print_table(header, rows)


def without_effect(outcome, people, conditions, rng):
    """(people, conditions), from each person's own level and the noise of each task."""
    level = rng.normal(0, 0.7, (people, 1)) + rng.normal(0, 0.6, (people, conditions))
    if outcome == "scale":
        statements = 3.6 + level[..., None] + rng.normal(0, 0.5, (*level.shape, 3))
        return statements.round().clip(1, 5).mean(axis=2)
    if outcome == "switched":
        return (level > 0.35).astype(float)
    return np.exp(5 + level) if outcome == "seconds" else rng.poisson(np.exp(level)).astype(float)


def factorial_false_alarms(studies):
    """The lowest and highest rate among the terms of each design, and the exact Mann-Whitney's."""
    from recsite.studies.analysis.anova import anova
    from recsite.studies.analysis.statistics import compare
    from recsite.studies.design.factors import Crossing, Factor

    rows, rng = [], np.random.default_rng(0)
    for name, (factors, sizes) in DESIGNS.items():
        crossing = Crossing(
            [Factor(name=f"f{n}", subjects=subjects) for n, (_, subjects) in enumerate(factors)],
            list(product(*(range(count) for count, _ in factors))),
        )
        given = np.array([np.isin(range(len(crossing.conditions)), g) for g in crossing.groups])
        given, cells = given.repeat(sizes, axis=0), []
        for outcome, shape in SHAPES.items():
            drawn = (without_effect(outcome, *given.shape, rng) for _ in range(studies))
            found = [anova(np.where(given, each, np.nan), shape, crossing) for each in drawn]
            rates = np.mean([[bool(t and t.p < 0.05) for t in tests] for tests in found], axis=0)
            cells.append(" to ".join(dict.fromkeys(f"{f(rates):.1%}" for f in (min, max))))
        rows.append([name, len(given), *cells])
    print_table(["Design", "People", *SHAPES], rows)
    rows = []
    for n in (5, 12, 30, 49):
        drawn = (without_effect("seconds", 2 * n, 1, rng).reshape(2, n) for _ in range(studies))
        rows.append(
            [n, f"{np.mean([compare(*each, 'skewed', False).p < 0.05 for each in drawn]):.1%}"]
        )
    print_table(["Exact Mann-Whitney, in each condition", "p < .05"], rows)


def export_memory(events):
    with tempfile.TemporaryDirectory() as folder:
        site, out = Site(folder), Path(folder, "export.zip")
        site.run("create_study", "senti-org")
        site.run("pilot_study", "senti-org", "--participants=50")
        with closing(sqlite3.connect(site.data_dir / "recsite.sqlite3")) as database, database:
            database.execute(MORE_EVENTS, [events // 50])
        command = [
            *site.program,
            "export_logs",
            "--study=senti-org",
            "--include-pilot",
            "--out",
            out,
        ]
        began = time.perf_counter()
        process = subprocess.Popen(command, env=site.env, stdout=subprocess.DEVNULL)
        usage, seconds = os.wait4(process.pid, 0)[2], time.perf_counter() - began
        with zipfile.ZipFile(out) as export:
            lines = sum(1 for _ in export.open("events.jsonl"))
        row = [lines, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime, seconds]
    print_table(["Events", "Peak memory (MB)", "CPU (s)", "Wall (s)"], [row])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--events", type=int, default=1_000_000)
    options = parser.parse_args()
    if options.events:
        export_memory(options.events)
    if options.studies:
        set_up_django()
        error_rates(options.studies)
        factorial_false_alarms(options.studies)
