from typing import Any

from django.conf import settings

from recsite import command
from recsite.accounts import invitations


class Command(command.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        path = invitations.invite()
        link = (settings.PUBLIC_URL or f"http://127.0.0.1:{settings.DEFAULT_PORT}") + path
        self.report({"link": link, "path": path}, link)
