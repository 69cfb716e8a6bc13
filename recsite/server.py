"""The processes behind `serve`: web workers and the background worker."""

import multiprocessing
import os
import threading
from typing import Any

import django
from django.core.management import call_command
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

THREADS_PER_WORKER = 4


def serve(host: str, port: int, workers: int) -> None:
    """Run until interrupted."""
    multiprocessing.set_start_method("spawn", force=True)
    background = multiprocessing.Process(target=_work, name="recsite-worker")
    background.start()
    try:
        Granian(
            "recsite.wsgi:application",
            address=host,
            port=port,
            interface=Interfaces.WSGI,
            workers=workers,
            blocking_threads=THREADS_PER_WORKER,
            backpressure=1024,
            respawn_failed_workers=True,
            workers_kill_timeout=5,
            log_level=LogLevels.warning,
        ).serve(target_loader=_load_site)
    finally:
        background.terminate()


def _load_site(target: str) -> Any:
    _end_with_parent()
    from recsite.wsgi import application

    return application


def _work() -> None:
    _end_with_parent()
    django.setup()
    call_command("work")


def _end_with_parent() -> None:
    """A server that is killed outright must leave nothing that holds its port or its work."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
