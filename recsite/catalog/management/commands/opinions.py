"""Mine each line of a file."""

import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from critiquing.domain import load_domain
from critiquing.types import InputError
from explain.opinions import ENGINES, load_engine, mine_all
from recsite import command


class Command(command.Command):
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", help="UTF-8 text with one review a line, or - for standard input."
        )
        parser.add_argument("--domain", required=True, help="A built-in domain, or a TOML file.")
        parser.add_argument("--engine", choices=ENGINES, default="default")
        parser.add_argument("--scheduler", metavar="ADDRESS", help="Mine on this Dask cluster.")

    def handle(self, *args: Any, **options: Any) -> None:
        domain = load_domain(options["domain"])
        engine = load_engine(options["engine"], domain)
        lines = read_lines(options["file"])
        for found in mine_all(lines, engine.name, domain, scheduler=options["scheduler"]):
            scores = {key: score for key, (score, _) in engine.summarise(found).items()}
            self.stdout.write(json.dumps(scores))


def read_lines(name: str) -> Iterator[str]:
    with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                yield line.decode("utf-8-sig").rstrip("\r\n")
            except UnicodeDecodeError as error:
                raise InputError(f"Line {number} of {name} is not UTF-8 text.") from error
