import io
import json
import shutil
import subprocess
import zipfile

import frictionless
import pandas as pd
import pingouin
import pytest
from django.core.management import CommandError, call_command
from pytest import approx

from explain.actions import Start
from explain.settings import Settings
from recsite import __version__
from recsite.accounts.models import User
from recsite.catalog.models import Catalog
from recsite.catalog.storage import cleanup
from recsite.shop import visits
from recsite.shop.models import Event, Step
from recsite.studies.analysis.participant_data import data_of
from recsite.studies.analysis.results import Analysis
from recsite.studies.export import archive
from recsite.studies.participants import participation
from tests.recsite.catalog.catalogs import make_catalog
from tests.recsite.studies.helpers import PROLIFIC, Walker, exported, make_design, make_study, table

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("catalog")]
AWKWARD = "=1+1, \"quoted\";\n'é' 📷"


def validate(export, folder):
    export.extractall(folder)
    report = frictionless.validate(str(folder / "datapackage.json"))
    assert report.valid, report.flatten(["message"])


def test_a_study_exports_every_row_in_a_form_that_other_tools_read(tmp_path):
    study = make_study(subjects="within")
    walker = Walker(study).until("closing")
    walker.fill_in(study.design.closing, comments=AWKWARD)
    Walker(study).until("background")
    Walker(study).until("task")
    participation.withdraw(Walker(study).until("switching").row)
    export = exported(study)
    validate(export, tmp_path)

    package = json.loads(export.read("datapackage.json"))
    assert (package["recsite"]["version"], package["study"]["design_sha256"]) == (
        __version__,
        study.digest,
    )
    assert export.read("design.toml").decode() == study.source
    assert all(f["description"] for each in package["resources"] for f in each["schema"]["fields"])
    assert [row["status"] for row in table(export, "participants")] == [
        "finished",
        "active",
        "active",
    ]
    assert (
        table(export, "answers")[len(study.design.after_task) * 2 + 10]["answer"] == f"'{AWKWARD}"
    )
    assert [row["withdrawn"] for row in table(export, "withdrawals")] == ["1"]

    steps, events, shown = (
        pd.read_csv(tmp_path / f"{n}.csv") for n in ("steps", "events", "impressions")
    )
    assert (len(steps), len(events)) == (Step.objects.count(), Event.objects.count())
    for _, log in pd.concat([steps, events]).groupby("visit"):
        log = log.sort_values("number")
        assert list(log.number) == [*range(1, len(log) + 1)]
        assert pd.to_datetime(log.time).is_monotonic_increasing
    first = Step.objects.order_by("pk").first()
    on_first = shown[(shown.visit == first.visit_id) & (shown.step == first.number)]
    assert list(on_first["product"]) == list(visits.turn_of(first).page.shown)
    quick = pd.read_csv(tmp_path / "quick_critiques.csv")
    quick = quick[(quick.visit == first.visit_id) & (quick.step == first.number)]
    offered = [[each["label"], each["leaves"]] for each in first.page["quick"]]
    assert offered and quick[["label", "leaves"]].values.tolist() == offered
    lines = list(map(json.loads, export.read("events.jsonl").splitlines()))
    assert [line["detail"] for line in lines] == list(map(json.loads, events.detail))

    if shutil.which("Rscript"):
        script = 'for (f in Sys.glob("*.csv")) cat(nrow(read.csv(f)), "")'
        script += '; cat(class(read.csv("tasks.csv")$switched))'
        said = subprocess.check_output(["Rscript", "-e", script], cwd=tmp_path, text=True).split()
        counts = [str(len(table(export, path.stem))) for path in sorted(tmp_path.glob("*.csv"))]
        assert said == [*counts, "logical"]


def test_a_deleted_catalog_keeps_its_name_in_the_export():
    Walker(study := make_study()).until("switching")
    cleanup.withdraw(Catalog.objects.get(slug="cams"))
    assert {row["catalog"] for row in table(exported(study), "tasks")} == {"cams"}


def test_a_negative_number_is_exported_as_a_number_and_text_like_it_as_text():
    kinds = {"change": "number", "skipped": "number", "said": "text"}
    closing = [{"key": k, "text": "?", "type": t, "required": False} for k, t in kinds.items()]
    study = make_study(closing=closing)
    Walker(study).until("closing").fill_in(
        study.design.closing, change="-2.5", skipped="", said="-2+5"
    )
    answers = [row["answer"] for row in table(exported(study), "answers")]
    assert answers[-3:] == ["-2.5", "", "'-2+5"]


def test_pilots_previews_ids_and_private_links_stay_out_unless_asked_for():
    study = make_study(recruiting=PROLIFIC)
    real = Walker(study, study.cohort("real").get_absolute_url() + "?PROLIFIC_PID=member7").finish()
    Walker(study, kind="pilot").finish()
    participation.preview(study, 0)
    plain, full = exported(study), exported(study, pilot=True, ids=True)
    everything = b"".join(map(plain.read, plain.namelist())).decode()
    for secret in ("member7", "pilot-001", real.row.key, real.row.tasks.get().visit.key):
        assert secret not in everything
    assert len({row["visit"] for row in table(plain, "steps")}) == 1
    assert [
        (r["participant"], r["pilot"], r["prolific_pid"]) for r in table(full, "participants")
    ] == [*(("P001", "FALSE", "member7"), ("pilot-001", "TRUE", ""))]


