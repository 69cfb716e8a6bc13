"""Who may work on a study beside its owner."""

from typing import Literal

from django.db import transaction
from django.db.models import Q, QuerySet

from critiquing.types import InputError
from recsite.accounts.models import User
from recsite.studies.journal import note
from recsite.studies.models import Coauthor, Note, Study

Role = Literal["owner", "editor", "reader"]
CHANGES = {"editor": "may edit", "reader": "may only read", "none": "is no longer a co-author"}


def studies_of(user: User) -> QuerySet[Study]:
    shared = Coauthor.objects.filter(user=user).values("study")
    return Study.objects.filter(user.owns() | Q(pk__in=shared))


def role_of(user: User, study: Study) -> Role:
    """In one of their studies."""
    if _owns(user, study):
        return "owner"
    return "editor" if study.coauthors.filter(user=user, edits=True).exists() else "reader"


@transaction.atomic
def set_role(study: Study, by: User, username: str, role: str) -> None:
    study = study.locked()
    if role not in CHANGES:
        raise InputError("Say whether they may edit or only read.")
    name = "".join(filter(str.isprintable, username)).strip()
    accounts = User.objects.filter(is_active=True)
    user = accounts.filter(username=name).first() or accounts.filter(username__iexact=name).first()
    if not user:
        raise InputError(f"There is no account “{name[:150]}”. Make one with `recsite invite`.")
    if _owns(user, study):
        raise InputError(f"{user.username} owns this study.")
    theirs = study.coauthors.filter(user=user)
    if role == (role_of(user, study) if theirs.exists() else "none"):
        return
    theirs.delete()
    if role != "none":
        study.coauthors.create(user=user, edits=role == "editor")
    note(study, by, Note.Kind.COAUTHOR, f"{user.username} {CHANGES[role]}")


def _owns(user: User, study: Study) -> bool:
    return study.owner_id == user.pk or (study.owner_id is None and user.is_superuser)
