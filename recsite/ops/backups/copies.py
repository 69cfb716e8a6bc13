"""Backing up and restoring, on either database."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet

from critiquing.types import InputError
from recsite.accounts.models import Invitation, User
from recsite.catalog.models import Catalog
from recsite.command import whole_file
from recsite.ops import database
from recsite.ops.backups import postgresql, sqlite
from recsite.ops.backups.wishes import Wishes
from recsite.shop.models import Visit
from recsite.studies.models import Participant, Study

BACKEND = sqlite if connection.vendor == "sqlite" else postgresql


def back_up(path: Path) -> dict[str, int]:
    """Write one consistent copy, and count what it holds."""
    held = contents()
    if not any(held.values()) and not Invitation.objects.exists():
        raise InputError(f"{database.location()} holds nothing. {database.ADVICE}")
    _write(path)
    return held


def contents() -> dict[str, int]:
    """By queries that every release's tables can answer, since a backup migrates nothing."""
    rows: dict[str, QuerySet[Any]] = {
        "catalogs": Catalog.objects.filter(deleted=False),
        "studies": Study.objects.all(),
        "participants": Participant.objects.filter(cohort__kind="real"),
        "visits": Visit.objects.all(),
        "accounts": User.objects.all(),
    }
    return {name: each.count() for name, each in rows.items()}


def restore(path: Path, keep_present_as: Path) -> bool:
    """Replace the database in one transaction, having checked the copy and saved the present.

    True if running servers must be restarted, because the file or the secret key is another.
    """
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    migrations = BACKEND.migrations_in(path)
    if ("catalog", "0001_initial") not in migrations:
        raise InputError(f"{path} is not a backup of a Recsite.")
    if migrations - database.known_migrations():
        raise InputError(f"{path} comes from a later version of Recsite. Upgrade first.")
    _check_free(keep_present_as)
    if damaged := connection.vendor == "sqlite" and sqlite.is_damaged():
        sqlite.set_aside(keep_present_as)
        database.prepare()
    else:
        database.prepare()
        _write(keep_present_as)
    wishes, key = Wishes.now(), settings.SECRET_KEY
    BACKEND.load(path)
    database.prepare()
    wishes.honour()
    return damaged or key != settings.SECRET_KEY


def _write(path: Path) -> None:
    _check_free(path)
    with whole_file(path) as draft:
        draft.touch(mode=0o600)
        BACKEND.dump(draft)


def _check_free(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists already. A backup never replaces a file.")
