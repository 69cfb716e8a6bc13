"""Making a backup, on either database."""

from pathlib import Path
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from critiquing.types import InputError
from recsite.accounts.models import Invitation, User
from recsite.catalog.models import Catalog
from recsite.command import whole_file
from recsite.ops import database
from recsite.ops.backups import postgresql, sqlite
from recsite.shop.models import Visit
from recsite.studies.models import Participant, Study

BACKEND = sqlite if connection.vendor == "sqlite" else postgresql


def back_up(path: Path) -> dict[str, int]:
    """Write one consistent copy, and count what it holds."""
    held = contents()
    if not any(held.values()) and not Invitation.objects.exists():
        raise InputError(f"{database.location()} holds nothing. {database.ADVICE}")
    write(path)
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


def write(path: Path) -> None:
    check_free(path)
    with whole_file(path) as draft:
        draft.touch(mode=0o600)
        BACKEND.dump(draft)


def check_free(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists already. A backup never replaces a file.")
