"""Accounts come only from one-time links."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from recsite.accounts.models import Invitation, User

LIFETIME = timedelta(days=7)
ADDRESS_FILE = "address"


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def invite() -> str:
    """The path of a new link. While there is no account, it makes the site's operator."""
    token = secrets.token_urlsafe(32)
    Invitation.objects.create(
        digest=_digest(token),
        expires=timezone.now() + LIFETIME,
        for_operator=not User.objects.exists(),
    )
    return reverse("accounts:join", args=[token])


def remember_address(address: str) -> None:
    """Where the site is being served, so that a command can print a link to it."""
    with suppress(OSError):  # with a database server, the folder need not be writable
        (settings.DATA_DIR / ADDRESS_FILE).write_text(address)


def site_address() -> str:
    """The public one, or else the one at which the site was last served."""
    file = settings.DATA_DIR / ADDRESS_FILE
    local = file.read_text() if file.is_file() else f"http://127.0.0.1:{settings.DEFAULT_PORT}"
    return settings.PUBLIC_URL or local


def still_open(token: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(digest=_digest(token), expires__gt=timezone.now())


@transaction.atomic
def accept(token: str, user: User) -> bool:
    """Spend the link on this account, unless someone else just has."""
    invitation = still_open(token).select_for_update().first()
    if invitation is None:
        return False
    user.is_superuser = invitation.for_operator
    user.save()
    invitation.delete()
    # Every start before the first account printed such a link, and logs keep them.
    Invitation.objects.filter(for_operator=True).delete()
    return True
