"""What any release stored opens, whole, in this version."""

import json
import lzma
from pathlib import Path

import pytest

from recsite import __version__
from tests.recsite.shop.shopper import Connection, Shopper
from tests.site.contents import exported_tables
from tests.sites import Site

RELEASES = ["1.0.0"]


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
        assert "Reviewers like you" not in participant.press(page.buttons("critique:")[0]).text
        assert not participant.page.buttons("widen")
        assert participant.press(page.buttons("choose:")[0]).path.startswith("/take-part/")

    tables = exported_tables(site)
    [pause] = [row for row in tables["study/journal.csv"] if row["kind"] == "paused"]
    assert f"upgrade from release {version}" in pause["text"]
    tasks = tables["study/tasks.csv"]
    assert {row["version"] for row in tasks} == {version, f"{version} {__version__}"}
    assert {row["priorities_lead"].lower() for row in tasks} == {"false"}
