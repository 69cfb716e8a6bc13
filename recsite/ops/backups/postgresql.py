"""A backup of PostgreSQL is an archive of `pg_dump`, of which only our tables' rows are restored.

Its statements are written for a server as new as `pg_dump`, and for the owner of all that the
database holds. So the tables are made by our own migrations.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import IO, Any

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from critiquing.types import InputError

SIGNATURE = b"PGDMP"
COPY = re.compile(rb"COPY .+?\.(\w+) (\(.+\)) FROM stdin;\n")
END_OF_ROWS = b"\\.\n"


def dump(path: Path) -> None:
    (_, *target), secrets = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    with connection.cursor() as cursor:
        cursor.execute("SELECT quote_ident(current_schema())")
        (schema,) = cursor.fetchone()
    tables = [f"--table={schema}.{name}" for name in _tables(_models())]
    options = ["--format=custom", "--encoding=UTF8", f"--file={path}", *tables, *target]
    with _running("pg_dump", *options, secrets=secrets):
        pass


def migrations_in(path: Path) -> set[tuple[str, str]]:
    with _tables_in(path, "--table=django_migrations") as tables:
        fields = [row.decode().split("\t") for _, _, rows in tables for row in rows]
    return {(app, name) for _, app, name, _ in fields}


def load(path: Path) -> None:
    migrations = migrations_in(path)
    with transaction.atomic(), connection.wrap_database_errors, connection.cursor() as cursor:
        cursor.execute(f"DROP TABLE {', '.join(_tables(_models()))} CASCADE")
        executor = MigrationExecutor(connection)
        everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
        plan = [step for step in everything if (step[0].app_label, step[0].name) in migrations]
        executor.migrate(None, plan)
        ours = _tables(models := _models())
        cursor.execute(f"TRUNCATE {', '.join(ours)}")
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        with _tables_in(path, *(f"--table={name}" for name in ours)) as tables:
            for name, columns, rows in tables:
                with cursor.copy(f"COPY {name} {columns} FROM STDIN") as to:
                    for row in rows:
                        to.write(row)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    connection.cursor().execute(f"ANALYZE {', '.join(ours)}")


def _models() -> list[Any]:
    """Ours, as the release that made the database had them. It may hold others' tables too."""
    loader = MigrationLoader(connection)
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise InputError("The database is of a later version of Recsite. Upgrade first.")
    state = loader.project_state(list(loader.applied_migrations))
    return [MigrationRecorder.Migration, *state.apps.get_models(include_auto_created=True)]


def _tables(models: list[Any]) -> list[str]:
    return [model._meta.db_table for model in models]


@contextmanager
def _tables_in(path: Path, *options: str) -> Iterator[Iterator[tuple[str, str, Iterator[bytes]]]]:
    """Each table's name, columns and rows, as `COPY` takes them."""
    with _running("pg_restore", "--data-only", "--file=-", *options, str(path)) as lines:
        yield (
            (copy[1].decode(), copy[2].decode(), takewhile(END_OF_ROWS.__ne__, lines))
            for line in lines
            if (copy := COPY.fullmatch(line))
        )


@contextmanager
def _running(
    program: str, *options: str, secrets: dict[str, str] | None = None
) -> Iterator[IO[bytes]]:
    """The program's output. If it fails, so does the block."""
    if not shutil.which(program):
        raise InputError(f"{program} is not on the PATH. Install PostgreSQL's client programs.")
    call, env = [program, *options], os.environ | (secrets or {})
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(call, env=env, stdout=subprocess.PIPE, stderr=errors) as run,
    ):
        assert run.stdout
        yield run.stdout
        if run.wait():
            errors.seek(0)
            raise InputError(f"{program} failed: {errors.read().strip()}")
