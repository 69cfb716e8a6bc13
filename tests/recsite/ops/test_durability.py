import pytest
from django.db import connection


@pytest.mark.skipif(connection.vendor != "sqlite", reason="These are SQLite's settings")
def test_a_commit_waits_for_the_disk_itself_on_macos_too(db):
    pragmas = {"synchronous": 2, "fullfsync": 1, "checkpoint_fullfsync": 1}
    with connection.cursor() as cursor:
        assert {name: cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas} == pragmas
