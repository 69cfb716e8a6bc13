import lzma
import os
import random
import sqlite3
import stat
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests import crowd
from tests.postgres import PG_CTL, Postgres
from tests.recsite.shop.shopper import Connection, Shopper
from tests.sites import Site

RELEASE = Path(__file__).parent / "releases/1.0.0.sqlite3.xz"
NEWER_CLIENT = Path(os.environ.get("RECSITE_NEWER_POSTGRES", ".venv/postgres/bin")).absolute()
AS_RELEASE_1_0_0 = """
from django.core.management import call_command
for target in (["accounts", "0001"], ["studies", "0001"], ["sessions"]):
    call_command("migrate", *target)
"""


def refusal(site, *arguments):
    done = site.run(*arguments, check=False)
    assert done.returncode == 1 and done.stderr.startswith("CommandError"), done.stderr
    return done.stderr


def test_a_restore_while_the_site_runs_undoes_all_but_what_people_erased(sites, tmp_path):
    site, file = sites[0], tmp_path / "site.backup"
    shopper, eraser, participant = (Shopper(Connection(site.url)) for _ in range(3))
    kept, erased = shopper.start("cams"), eraser.start("cams")
    stages = crowd.take_part(participant, crowd.launch(site, "cams", 10), random.Random(0))
    next(stages), next(stages)
    personal_link = participant.page.path
    next(stage for stage in stages if stage == "task")
    said = site.run("backup", file).stdout
    assert "It holds 1 catalog, 1 study, 1 participant, 3 visits and 0 accounts." in said
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    later = shopper.press(kept.buttons("critique:")[0])
    eraser.open("/privacy/")
    eraser.press("erase")
    (newcomer := Shopper(Connection(site.url))).open("/privacy/")
    newcomer.press("opt_out")
    participant.open(f"{personal_link}withdraw/")
    participant.press("withdraw")

    restored = site.json("restore", file)
    assert (restored["participants"], restored["visits"], restored["restart"]) == (0, 1, False)
    assert shopper.open(later.path).status == eraser.open(erased.path).status == 404
    assert shopper.open(kept.path).buttons() == kept.buttons()
    assert newcomer.open("/privacy/").buttons() == ["opt_in"]

    assert Path(restored["replaced"]).parent == tmp_path
    site.run("restore", restored["replaced"])
    assert shopper.open(later.path).buttons() == later.buttons()
    assert shopper.press(later.buttons("choose:")[0]).status == 200


