"""`analysis.R`, run on an export, gives the figures of the Results tab."""

import math
import random
import shutil
import subprocess
from datetime import timedelta
from urllib.parse import unquote

import pandas as pd
import pytest
from django.utils import timezone
from pytest import approx

from explain.actions import Start
from explain.conversation import advance
from explain.settings import Settings
from recsite.catalog.models import StoredSnapshot
from recsite.catalog.storage import snapshots
from recsite.shop import visits
from recsite.shop.models import Step
from recsite.studies.analysis.funnel import Funnel
from recsite.studies.analysis.participant_data import data_of
from recsite.studies.analysis.results import Analysis
from recsite.studies.analysis.statistics import unequal_rates
from recsite.studies.design.questions import SEPARATOR
from recsite.studies.models import Answer, Participant
from tests.recsite.studies.helpers import NO_QUESTIONS, exported, make_study

pytestmark = pytest.mark.django_db(transaction=True)

NAMES = ["=A", 'B "\\ ', "NA", "Δ 😀", "E", "F"]
OPTIONS = ["-one", "two, or so", "três"]
QUESTIONS = {
    "background": [{"key": "age", "text": "Age", "type": "number", "required": False}],
    "after_task": [
        *(
            {"key": f"{scale}_{n}", "text": "So it is.", "scale": scale, "reversed": n == 1}
            for scale in ("trust", "if")
            for n in range(3)
        ),
        {"key": "order", "text": "Rank them", "type": "ranking", "options": OPTIONS},
        {"key": "effort", "text": "How hard?", "type": "slider", "limits": [-5, 5]},
    ],
    "closing": [
        {"key": "used", "text": "Which?", "type": "multiple", "options": OPTIONS},
        {"key": "best", "text": "Which one?", "type": "choice", "options": OPTIONS},
        {"key": "said", "text": "Anything else?", "type": "text"},
    ],
}
SAVE = """
source("analysis.R")
for (name in names(Filter(is.data.frame, results))) {
  table <- results[[name]]
  table[] <- lapply(table, function(x) if (is.character(x)) URLencode(x, TRUE, TRUE) else x)
  write.csv(table, paste0("r_", name, ".csv"), na = "", row.names = FALSE)
}
cat("\\n", c(results$attrition_p, NaN)[1])
"""


def r_has(*packages):
    libraries = ";".join(f"stopifnot(nzchar(system.file(package='{p}')))" for p in packages)
    return not subprocess.run(["Rscript", "-e", libraries], capture_output=True).returncode


def answer(question, rng, trait):
    if question.scale:
        level = min(max(round(3 + trait[question.scale] + rng.gauss(0, 0.6)), 1), 5)
        return str(6 - level if question.reversed else level)
    count = {"ranking": 3, "multiple": rng.randint(1, 2), "choice": 1}.get(question.type)
    if count:
        return SEPARATOR.join(rng.sample(question.options, count))
    return 'Fine,\n"thanks"' if question.type == "text" else rng.choice(["", "-2", "3.5", "4"])


def fill(study, people):
    """The rows that participants leave, made without the pages."""
    design, rng, now = study.design, random.Random(0), timezone.now()
    snapshot = StoredSnapshot(pk=study.pins.get().snapshot_id)
    turn = advance(snapshots.load(snapshot.pk), Settings(k=1), None, Start()).model_dump(
        mode="json"
    )
    for number in range(people):
        cell, own = number % len(design.cells), rng.gauss(0, 0.5)
        person = Participant.objects.create(
            cohort=study.cohort("real"),
            number=number,
            cell=cell,
            status="active" if number % 17 == 3 else "finished",
            consented=timezone.now() - timedelta(days=number % 2),  # and so dropped out, or not yet
            verdict=True if number == 4 else None,
        )
        given = [(0, q, {}) for q in design.background + design.closing]
        for position, (condition, _) in enumerate(design.cells[cell], 1):
            visit = visits.create_visit(snapshot, design.conditions[condition].settings)
            kinds = ["widen"] * rng.randrange(3) + ["choose"]
            Step.objects.bulk_create(
                Step(
                    visit=visit,
                    number=n,
                    origin=n,
                    kind=kind,
                    action={"product": "c1"},
                    state=turn["state"],
                    page=turn["page"],
                    token=f"{visit.pk} {n}",
                    created=visit.created + timedelta(seconds=rng.lognormvariate(4, 1)),
                )
                for n, kind in enumerate(kinds, 1)
            )
            person.tasks.create(position=position, visit=visit, final=rng.choice(["c1", "c2"]))
            trait = {"trust": own + rng.gauss(1 - condition / 2, 0.5), "if": rng.gauss(own, 0.6)}
            given += [(position, q, trait) for q in design.after_task]
        Answer.objects.bulk_create(
            Answer(
                participant=person, position=n, question=q.key, text=answer(q, rng, t), created=now
            )
            for n, q, t in given
        )


