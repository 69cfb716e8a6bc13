"""Taking computations forward, a step at a time, so that none holds up an import or another."""

import logging
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db import InterfaceError, OperationalError
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from critiquing.types import InputError
from recsite.catalog.models import (
    INDEX_ROLE,
    SERVER_FAULT,
    Catalog,
    Computation,
    Dataset,
    Indexing,
    Worker,
)

MOST_ATTEMPTS = 5

log = logging.getLogger(__name__)


def advance_next(worker: UUID) -> bool:
    """Take a step of the one that has waited longest. A step whose worker died is taken again."""
    kinds = (model for model in apps.get_models() if issubclass(model, Computation))
    firsts = (_free(kind, worker).order_by("touched").first() for kind in kinds)
    computation = min(filter(None, firsts), key=lambda each: each.touched, default=None)
    if not computation:
        return False
    unchanged = _free(type(computation), worker).filter(pk=computation.pk, done=computation.done)
    if unchanged.update(worker=worker, attempts=F("attempts") + 1, touched=Now()):
        outcome = _step(computation)
        held = type(computation)._default_manager.filter(pk=computation.pk, worker=worker)
        held.update(worker=None, touched=Now(), **outcome)
    return True


def order_indexing() -> bool:
    """Of a catalog from release 1.0.0, or one that was imported without mining."""
    shown = Dataset.objects.filter(pk__in=Catalog.objects.values("published__dataset"))
    if dataset := shown.filter(indexing=None).exclude(files__role=INDEX_ROLE).first():
        Indexing.objects.get_or_create({"total": 1}, dataset=dataset)
    return dataset is not None


def _free(kind: type[Computation], worker: UUID) -> QuerySet[Any]:
    others = Worker.objects.alive().exclude(pk=worker)
    waiting = kind._default_manager.filter(done__lt=F("total"), stopped=False, error="")
    return waiting.exclude(worker__in=others.values("pk"))


def _step(computation: Computation) -> dict[str, Any]:
    """The fields that it changes. A database fault leaves it to be tried again."""
    if computation.attempts >= MOST_ATTEMPTS:
        cause = "The server may be out of memory or disk space."
        return {"error": f"It was cut short {MOST_ATTEMPTS} times. {cause}"}
    try:
        results = [*computation.results, computation.step(computation.done)]
    except (OperationalError, InterfaceError):
        raise
    except InputError as error:
        return {"error": str(error)}
    except Exception:
        log.exception("%s failed", computation)
        return {"error": SERVER_FAULT}
    return {"results": results, "done": len(results), "attempts": 0}
