"""The record of a researcher's decisions, and of their peeks at a running study's data."""

from django.db import transaction
from django.utils import timezone

from recsite.accounts.models import User
from recsite.studies.models import DOUBLE_CLICK, Note, Participant, Study


def note(
    study: Study,
    user: User | None,
    kind: Note.Kind,
    text: str = "",
    participant: Participant | None = None,
) -> None:
    study.notes.create(
        user=user, kind=kind, text=text, participant=participant, finished=study.finished()
    )


@transaction.atomic
def record_peek(study: Study, user: User | None, what: str) -> None:
    """Note that real outcomes were seen while more could still come in."""
    if study.is_closed or not study.people().exists():
        return
    just_now = study.locked().notes.filter(created__gt=timezone.now() - DOUBLE_CLICK)
    same = just_now.filter(kind=Note.Kind.LOOKED, user=user, text=what, finished=study.finished())
    if not same.exists():
        note(study, user, Note.Kind.LOOKED, what)


def would_peek(study: Study) -> bool:
    """Whether the results hold outcomes that are new since the last peek, with more to come."""
    last = study.notes.filter(kind=Note.Kind.LOOKED).order_by("pk").last()
    since = last.created if last else study.created
    unseen = study.people().filter(status=Participant.Status.FINISHED, ended__gt=since)
    return not study.is_closed and unseen.exists()
