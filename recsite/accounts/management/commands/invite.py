from typing import Any

from recsite import command
from recsite.accounts import invitations


class Command(command.Command):
    creates_database = True

    def handle(self, *args: Any, **options: Any) -> None:
        path = invitations.invite()
        link = invitations.site_address() + path
        self.report({"link": link, "path": path}, link)
