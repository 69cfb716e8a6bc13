"""What people have asked of their data, which an older backup must not undo."""

from typing import NamedTuple, Self

from recsite.catalog.storage.writing import batches
from recsite.shop.models import Erasure, Visit
from recsite.studies.models import Participant


class Wishes(NamedTuple):
    erased: set[str]  # digests
    opted_out: list[str]  # visits' keys
    purged: list[str]  # keys of participants with no recruiter's id

    @classmethod
    def now(cls) -> Self:
        return cls(
            set(Erasure.objects.values_list("digest", flat=True)),
            list(Visit.objects.filter(exportable=False).values_list("key", flat=True)),
            list(Participant.objects.filter(recruiter={}).values_list("key", flat=True)),
        )

    def honour(self) -> None:
        from recsite.shop import visits
        from recsite.studies.participants import participation

        for key in self._erased_among(Participant):
            participation.withdraw(Participant.objects.get(key=key))
        for keys in batches(self._erased_among(Visit)):
            visits.erase(Visit.objects.filter(key__in=keys))
        for keys in batches(self.opted_out):
            Visit.objects.filter(key__in=keys).update(exportable=False)
        for keys in batches(self.purged):
            Participant.objects.filter(key__in=keys).update(recruiter={})
        Erasure.objects.bulk_create(
            [Erasure(digest=digest) for digest in self.erased], ignore_conflicts=True
        )

    def _erased_among(self, model: type[Visit | Participant]) -> list[str]:
        keys = model.objects.values_list("key", flat=True).iterator()
        return [key for key in keys if Erasure.digest_of(key) in self.erased]
