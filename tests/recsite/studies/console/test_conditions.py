import hashlib
import json
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client

from critiquing.types import InputError
from recsite.catalog.storage import snapshots
from recsite.shop.models import Step
from recsite.studies import lifecycle
from recsite.studies.design import schema
from recsite.studies.design.forms.factors import FactorForm
from tests.plugins import example
from tests.recsite.catalog.catalogs import make_catalog
from tests.recsite.studies.helpers import (
    NO_QUESTIONS,
    Walker,
    exported,
    likenesses,
    make_study,
    table,
)

MIXED = example("factors.md", "toml")
INTERFACES = ["senti-org", "org"]


def cross(client, study, **fields):
    study.refresh_from_db()
    usual = {name: "between" for name in FactorForm(None, study).fields if "_subjects" in name}
    path = f"{study.get_absolute_url()}factors/"
    response = client.post(path, usual | {"based_on": study.digest} | fields)
    study.refresh_from_db()
    return response.text


def differing(*settings):
    conditions = [{"name": f"C{n}", "settings": each} for n, each in enumerate(settings)]
    return {**NO_QUESTIONS, "conditions": conditions}


def test_a_mixed_design_counterbalances_within_each_group():
    design = schema.read(MIXED.encode())
    orders = Counter(tuple(design.conditions[t.condition].name for t in c) for c in design.cells)
    assert orders == {("A1", "A2"): 2, ("A2", "A1"): 2, ("B1", "B2"): 2, ("B2", "B1"): 2}
    assert design.are_paired("A1", "A2") and not design.are_paired("A1", "B1")
    assert design.subjects == "within" and schema.parse(design.to_toml()) == design


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ('["org", "popular"]', '["org", "lcrm"]', "one condition for each combination"),
        ('["org", "popular"]', '["org"]', "one level for each factor"),
        ('"popular"]', '"lcrm"]', "“model” needs two or more levels"),
        ('name = "model"', 'name = "interface"', "a name of its own"),
        ('"org", recommender = "lcrm"', '"list", recommender = "lcrm"', "agree in that setting"),
        (', subjects = "within"', "", "factors.1.subjects"),
        ('recommender = "popular"', 'recommender = "gone"', "install its package"),
    ],
)
def test_a_faulty_factorial_design_is_refused(old, new, why):
    with pytest.raises(InputError, match=why):
        schema.read(MIXED.replace(old, new).encode())


def test_crossing_makes_the_conditions_and_keeps_the_hypotheses(client, catalog, researcher):
    study = make_study(researcher, launch=False)
    cross(
        client,
        study,
        interface=INTERFACES,
        resemblance=["yes", "no"],
        resemblance_subjects="within",
    )
    design = study.design
    assert [(c.settings.interface, c.settings.resemblance) for c in design.conditions] == [
        *(("senti-org", True), ("senti-org", False), ("org", True), ("org", False))
    ]
    assert design.crossing.groups == [(0, 1), (2, 3)]
    assert {(h.condition, h.baseline) for h in design.hypotheses} == {
        ("senti-org + resemblance", "org + resemblance")
    }
    assert "no longer differ" in cross(client, study, resemblance=["yes", "no"])
    assert "two or more levels" in cross(client, study, interface=INTERFACES, own_name="a", own="b")
    many = ["lcrm", "popular", "random", "lcrm-plus", "prm-knn"]
    assert "10 conditions" in cross(client, study, interface=INTERFACES, recommender=many)
    assert f'value="{study.digest}"' in cross(client, study, interface=INTERFACES, based_on="old")
    assert study.design == design
    cross(
        client,
        study,
        interface=INTERFACES,
        own_name="Time pressure",
        own="low\nhigh",
        rule=["published"],
    )
    assert {each.settings.rule for each in study.design.conditions} == {"published"}
    assert study.design.factors[1].name == "time_pressure"
    assert list(study.design.differences()) == ["interface"]
    cross(client, study)
    assert not study.design.factors and len(study.design.cells) == 4


@pytest.mark.django_db(transaction=True)
def test_a_launch_records_a_plugin_and_the_study_outlives_it(client, catalog, researcher, packages):
    packages.install()
    study = make_study(researcher, launch=False, exclusions={})
    cross(
        client,
        study,
        interface=INTERFACES,
        recommender=["lcrm", "well-liked"],
        recommender_subjects="within",
    )
    lifecycle.launch(study, researcher, study.digest)
    study.refresh_from_db()
    Walker(study).finish()
    here = study.get_absolute_url()
    packages.install(version="0.2")
    assert "0.1, but is now from recsite-well-liked 0.2" in client.get(here).text

    packages.uninstall()
    for cached in (schema.parse, snapshots.load):
        cached.cache_clear()
    code = hashlib.sha256(packages.SOURCE.encode()).hexdigest()
    assert f"liked 0.1, code SHA-256 {code} (at launch). Nobody can enter" in client.get(here).text
    assert "not open just now" in Client().get(study.cohort("real").get_absolute_url()).text
    for page in ("design/", "monitor/", "monitor/real/1/", "overlap/", "methods/"):
        assert client.get(here + page).status_code == 200
    for position in (1, 2):
        for page in range(1, 5):
            replay = client.get(f"{here}monitor/real/1/task/{position}/", {"page": page})
            assert replay.status_code == 200
    assert "1 participant analysed" in client.post(f"{here}results/").text
    export = exported(study)
    assert {row["factor_recommender"] for row in table(export, "tasks")} == {"lcrm", "well-liked"}
    assert {
        "setting": "recommender",
        "name": "well-liked",
        "package": "recsite-well-liked",
        "version": "0.1",
        "code_sha256": code,
    } in json.loads(export.read("datapackage.json"))["study"]["methods"]


