"""The threads that run Django."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue

from django.db import connections

THREADS = 4
IDLE_SECONDS = 30


class Threads:
    """Each has one connection to the database, which only it can close, and does when idle."""

    def __init__(self) -> None:
        self._waiting = SimpleQueue[tuple[Future[None], Callable[[], None]]]()
        for _ in range(THREADS):
            threading.Thread(target=self._work, name="recsite-web", daemon=True).start()

    def submit(self, task: Callable[[], None]) -> Future[None]:
        self._waiting.put((done := Future[None](), task))
        return done

    def _work(self) -> None:
        while True:
            try:
                _run(*self._waiting.get(timeout=IDLE_SECONDS))
            except Empty:
                connections.close_all()


def _run(done: Future[None], task: Callable[[], None]) -> None:
    if done.set_running_or_notify_cancel():
        try:
            task()
        except BaseException as error:
            done.set_exception(error)
        else:
            done.set_result(None)