def test_an_export_shows_one_moment_while_the_study_runs(tmp_path):
    study = make_study()
    leaver, slow = Walker(study).finish(), Walker(study).until("task")
    before = exported(study)
    chunks = archive.of_study(study, False, False)
    begun = next(chunks)
    participation.withdraw(leaver.row)
    slow.finish()
    during = zipfile.ZipFile(io.BytesIO(begun + b"".join(chunks)))
    for name in set(before.namelist()) - {"datapackage.json"}:
        assert during.read(name) == before.read(name), name


def test_ordinary_visits_are_the_owners_and_honour_opting_out(client, researcher, tmp_path):
    mine = make_catalog("mine", owner=researcher)
    theirs = make_catalog("theirs", owner=User.objects.create_user("other"))
    for token, (catalog, exportable) in enumerate([(mine, True), (mine, False), (theirs, True)]):
        visits.begin(catalog.published_id, Settings(), Start(), str(token), exportable)
    Walker(make_study(researcher, scenarios=[{"catalog": "mine", "text": "Shop."}])).finish()

    download = b"".join(client.get("/console/studies/visits.zip").streaming_content)
    export = zipfile.ZipFile(io.BytesIO(download))
    validate(export, tmp_path)
    assert [row["catalog"] for row in table(export, "tasks")] == ["mine"]
    assert [row["kind"] for row in table(export, "steps")] == ["start"]
    call_command("export_logs", out=tmp_path / "all.zip")
    everyones = table(zipfile.ZipFile(tmp_path / "all.zip"), "tasks")
    assert [row["catalog"] for row in everyones] == ["mine", "theirs"]


@pytest.mark.parametrize("subjects", ["between", "within"])
def test_a_planted_effect_is_found_and_the_results_equal_pingouin_on_the_export(subjects, tmp_path):
    study = make_study(launch=False, subjects=subjects)
    people = {"between": 30, "within": 15}[subjects]
    call_command("pilot_study", study.slug, participants=people, effect=2, dropout=0.05)
    call_command("export_logs", study=study.slug, include_pilot=True, out=tmp_path / "pilot.zip")
    export = zipfile.ZipFile(tmp_path / "pilot.zip")
    tasks = pd.read_csv(export.open("tasks.csv")).query("status == 'finished' and not excluded")
    results = Analysis(study.design, list(data_of(study.cohort("pilot"))), with_exclusions=True)
    assert [finding.conclusion for finding in results.findings[1:]] == ["supported", "supported"]

    def by_condition(column):
        return [tasks[column][tasks.condition == name] for name in ("Senti-ORG", "ORG")]

    paired, trust = subjects == "within", results.findings[1].primary.test
    expected = pingouin.ttest(*by_condition("score_trust"), paired=paired, correction=True)
    assert trust.p == approx(expected["p_val"].item())
    rates = [group.summary.mean.value for group in results.findings[0].primary.arms]
    assert rates == approx([group.mean() for group in by_condition("switched")])
    ps = [each.primary.test.p for each in results.findings]
    holm = pingouin.multicomp(ps, method="holm")[1]
    assert [each.adjusted_p for each in results.findings] == approx(holm)

    answers = pd.read_csv(export.open("answers.csv")).query("scale == 'trust'")
    answers = answers[answers.participant.isin(tasks.participant)]
    reversed_ones = answers[answers.reversed]
    assert (
        len(reversed_ones) and (reversed_ones.score == 6 - reversed_ones.answer.astype(int)).all()
    )
    alphas = next(each.alphas for each in results.reliabilities if each.label == "Trust")
    for condition, alpha in alphas.items():
        rows = answers[answers.condition == condition] if paired else answers
        wide = rows.pivot(index="participant", columns="question", values="score")
        assert alpha.value == approx(pingouin.cronbach_alpha(wide)[0])


def test_exporting_a_running_study_is_a_recorded_look(tmp_path):
    study = make_study()
    Walker(study).finish()
    call_command("export_logs", study=study.slug, out=tmp_path / "a.zip")
    journal = table(zipfile.ZipFile(tmp_path / "a.zip"), "journal")
    assert [(row["kind"], row["finished"]) for row in journal] == [
        ("launched", "0"),
        ("looked", "1"),
    ]


def test_a_design_file_is_launched_and_piloted_on_one_product_with_no_reviews(tmp_path, capsys):
    make_catalog("tiny", products=1, reviews_each=0)
    conditions = [{"name": "Senti-ORG"}, {"name": "ORG", "settings": {"learner": "none"}}]
    (tmp_path / "mine.toml").write_text(make_design(conditions=conditions).to_toml())
    call_command(
        "create_study", str(tmp_path / "mine.toml"), catalog="tiny", launch=True, json=True
    )
    made = json.loads(capsys.readouterr().out)
    assert (made["slug"], made["state"], made["catalogs"]) == ("mine", "open", ["tiny"])
    call_command("pilot_study", "mine", participants=2, json=True)
    assert json.loads(capsys.readouterr().out)["finished"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["export_logs", "--study=none", "--out=a.zip"], "no study 'none'"),
        (["export_logs", "--catalog=none", "--out=a.zip"], "no catalog 'none'"),
        (["export_logs", "--out=missing/a.zip"], "folder that exists"),
        (["create_study", "nothing"], "neither a file nor one of: senti-org"),
        (["create_study", "senti-org", "--launch"], "needs a contact"),
        (["create_study", "senti-org", "--catalog=none"], "no catalog “none”"),
        (["create_study", "senti-org", "--owner=none"], "no account 'none'"),
        (["pilot_study", "trial", "--participants=0"], "from 1 to"),
    ],
)
def test_commands_explain_bad_input_and_leave_nothing(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = make_study()
    with pytest.raises(CommandError, match=message):
        call_command(*arguments)
    assert list(type(study).objects.all()) == [study] and not any(tmp_path.iterdir())
