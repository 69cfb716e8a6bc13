"""Accounts come only from one-time links."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from recsite.accounts.models import Invitation, User

LIFETIME = timedelta(days=7)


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
