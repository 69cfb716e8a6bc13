import os
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection

from recsite import command, server
from recsite.accounts import invitations
from recsite.accounts.models import User


class Command(command.Command):
    help = "Run the site and its background worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=settings.DEFAULT_PORT)
        parser.add_argument("--workers", type=int, default=min(os.cpu_count() or 1, 4))

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        address = settings.PUBLIC_URL or f"http://{host}:{port}"
        lines = [f"Recsite is at {address}/"]
        join = None if User.objects.exists() else address + invitations.invite()
        if join:
            lines.append(f"Make the first researcher account at {join}")
        self.report({"address": address, "join": join}, "\n".join(lines))
        self.stdout.flush()
        connection.close()
        server.serve(host, port, workers)
