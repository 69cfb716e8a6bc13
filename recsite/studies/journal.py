"""The record of a researcher's decisions, and of their looks at a running study's data."""

from recsite.accounts.models import User
from recsite.studies.models import Note, Participant, Study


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


def record_look(study: Study, user: User | None, what: str) -> None:
    """Note that real outcomes were seen while more could still come in."""
    if not study.is_closed and study.people().exists():
        note(study, user, Note.Kind.LOOKED, what)


def may_look(study: Study) -> bool:
    """Whether the results as they stand can be seen without that being a new look."""
    last_look = study.notes.filter(kind=Note.Kind.LOOKED).order_by("pk").last()
    since = last_look.created if last_look else study.created
    unseen = study.people().filter(status=Participant.Status.FINISHED, ended__gt=since)
    return study.is_closed or not unseen.exists()
