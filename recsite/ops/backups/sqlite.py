"""A backup of SQLite is a database file."""

import shutil
import sqlite3
from pathlib import Path

from django.db import connection

from critiquing.types import InputError
from recsite.ops import database

SIGNATURE = b"SQLite format 3"


def dump(path: Path) -> None:
    connection.cursor().execute("VACUUM INTO %s", [str(path)])


def migrations_in(path: Path) -> set[tuple[str, str]]:
    try:
        with database.reading(path) as copy:
            (integrity,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
            migrations = set(copy.execute("SELECT app, name FROM django_migrations"))
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} cannot be read as a backup: {error}.") from error
    if integrity != "ok":
        raise InputError(f"{path} is damaged: {integrity}")
    return migrations


def load(path: Path) -> None:
    connection.ensure_connection()
    with database.reading(path) as copy:
        copy.backup(connection.connection)


def set_aside(path: Path) -> None:
    """Move the site's file away as it is, since a damaged one cannot be copied by SQLite."""
    connection.close()
    for suffix in ("", "-wal", "-shm"):
        if (file := database.sqlite_file(suffix)).exists():
            file.chmod(0o600)
            shutil.move(file, f"{path}{suffix}")
