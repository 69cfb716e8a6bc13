"""Writing many rows without keeping shoppers waiting, one writer to a catalog."""

import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import Error, IntegrityError, connection, models, transaction
from django.db.models.functions import Now

from recsite.catalog.models import Lease

T = TypeVar("T")

LEASE = timedelta(seconds=15)
RENEW_SECONDS = 3.0
BATCH_ROWS = 2000
ROWS_PER_STATEMENT = 80  # the oldest SQLite that Django supports takes 999 values

_pace = threading.local()


class Busy(Exception):
    """Another process is writing this catalog."""


def batches(items: Iterable[T], size: int = BATCH_ROWS) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


@contextmanager
def short_write() -> Iterator[None]:
    """A transaction. SQLite's one lock has no queue, so it is left free between two of these."""
    if connection.vendor == "sqlite":
        time.sleep(max(0.0, getattr(_pace, "next", 0.0) - time.monotonic()))
    with transaction.atomic():
        began = time.monotonic()
        yield
    ended = time.monotonic()
    _pace.next = ended + (ended - began) / 2


def keep_alive(sign_of_life: Callable[[], object], seconds: float, until: threading.Event) -> None:
    """Repeat a write in a thread, unless a caller's transaction hides its row from the thread."""

    def repeat() -> None:
        while not until.wait(seconds):
            with suppress(Error):
                sign_of_life()
            connection.close()

    if not connection.in_atomic_block:
        threading.Thread(target=repeat, daemon=True).start()


class Writer:
    """Holds a catalog's lease. Once another has taken it, nothing more can be written."""

    def __init__(self, catalog_id: int) -> None:
        self.catalog_id = catalog_id
        self._holder = uuid.uuid4()
        self._finished = threading.Event()

    def __enter__(self) -> "Writer":
        leases = Lease.objects.filter(pk=self.catalog_id)
        if leases.filter(until__gt=Now()).exists():
            raise Busy
        try:
            with transaction.atomic():
                leases.filter(until__lte=Now()).delete()
                leases.create(catalog_id=self.catalog_id, holder=self._holder, until=Now() + LEASE)
        except IntegrityError:
            raise Busy from None
        keep_alive(self._renew, RENEW_SECONDS, until=self._finished)
        return self

    def __exit__(self, *exception: object) -> None:
        self._finished.set()
        with suppress(Error):  # it will lapse
            self._lease.delete()

    @property
    def _lease(self) -> models.QuerySet[Lease]:
        return Lease.objects.filter(pk=self.catalog_id, holder=self._holder)

    def _renew(self) -> bool:
        return bool(self._lease.update(until=Now() + LEASE))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with short_write():
            if not self._renew():
                raise Busy
            yield

    def insert(self, model: type[models.Model], rows: Sequence[Sequence[Any]]) -> None:
        """Add rows that give every column in order, without the cost of model instances."""
        quote = connection.ops.quote_name
        columns = [quote(str(field.column)) for field in model._meta.concrete_fields]
        target = f"{quote(model._meta.db_table)} ({', '.join(columns)})"
        with self.transaction(), connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                with (
                    connection.wrap_database_errors,
                    cursor.copy(f"COPY {target} FROM STDIN") as to,
                ):
                    for row in rows:
                        to.write_row(row)
            else:
                places = f"({', '.join(['%s'] * len(columns))})"
                whole = len(rows) - len(rows) % ROWS_PER_STATEMENT
                for size, some in [(ROWS_PER_STATEMENT, rows[:whole]), (1, rows[whole:])]:
                    sql = f"INSERT INTO {target} VALUES {', '.join([places] * size)}"
                    values = chain.from_iterable(some)
                    cursor.executemany(sql, list(batches(values, size * len(columns))))

    def delete(self, rows: models.QuerySet[Any], field: str, values: Iterable[int]) -> None:
        """Delete those of `rows` whose `field` is one of `values`."""
        for batch in batches(values):
            with self.transaction():
                rows.filter(**{f"{field}__in": batch}).delete()
