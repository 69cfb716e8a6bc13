"""The processes behind `serve`: web workers and the background worker."""

import ipaddress
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection
from typing import Any, NamedTuple, Self

import django
from django.conf import settings
from django.core.management import call_command
from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from critiquing.types import InputError


class Listener(NamedTuple):
    """Where the site listens."""

    ip: ipaddress.IPv4Address | ipaddress.IPv6Address
    port: int

    @classmethod
    def claim(cls, host: str, port: int) -> Self:
        """Check that the port is free: Granian would share it with another site, unnoticed."""
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            with socket.create_server((host, port), family=family) as probe:
                ip, port = probe.getsockname()[:2]
        except (OSError, OverflowError) as error:
            raise InputError(f"Cannot listen on {host}, port {port}: {error}") from error
        return cls(ipaddress.ip_address(ip), port)

    @property
    def host(self) -> str:
        """How this machine reaches it."""
        return "localhost" if self.ip.is_unspecified else str(self.ip)

    @property
    def url(self) -> str:
        return f"http://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"


def serve(listener: Listener, workers: int, when_ready: Callable[[], None]) -> None:
    """Run until interrupted."""
    if not settings.PUBLIC_URL and str(listener.ip) not in ("127.0.0.1", "::1"):
        os.environ["RECSITE_ANY_HOST"] = "1"  # a lab's machines reach it by names we cannot know
    multiprocessing.set_start_method("spawn", force=True)
    stopping = threading.Event()
    supervisor = threading.Thread(target=_keep_worker_running, args=(stopping,))
    supervisor.start()
    threading.Thread(target=_await_site, args=(listener, when_ready), daemon=True).start()
    try:
        Granian(
            "recsite.wsgi:application",
            address=str(listener.ip),
            port=listener.port,
            interface=Interfaces.ASGINL,
            http=HTTPModes.http1,
            websockets=False,
            workers=workers,
            backpressure=1024,
            respawn_failed_workers=True,
            workers_kill_timeout=5,
            log_level=LogLevels.warning,
        ).serve(target_loader=_load_site)
    finally:
        stopping.set()
        supervisor.join()


def _keep_worker_running(stopping: threading.Event) -> None:
    while not stopping.is_set():
        worker = multiprocessing.Process(target=_work, name="recsite-worker")
        worker.start()
        while not stopping.wait(1) and worker.is_alive():
            pass
        worker.kill()  # its work resumes from the database


def _await_site(listener: Listener, when_ready: Callable[[], None]) -> None:
    while True:
        with suppress(OSError):
            probe = HTTPConnection(listener.host, listener.port)
            probe.request("GET", "/health")
            probe.getresponse().close()
            return when_ready()
        time.sleep(0.05)


def _load_site(target: str) -> Any:
    _end_with_parent()
    application = import_string("recsite.wsgi.application")  # which sets Django up
    return import_string("recsite.ops.serving.front.Front")(application)


def _work() -> None:
    _end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on
    os.nice(10)  # shoppers come before imports
    django.setup()
    call_command("work")


def _end_with_parent() -> None:
    """A server that is killed outright must leave nothing that holds its port or its work."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