def test_a_bad_backup_changes_nothing(sites, tmp_path):
    site, file = sites[0], tmp_path / "site.backup"
    shopper = Shopper(Connection(site.url))
    site.run("backup", file)
    page = shopper.start("cams")
    assert "exists already" in refusal(site, "backup", file)
    for damaged in (b"not a backup", file.read_bytes()[: file.stat().st_size * 9 // 10]):
        file.write_bytes(damaged)
        assert refusal(site, "restore", file)
    assert shopper.open(page.path).status == 200


@pytest.mark.parametrize("sites", ["sqlite"], indirect=True)
def test_what_was_erased_leaves_every_file_within_seconds(sites):
    def readable():
        return any(b"axolotl" in file.read_bytes() for file in sites[0].data_dir.iterdir())

    shopper = Shopper(Connection(sites[0].url))
    shopper.start("cams", text="for filming my axolotl")
    assert readable()
    shopper.open("/privacy/")
    shopper.press("erase")
    deadline = time.monotonic() + 20
    while readable() and time.monotonic() < deadline:
        time.sleep(0.2)
    assert not readable()


@pytest.mark.parametrize("command", [["backup", "b"], ["export_logs"], ["changepassword", "x"]])
def test_a_command_in_a_shell_without_the_sites_settings_makes_nothing(command, tmp_path):
    site = Site(tmp_path, RECSITE_DATA_DIR=str(tmp_path / "elsewhere"))
    out = ["--out=visits.zip"] * (command == ["export_logs"])
    assert "There is no site's database at" in refusal(site, *command, *out)
    assert list(tmp_path.iterdir()) == []


def test_an_older_releases_database_is_backed_up_as_it_is_and_replaces_a_damaged_one(tmp_path):
    site, file = Site(tmp_path / "site"), tmp_path / "old.backup"
    database, released = site.data_dir / "recsite.sqlite3", lzma.decompress(RELEASE.read_bytes())
    database.write_bytes(released)
    assert site.json("backup", file)["participants"] == 2
    with closing(sqlite3.connect(database)) as unchanged:
        later = "SELECT name FROM django_migrations WHERE app = 'shop' AND name > '0002'"
        assert unchanged.execute(later).fetchall() == []

    database.write_bytes(damaged := b"scribbled over" + released[14:])
    assert "It is damaged" in refusal(site, "export_catalog", "cams")
    restored = site.json("restore", file)
    assert restored["participants"] == 2 and restored["restart"] and not restored["wishes_known"]
    assert Path(restored["replaced"]).read_bytes() == damaged
    with closing(sqlite3.connect(database)) as upgraded:
        assert upgraded.execute("PRAGMA auto_vacuum").fetchone() == (2,)


WISH = """
from recsite.studies.participants.participation import withdraw
withdraw(Participant.objects.first())
Visit.objects.update(exportable=False)
OptOut.objects.create(holder="frame")
"""
KILLED_WHILE_RESTORING = """
import os, pathlib
from recsite.ops.backups import restoring, wishes
wishes.Wishes.honour = lambda self: os._exit(0)
restoring.restore(pathlib.Path("before"), pathlib.Path("replaced"))
"""
LEFT = "print(Visit.objects.filter(exportable=True).count(), OptOut.objects.count())"


def test_wishes_outlast_a_restore_that_is_killed(tmp_path):
    site = Site(tmp_path)
    (tmp_path / "recsite.sqlite3").write_bytes(lzma.decompress(RELEASE.read_bytes()))
    site.run("backup", "before")
    site.run("work", "--once")
    site.run("shell", "-c", WISH + KILLED_WHILE_RESTORING)
    assert site.json("restore", "before")["participants"] == 1
    assert site.run("shell", "-c", LEFT).stdout.endswith("0 1\n")


@pytest.mark.skipif(not (PG_CTL and NEWER_CLIENT.is_dir()), reason="Run scripts/newer-postgres.sh")
def test_a_newer_pg_dump_and_what_others_own_in_the_database_are_no_obstacle(tmp_path):
    with Postgres("fsync=off") as server:
        server.sql(
            "CREATE ROLE site LOGIN",
            "GRANT CREATE ON SCHEMA public TO site",
            "CREATE EXTENSION pg_stat_statements",
            "CREATE TABLE others AS SELECT 1 AS secret",
        )
        url = server.url.replace("//postgres@", "//site@")
        path = f"{NEWER_CLIENT}{os.pathsep}{os.environ['PATH']}"
        site = Site(tmp_path, DATABASE_URL=url, PATH=path)
        site.run("shell", "-c", AS_RELEASE_1_0_0)
        assert "holds nothing" in refusal(site, "backup", "empty")
        server.sql(
            "INSERT INTO accounts_user VALUES (7, '', NULL, false, E'tab\\t\\n\\\\.\\n', "
            "'', '', '', false, true, now())"
        )
        site.run("backup", "ours")
        listing = subprocess.check_output([NEWER_CLIENT / "pg_restore", "-l", tmp_path / "ours"])
        assert b"DATA public catalog_snapshot" in listing and b"others" not in listing
        whole = [NEWER_CLIENT / "pg_dump", "-Fc", "-f", tmp_path / "whole", server.url]
        subprocess.run(whole, check=True)  # as release 1.0.0 made them
        for backup in ("ours", "whole"):
            server.sql("DELETE FROM accounts_user")
            assert site.json("restore", backup)["accounts"] == 1
        added = "print(User.objects.create_user('next').pk, User.objects.get(pk=7).username)"
        assert site.run("shell", "-c", added).stdout.endswith("8 tab\t\n\\.\n\n")
        server.sql("SELECT secret FROM others, pg_extension")
