"""Putting a backup back."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import DatabaseError, connection

from critiquing.types import InputError
from recsite.ops import database
from recsite.ops.backups import copies, sqlite
from recsite.ops.backups.wishes import Wishes
from recsite.ops.housekeeping import sqlite_files


class Restored(NamedTuple):
    replaced: Path | None  # None if there was no database
    wishes_known: bool  # whether the present database could say what people have erased
    restart: bool  # running servers, because the file or the secret key is another


def restore(path: Path, keep_present_as: Path) -> Restored:
    """Replace the database in one transaction, having checked the copy and saved the present."""
    _check(path)
    wishes = Wishes.noted()
    if database.is_damaged():
        _check_room(keep_present_as)
        done = Restored(keep_present_as, wishes_known=_salvage(wishes), restart=True)
        sqlite.set_aside(keep_present_as)
        database.prepare()
    elif database.exists():
        _check_room(keep_present_as)
        database.prepare()
        copies.write(keep_present_as)
        wishes.add_the_present()
        done = Restored(keep_present_as, wishes_known=True, restart=False)
    else:
        database.prepare()
        done = Restored(None, wishes_known=False, restart=False)
    key = settings.SECRET_KEY
    _replace(path, wishes)
    return done._replace(restart=done.restart or key != settings.SECRET_KEY)


def _check_room(path: Path) -> None:
    copies.check_free(path)
    if not os.access(path.parent, os.W_OK):
        raise InputError(
            f"The present database cannot be saved in {path.parent}. "
            "Name another place with --keep-as FILE."
        )


def _salvage(wishes: Wishes) -> bool:
    """Whether a damaged database could still give them all."""
    with suppress(DatabaseError):
        wishes.add_the_present()
        return True
    return False


def _check(path: Path) -> None:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    with path.open("rb") as file:
        if file.read(len(copies.BACKEND.SIGNATURE)) != copies.BACKEND.SIGNATURE:
            raise InputError(f"{path} is not a backup of a Recsite on {connection.display_name}.")
    migrations = copies.BACKEND.migrations_in(path)
    if ("catalog", "0001_initial") not in migrations:
        raise InputError(f"{path} is not a backup of a Recsite.")
    if migrations - database.known_migrations():
        raise InputError(f"{path} comes from a later version of Recsite. Upgrade first.")


def _replace(path: Path, wishes: Wishes) -> None:
    """Ctrl-C waits until what people erased is gone again."""
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        copies.BACKEND.load(path)
        database.prepare()
        wishes.honour()
        if connection.vendor == "sqlite" and sqlite_files.awaits_rewrite():
            sqlite_files.rewrite()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)