def is_open(study):
    return "not open just now" not in Client().get(study.cohort("real").get_absolute_url()).text


def restart_with(packages, source):
    packages.install(source)
    snapshots.load.cache_clear()


@pytest.mark.parametrize("method", [{"recommender": "well-liked"}, {"rule": "commonest"}])
def test_an_edited_plugin_stops_entry_until_it_is_accepted(
    client, catalog, researcher, packages, method
):
    packages.install()
    study = make_study(researcher, **differing(method))
    here, edited = study.get_absolute_url(), packages.SOURCE.replace("> 3", "> 2")
    restart_with(packages, edited)
    page = client.get(here).text
    assert "has changed, though it is still" in page and "Go on with the changed" in page
    assert not is_open(study)
    restart_with(packages, packages.SOURCE)
    assert is_open(study)

    restart_with(packages, edited)
    if "recommender" in method:
        assert "recsite check_method" in client.post(f"{here}do/plugins/", follow=True).text
        call_command("check_method", "well-liked")
        assert not is_open(study)
    for _ in range(2):
        assert "Nobody can enter" not in client.post(f"{here}do/plugins/", follow=True).text
    assert hashlib.sha256(edited.encode()).hexdigest() in study.notes.get(kind="replaced").text
    assert Walker(study).finish().row.status == "finished"


def test_nobody_enters_while_a_fit_is_stale(client, catalog, researcher, packages):
    packages.install()
    study = make_study(researcher, **differing({"recommender": "well-liked"}))
    restart_with(packages, packages.SOURCE + "# edited\n")
    call_command("check_method", "well-liked")
    snapshots.published("cams").recommender("well-liked")
    restart_with(packages, packages.SOURCE)
    assert not is_open(study)
    assert "recsite check_method" in client.get(study.get_absolute_url()).text
    call_command("check_method", "well-liked")
    assert is_open(study)


def test_those_under_way_wait_while_a_plugin_differs(catalog, packages):
    packages.install()
    walker = Walker(make_study(**differing({"rule": "commonest"}))).until("task")
    walker.send(do="start")
    page = walker.page
    critique = page.hidden | {"do": page.verbs("critique:")[0]}
    restart_with(packages, packages.SOURCE + "# edited\n")
    held = walker.client.post(page.action, critique)
    assert held.status_code == 400 and "This study is paused" in held.text
    assert Step.objects.count() == 1
    restart_with(packages, packages.SOURCE)
    walker.fetch(page.action, critique)
    assert Step.objects.count() == 2


@pytest.mark.parametrize("name", ["helper.py", "weights.csv"])
def test_an_edit_anywhere_in_a_plugins_package_stops_entry(catalog, packages, name):
    packages.install()
    (package := packages.folder / "well_liked").mkdir()
    (package / "__init__.py").write_text(packages.SOURCE)
    (package / name).write_text("LEAST = 3")
    packages.restart()
    study = make_study(**differing({"rule": "commonest"}))
    (package / ".DS_Store").write_text("left by a file manager")
    packages.restart()
    assert is_open(study)
    (package / name).write_text("LEAST = 2")
    packages.restart()
    assert not is_open(study)


def test_an_owner_uploads_a_table_and_a_launch_needs_and_records_it(client, researcher):
    make_catalog("cams", owner=researcher)
    study = make_study(researcher, False, **differing({}, {"recommender": "scores:mine"}))
    with pytest.raises(InputError, match="“cams” has no table “scores:mine”"):
        lifecycle.launch(study, researcher, study.digest)
    content = b"product,score\nc1,2\n"
    fields = {"catalog": "cams", "name": "mine", "file": SimpleUploadedFile("a.csv", content)}
    said = client.post(f"{study.get_absolute_url()}methods/", fields, follow=True).text
    assert "1 of 12 products" in said
    assert "scores:mine" in client.get(f"{study.get_absolute_url()}design/conditions/0/").text
    lifecycle.launch(study, researcher, study.digest)
    assert hashlib.sha256(content).hexdigest() in study.notes.get().text


def test_nobody_adds_a_table_to_anothers_catalog(client, catalog, researcher):
    study, file = make_study(researcher, False), SimpleUploadedFile("a.csv", b"id,score\nc1,2\n")
    fields = {"catalog": "cams", "name": "mine", "file": file}
    page = client.post(f"{study.get_absolute_url()}methods/", fields, follow=True).text
    assert "Only a catalog's owner" in page and "scores:mine" not in page


def test_conditions_that_show_the_same_pages_are_warned_of(client, catalog, researcher):
    few = {"k": 4, "interface": "list"}
    by_lot = few | {"recommender": "random", "candidates": "recommender"}
    study = make_study(
        researcher, False, **differing(few, few | {"m": 2}, by_lot, few | {"interface": "org"})
    )
    same, lot, grouped = likenesses(study)[:3]
    assert same.overlap == (1, 1, None, 1) and same.nearly_the_same
    assert lot.overlap.products == pytest.approx(4 / 12, abs=0.15) and not lot.nearly_the_same
    assert same.overlap._replace(later=0.5).begins_alike and not lot.overlap.begins_alike
    assert grouped.seen == ["the interface"] and grouped.overlap.titles == 0
    page = client.get(f"{study.get_absolute_url()}overlap/").text
    assert page.count("show nearly the same pages") == 1
    lifecycle.revise(study, study.design.revised(**differing(few, by_lot)), study.digest)
    assert "0 of 2 rounds" in client.get(f"{study.get_absolute_url()}overlap/").text


def test_the_ready_made_conditions_differ_though_one_offers_no_opinions(catalog):
    (pair,) = likenesses(make_study(launch=False))
    assert pair.overlap.titles < 0.85 and not pair.nearly_the_same