def run_r(study, folder):
    """Each table that the script makes, and the p-value of attrition."""
    exported(study).extractall(folder)
    (folder / "save.R").write_text(SAVE)
    done = subprocess.run(["Rscript", "save.R"], cwd=folder, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    tables = {
        path.stem[2:]: pd.read_csv(path, keep_default_na=False, na_values=[""]).map(
            lambda cell: unquote(cell) if isinstance(cell, str) else cell
        )
        for path in folder.glob("r_*.csv")
    }
    return tables, float(done.stdout.split()[-1])


def same(table, columns, ours, **keys):
    """R finds an odds ratio only roughly."""
    for name, value in keys.items():
        table = table[table[name] == value if value else table[name].isna()]
    (row,) = table[columns.split()].to_numpy(float)
    tolerance = 1e-2 if set(table.get("size", ())) == {"odds ratio"} else 1e-6
    assert list(ours) == approx(list(row), rel=tolerance, abs=1e-9, nan_ok=True), keys


def check_figures(analysis, r):
    for outcome in analysis.outcomes:
        for condition, _, (n, mean, sd, median) in outcome.arms:
            keys = {"outcome": outcome.key, "condition": condition}
            same(r["descriptives"], "n mean low high sd median", [n, *mean, sd, median], **keys)
        for factor, means in outcome.level_means.items():
            for level, mean in means.items():
                keys = {"outcome": outcome.key, "factor": factor.lower(), "level": level}
                same(r["levels"], "mean", [mean], **keys)
        for term, test in outcome.effects.items():
            if test:
                keys = {"outcome": outcome.key, "term": term.lower().replace("×", "x")}
                numbers = [test.f, *test.df, test.p, test.partial_eta_squared]
                same(r["effects"], "F df1 df2 p partial_eta_squared", numbers, **keys)
    for contrast in (each for pair in analysis.pairs for each in pair):
        keys = dict(
            zip(("condition", "baseline"), (a.condition for a in contrast.arms), strict=True)
        )
        test, none = contrast.test, [math.nan] * 3
        numbers = (
            [test.p, *test.effect, *(test.difference or none)] if test else [*none, *none, math.nan]
        )
        columns = "p effect effect_low effect_high difference difference_low difference_high"
        same(r["pairs"], columns, numbers, outcome=contrast.outcome, **keys)
    for finding in analysis.findings:
        keys = {"hypothesis": finding.label, "conclusion": finding.conclusion}
        same(r["hypotheses"], "holm", [finding.adjusted_p], **keys)
    for scale in analysis.reliabilities:
        for condition, alpha in scale.alphas.items():
            keys = {"scale": scale.label.lower().replace(" ", "_"), "condition": condition}
            same(r["reliability"], "alpha low high", alpha, **keys)


def check_answers(analysis, r):
    design = analysis.design
    groups = [", ".join(design.condition_names[n] for n in each) for each in design.crossing.groups]
    for question, columns in (each for part in analysis.answers.values() for each in part):
        names = design.condition_names if question in design.after_task else groups
        for among, column in zip(names, columns, strict=True):
            keys = {"question": question.key, "among": among}
            if column.numbers:
                same(
                    r["numbers"],
                    "n mean sd",
                    [column.n, column.numbers.mean[0], column.numbers.sd],
                    **keys,
                )
            for option in filter(column.options.get, question.options):
                same(
                    r["options"],
                    "n value",
                    [column.n, column.options[option]],
                    option=option,
                    **keys,
                )


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize(("second", "people"), [("within", 36), ("between", 66)])
def test_r_gives_our_figures_and_fits_its_models(
    client, catalog, researcher, tmp_path, second, people
):
    names = [each.strip() for each in NAMES]
    study = make_study(
        researcher,
        **QUESTIONS,
        exclusions={},
        factors=[{"name": "look", "subjects": "between"}, {"name": "model", "subjects": second}],
        conditions=[
            {"name": name, "levels": ["ab"[n % 2], "xyz"[n // 2]]} for n, name in enumerate(names)
        ],
        hypotheses=[
            {"statement": "It is.", "outcome": outcome, "condition": names[0], "baseline": names[n]}
            for outcome, n in (("trust", 4), ("switched", 1), ("seconds", 5))
        ],
    )
    fill(study, people)
    r, attrition_p = run_r(study, tmp_path)
    analysis = Analysis(study.design, list(data_of(study.cohort("real"))), with_exclusions=True)
    assert (
        all(each.effects for each in analysis.outcomes)
        and analysis.findings[0].conclusion == "supported"
    )
    check_figures(analysis, r)
    check_answers(analysis, r)
    counts = [(each.left, each.stayed) for each in Funnel(study.cohort("real")).conditions]
    assert attrition_p == approx(unequal_rates(*zip(*counts, strict=True)), rel=1e-6)

    page = client.post(f"{study.get_absolute_url()}results/").text
    assert all(question.text in page for question in study.design.questions.values())
    assert "Look × Model" in page and "&quot;thanks&quot;" in page and ">E</th>" in page

    if not r_has("lme4", "lavaan"):
        pytest.skip("The figures agree, but this R lacks lme4 or lavaan: see scripts/r.sh")
    trust = r["mixed"].query("outcome == 'trust'").set_index("term")
    assert trust.low["factor_model=x"] > 0 > trust.low["factor_look=a:factor_model=x"]
    assert len(r["loadings"]) == 6 and (r["loadings"]["est.std"] > 0.5).all()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize(("conditions", "people"), [(1, 6), (2, 3), (2, 14)])
def test_r_copes_with_a_bare_design_and_little_data(catalog, tmp_path, conditions, people):
    names = [{"name": name} for name in "AB"[:conditions]]
    study = make_study(**NO_QUESTIONS, conditions=names, exclusions={})
    fill(study, people)
    analysis = Analysis(study.design, list(data_of(study.cohort("real"))), with_exclusions=True)
    check_figures(analysis, run_r(study, tmp_path)[0])


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_says_what_to_do_when_nobody_is_left(catalog, tmp_path):
    def run(*options):
        exported(study).extractall(tmp_path)
        command = ["Rscript", "analysis.R", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    study = make_study(**NO_QUESTIONS, exclusions={})
    assert "For a pilot" in run().stderr
    fill(study, 3)
    study.people().update(verdict=True)
    assert "--no-exclusions" in run().stderr
    assert run("--no-exclusions").returncode == 0
