import os
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection

from recsite import command
from recsite.accounts import invitations
from recsite.accounts.models import User
from recsite.catalog.samples import load_samples
from recsite.ops.serving import processes


class Command(command.Command):
    creates_database = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on.")
        parser.add_argument("--port", type=int, default=settings.DEFAULT_PORT)
        parser.add_argument(
            "--workers",
            type=int,
            default=min(os.cpu_count() or 1, 4),
            help="Web processes. The default is one a core, up to 4.",
        )

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        listener = processes.Listener.claim(host, port)
        load_samples()
        address = settings.PUBLIC_URL or listener.url
        invitations.remember_address(address)
        lines = [f"Recsite is at {address}/"]
        join = None if User.objects.exists() else address + invitations.invite()
        if join:
            lines.append(f"Make the first researcher account at {join}")
        connection.close()

        def announce() -> None:
            self.report({"address": address, "join": join}, "\n".join(lines))
            self.stdout.flush()

        processes.serve(listener, max(workers, 1), when_ready=announce)
