from typing import Any

from django.core.management.base import CommandParser

from critiquing.types import InputError
from recsite import command


class Command(command.Command):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?", help="Without it, every installed plug-in.")

    def handle(self, *args: Any, name: str | None, **options: Any) -> None:
        from critiquing.contract import check_recommender
        from critiquing.reviewers import METHODS
        from explain.categories import RULES
        from explain.categories.contract import check_rule
        from explain.settings import REGISTRIES
        from recsite.catalog.storage.methods import drop_stale_fits

        passed, lines, faults = [], [], []
        for kind, check in {"recommender": check_recommender, "rule": check_rule}.items():
            registry = REGISTRIES[kind]
            for each in registry.names():
                if each != name and (name or each in registry):
                    continue
                try:
                    check(each)
                except (AssertionError, InputError) as fault:
                    faults.append(str(fault))
                    continue
                passed.append({"kind": kind, "name": each})
                lines.append(f"The {kind} {registry.plugin(each) or each} keeps the contract.")
                if registry is METHODS and drop_stale_fits(each):
                    lines.append("It has changed, so it will be fitted anew. Restart the site.")
            faults += [] if name else registry.broken()
        if faults:
            raise InputError("\n".join([*dict.fromkeys(faults), *lines]))
        if not passed:
            raise InputError(
                f"No installed package offers {f'“{name}”' if name else 'a method'} under the "
                f"entry points {METHODS.group} or {RULES.group}."
            )
        self.report(passed, "\n".join(lines))
