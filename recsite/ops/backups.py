"""Whole-database copies, taken and put back while the site runs."""

import os
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from django.db import connection
from django.db.migrations.loader import MigrationLoader

from critiquing.types import InputError
from recsite.command import whole_file


def back_up(path: Path) -> None:
    """Write one consistent copy."""
    if path.exists():
        raise InputError(f"{path} exists already. A backup never replaces a file.")
    with whole_file(path) as draft:
        draft.touch(mode=0o600)
        if connection.vendor == "sqlite":
            connection.cursor().execute("VACUUM INTO %s", [str(draft)])
        else:
            _run("pg_dump", "--format=custom", f"--file={draft}", connect=True)


def restore(path: Path, keep_present_as: Path) -> None:
    """Replace the database in one transaction, having checked the copy and saved the present."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    restore_from = _restore_sqlite if connection.vendor == "sqlite" else _restore_postgresql
    restore_from(path, keep_present_as)


def _restore_sqlite(path: Path, keep_present_as: Path) -> None:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as copy:
        try:
            (integrity,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
            migrations = set(copy.execute("SELECT app, name FROM django_migrations"))
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path} is not a backup of a Recsite on SQLite: {error}.") from error
        if integrity != "ok":
            raise InputError(f"{path} is damaged: {integrity}")
        _check_version(path, migrations)
        back_up(keep_present_as)
        copy.backup(connection.connection)


def _restore_postgresql(path: Path, keep_present_as: Path) -> None:
    rows = _run("pg_restore", "--data-only", "--table=django_migrations", "--file=-", str(path))
    fields = (line.split("\t") for line in rows.splitlines() if "\t" in line)
    _check_version(path, {(app, name) for _, app, name, _ in fields})
    tables = ", ".join(
        map(connection.ops.quote_name, connection.introspection.django_table_names(True))
    )
    with tempfile.TemporaryDirectory(dir=keep_present_as.parent) as folder:
        script = f"--file={folder}/restore.sql"
        _run("pg_restore", "--no-owner", "--no-privileges", script, str(path))
        back_up(keep_present_as)
        # pg_restore's own --clean would leave the tables of later migrations standing.
        drop = f"--command=DROP TABLE django_migrations, {tables} CASCADE"
        all_or_nothing = ["--single-transaction", "--set=ON_ERROR_STOP=1"]
        _run("psql", "-X", *all_or_nothing, drop, script, connect=True)


def _check_version(path: Path, migrations: set[tuple[str, str]]) -> None:
    if ("catalog", "0001_initial") not in migrations:
        raise InputError(f"{path} is not a backup of a Recsite.")
    if migrations - MigrationLoader(None).disk_migrations.keys():
        raise InputError(f"{path} comes from a later version of Recsite. Upgrade first.")


def _run(program: str, *options: str, connect: bool = False) -> str:
    (_, *target), secrets = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    done = subprocess.run(
        [program, *options, *(target if connect else [])],
        env=os.environ | (secrets or {}),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise InputError(f"{program} failed: {done.stderr.strip()}")
    return done.stdout
