"""What any release stored opens, whole, in this version."""

import hashlib
import json
import lzma
import random
import zipfile
from pathlib import Path

import pytest

from recsite import __version__
from tests.crowd import take_part
from tests.recsite.shop.shopper import Connection, Shopper
from tests.site.contents import exported_tables, write_small_catalog
from tests.sites import Site

RELEASES = ["1.0.0", "2.0.0"]


def unpack(name):
    return lzma.decompress((Path(__file__).parent / "releases" / f"{name}.xz").read_bytes())


def returning(site, session):
    shopper = Shopper(Connection(site.url))
    shopper.send.cookies["sessionid"] = session
    return shopper


@pytest.mark.parametrize("version", RELEASES)
def test_its_data_is_whole_and_its_people_carry_on(version, tmp_path):
    site, kept = Site(tmp_path), json.loads(unpack(f"{version}.json"))
    (tmp_path / "recsite.sqlite3").write_bytes(unpack(f"{version}.sqlite3"))

    tables = exported_tables(site)
    for name, rows in kept["tables"].items():
        for old, new in zip(rows, tables[name][: len(rows)], strict=True):  # exports are journalled
            assert old.items() <= new.items(), name

    with site.serving("--workers=1"):
        shopper = returning(site, kept["shopper"])
        for path, choices in kept["choices"].items():
            page = shopper.open(path)
            assert (page.status, page.buttons("choose:")) == (200, choices)
        page = shopper.open(next(iter(kept["choices"])))
        evidence = next(link for link in page.links if "/evidence/" in link)
        assert "<mark" in shopper.open(evidence).html
        assert shopper.post(*page.form(page.buttons("critique:")[0])).status == 200

        participant = returning(site, kept["participant"])
        page = participant.open(kept["task"])
        critiqued = participant.press(page.buttons("critique:")[0])
        assert participant.press(page.buttons("choose:")[0]).path.startswith("/take-part/")

    if version == "1.0.0":
        assert "Reviewers like you" not in critiqued.text and not critiqued.buttons("widen")
        assert_paused_by_the_upgrade(exported_tables(site), version)


def assert_paused_by_the_upgrade(tables, version):
    [pause] = [row for row in tables["study/journal.csv"] if row["kind"] == "paused"]
    assert f"upgrade from release {version}" in pause["text"]
    tasks = tables["study/tasks.csv"]
    assert {row["version"] for row in tasks} == {version, f"{version} {__version__}"}
    assert {row["priorities_lead"].lower() for row in tasks} == {"false"}


RESUME = """
from recsite.studies import lifecycle
study = lifecycle.find("senti-org")
lifecycle.move(study, None, lifecycle.Note.Kind.RESUMED)
print(study.cohort("real").get_absolute_url())
"""


def test_a_study_of_1_0_0_is_resumed_under_the_hash_that_it_was_launched_with(tmp_path):
    site, kept = Site(tmp_path), json.loads(unpack("1.0.0.json"))["tables"]
    (tmp_path / "recsite.sqlite3").write_bytes(unpack("1.0.0.sqlite3"))
    with site.serving("--workers=1"):
        entrance = site.run("shell", "-c", RESUME).stdout.split()[-1]
        list(take_part(Shopper(Connection(site.url)), entrance, random.Random(0)))

    *earlier, newcomer = people = exported_tables(site)["study/participants.csv"]
    assert (len(earlier), newcomer["status"]) == (len(kept["study/participants.csv"]), "finished")
    with zipfile.ZipFile(tmp_path / "study.zip") as export:
        digest = hashlib.sha256(export.read("design.toml")).hexdigest()
    assert digest in kept["study/journal.csv"][0]["text"]
    assert {person["design_sha256"] for person in people} == {digest}


@pytest.mark.parametrize("version", RELEASES)
def test_its_catalog_takes_an_update_that_can_be_undone(version, tmp_path):
    site = Site(tmp_path)
    (tmp_path / "recsite.sqlite3").write_bytes(unpack(f"{version}.sqlite3"))
    before = site.json("export_catalog", "cams")
    price = before[0]["price"] + 1
    (tmp_path / "prices.csv").write_text(f"id,price\n{before[0]['id']},{price}\n")
    summary = site.json("import_catalog", "cams", "--products=prices.csv", "--no-mining")
    assert summary["changes"].keys() == {"prices"}
    assert [row["zoom"] for row in site.json("export_catalog", "cams")] == [
        row["zoom"] for row in before
    ]
    again = site.json(*write_small_catalog(tmp_path), "--no-mining")
    assert (again["products"], again["reviews"]) == (len(before), summary["reviews"])
    for _ in range(2):
        site.run("revert_catalog", "cams")
    assert site.json("export_catalog", "cams") == before
