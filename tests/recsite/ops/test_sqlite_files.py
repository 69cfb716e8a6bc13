import io
import sqlite3
import subprocess
from contextlib import closing

import pytest
from django.db import connection

from recsite.catalog.models import File
from recsite.catalog.storage import files
from recsite.ops import database
from recsite.ops.housekeeping import sqlite_files
from recsite.shop.models import Erasure

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="These files are SQLite's"),
]


def on_disk():
    """Read by another process: closing a file here would drop SQLite's locks on it."""
    paths = [database.sqlite_file(), database.sqlite_file("-wal")]
    return subprocess.run(["cat", *paths], capture_output=True).stdout


def test_a_piece_that_a_row_left_behind_goes_once_the_site_is_quiet(monkeypatch):
    """SQLite leaves one for about a row in a thousand. Here it is told to."""
    File.objects.bulk_create(File(name=name) for name in ("first", "left behind", "last"))
    database.pragma("secure_delete=OFF")
    File.objects.filter(name="left behind").delete()
    database.pragma("secure_delete=ON")
    Erasure.record("someone")

    scrub = sqlite_files.Scrubber()
    scrub()
    scrub()
    assert b"left behind" in on_disk()
    monkeypatch.setattr(sqlite_files, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sqlite_files, "QUIET_SECONDS_PER_BYTE", 0)
    scrub()
    assert b"left behind" not in on_disk() and not sqlite_files.awaits_rewrite()


def test_the_log_is_emptied_as_soon_as_a_long_reader_has_finished():
    File.objects.create(name="a secret")
    with closing(sqlite3.connect(database.sqlite_file())) as export:
        export.executescript("BEGIN; SELECT count(*) FROM catalog_file")
        File.objects.all().delete()
        sqlite_files.empty_log()
        assert export.execute("SELECT name FROM catalog_file").fetchall() == [("a secret",)]
    sqlite_files.empty_log()
    assert b"a secret" not in on_disk()
    assert database.pragma("busy_timeout") == (20_000,)


def test_free_pages_go_back_to_the_disk():
    database.pragma("auto_vacuum=INCREMENTAL")
    sqlite_files.rewrite()
    files.save(io.BytesIO(bytes(5_000_000)), "large")
    files.delete(File.objects.get())
    sqlite_files.empty_log()
    before = database.sqlite_file().stat().st_size
    sqlite_files.give_back_free_pages()
    assert before - database.sqlite_file().stat().st_size > 5_000_000
    assert sqlite_files.free_bytes() == 0
