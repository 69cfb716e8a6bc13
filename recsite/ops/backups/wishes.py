"""What people have asked of their data, which an older backup must not undo.

They are noted in the data folder before the database is replaced, so that they outlast a restore
that is cut short, or one of the wrong backup.
"""

from collections.abc import Iterable, Iterator
from typing import Self, TypeVar

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from pydantic import BaseModel

from recsite.catalog.storage.writing import batches
from recsite.command import whole_file
from recsite.embedding.models import OptOut
from recsite.shop import visits
from recsite.shop.models import Erasure, Visit
from recsite.studies.models import Participant
from recsite.studies.participants import participation

FILE = "wishes.json"

Row = TypeVar("Row", Visit, Participant)


class Wishes(BaseModel):
    erased: set[str] = set()  # these three hold digests of visits' and participants' keys
    not_exportable: set[str] = set()
    without_recruiter_id: set[str] = set()
    opted_out_sessions: set[str] = set()
    opted_out_frames: set[str] = set()

    @classmethod
    def noted(cls) -> Self:
        file = settings.DATA_DIR / FILE
        return cls.model_validate_json(file.read_bytes()) if file.exists() else cls()

    def add_the_present(self) -> None:
        """One kind after another, so that a damaged database gives what it can."""
        try:
            self.erased.update(Erasure.objects.values_list("digest", flat=True))
            self.not_exportable.update(_digests(Visit.objects.filter(exportable=False)))
            self.without_recruiter_id.update(_digests(Participant.objects.filter(recruiter={})))
            self.opted_out_frames.update(OptOut.objects.values_list("holder", flat=True))
            for session in Session.objects.iterator():
                if session.get_decoded().get("opted_out"):
                    self.opted_out_sessions.add(session.pk)
        finally:
            with whole_file(settings.DATA_DIR / FILE) as draft:
                draft.touch(mode=0o600)
                draft.write_text(self.model_dump_json())

    def honour(self) -> None:
        for people in _among(Participant, self.erased):
            for person in people:
                participation.withdraw(person)
        for some in _among(Visit, self.erased):
            visits.erase(some)
        for some in _among(Visit, self.not_exportable):
            some.update(exportable=False)
        for people in _among(Participant, self.without_recruiter_id):
            people.update(recruiter={})
        for key in self.opted_out_sessions:
            _opt_out(key)
        OptOut.objects.bulk_create(map(OptOut, self.opted_out_frames), ignore_conflicts=True)
        Erasure.objects.bulk_create(map(Erasure, self.erased), ignore_conflicts=True)


def _digests(rows: QuerySet[Visit] | QuerySet[Participant]) -> Iterable[str]:
    return map(Erasure.digest_of, rows.values_list("key", flat=True))


def _among(model: type[Row], digests: set[str]) -> Iterator[QuerySet[Row]]:
    keys = model.objects.values_list("key", flat=True)
    for some in batches([key for key in keys if Erasure.digest_of(key) in digests]):
        yield model.objects.filter(key__in=some)


def _opt_out(key: str) -> None:
    """The backup may be older than the session."""
    store = SessionStore(key)
    data = store.encode({**store.load(), "opted_out": True})
    Session(key, data, store.get_expiry_date()).save()
