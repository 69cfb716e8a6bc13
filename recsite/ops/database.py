"""Make the database ready for use."""

import logging
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from filelock import FileLock

from critiquing.types import InputError
from recsite.accounts.models import SiteKey

MIGRATION_LOCK = 0x7265_6373
ADVICE = "Set RECSITE_DATA_DIR, or DATABASE_URL, as the site's server has it."
INCREMENTAL = 2  # what SQLite's `auto_vacuum` answers

log = logging.getLogger(__name__)


def sqlite_file(suffix: str = "") -> Path:
    return Path(f"{connection.settings_dict['NAME']}{suffix}")


def location() -> str:
    """For messages: it holds no password."""
    if connection.vendor == "sqlite":
        return str(sqlite_file())
    given = connection.settings_dict
    return f"{given['NAME']} on {given['HOST'] or 'this machine'}"


def exists() -> bool:
    if connection.vendor == "sqlite" and not sqlite_file().exists():
        return False  # connecting would make it
    return MigrationRecorder(connection).has_table()


def require() -> None:
    if not exists():
        raise InputError(
            f"There is no site's database at {location()}. {ADVICE} "
            "`recsite serve` or `recsite import_catalog` makes a new one."
        )


def is_damaged() -> bool:
    """Whether SQLite's file is."""
    if connection.vendor != "sqlite" or not sqlite_file().exists():
        return False
    try:
        with reading(sqlite_file()) as present:
            return present.execute("PRAGMA quick_check(1)").fetchone() != ("ok",)
    except sqlite3.DatabaseError as error:
        return not isinstance(error, sqlite3.OperationalError)


def reading(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True))


def known_migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).disk_migrations)


def prepare() -> None:
    """Create or migrate the database, and sign with the key that it holds."""
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if not executor.loader.applied_migrations:
                log.info("Making a new database at %s", location())
            _migrate()
    if not settings.OPERATOR_SECRET_KEY:
        key, _ = SiteKey.objects.get_or_create(pk=1, defaults={"value": secrets.token_urlsafe(50)})
        settings.SECRET_KEY = key.value


def pragma(statement: str) -> tuple[int, ...]:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {statement}")
        return tuple(cursor.fetchone() or ())


def _migrate() -> None:
    if connection.vendor == "postgresql":
        # Machines that start together share no file to lock. Closing the connection unlocks.
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    elif pragma("auto_vacuum") != (INCREMENTAL,):
        # Only then can free pages be given back a few at a time. It takes one rewrite.
        pragma("auto_vacuum=INCREMENTAL")
        connection.cursor().execute("VACUUM")
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    connection.close()
