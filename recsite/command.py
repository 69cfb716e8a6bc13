"""What management commands share."""

import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError
from django.utils.text import get_text_list

from critiquing.types import InputError
from recsite import __version__
from recsite.cli import COMMANDS
from recsite.ops import database
from recsite.spreadsheet import csv_chunks


class Command(BaseCommand):
    """Prepares the database, offers `--json`, and reports bad input without a traceback."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color"),
    }
    needs_database = True
    creates_database = False  # or a shell that lacks the site's settings would use an empty one

    def get_version(self) -> str:
        return __version__

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        self.help = COMMANDS[subcommand]
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="Print only JSON.")
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.wants_json = options["json"]
        self.stderr.style_func = None  # progress goes there, and is no error
        try:
            if self.needs_database:
                if not self.creates_database:
                    database.require()
                database.prepare()
            return super().execute(*args, **options)
        except BrokenPipeError:
            raise SystemExit(1) from None
        except DatabaseError as error:
            damaged = "It is damaged. Put a backup back with `recsite restore FILE`."
            cause = damaged if database.is_damaged() else error
            raise CommandError(f"The database at {database.location()} failed: {cause}") from error
        except (InputError, OSError) as error:
            raise CommandError(error) from error

    def report(self, data: object, text: str) -> None:
        """Print the result: `data` under `--json`, and otherwise `text`."""
        self.stdout.write(json.dumps(data, allow_nan=False) if self.wants_json else text)

    def report_table(self, rows: Iterator[Sequence[object]]) -> None:
        """Print a header and its rows: as records under `--json`, and otherwise as UTF-8 CSV."""
        if self.wants_json:
            header = next(rows)
            self.report([dict(zip(header, row, strict=True)) for row in rows], "")
            return
        if reconfigure := getattr(self.stdout, "reconfigure", None):
            reconfigure(encoding="utf-8", newline="")
        for chunk in csv_chunks(rows):
            self.stdout.write(chunk, ending="")


def listed(counts: Mapping[str, int]) -> str:
    """Counts, by plural noun, in words."""
    return get_text_list(
        [
            f"1 {noun.replace('ies', 'y').removesuffix('s')}" if count == 1 else f"{count:,} {noun}"
            for noun, count in counts.items()
        ],
        "and",
    )


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A place to write, which takes this name only once it is complete and on the disk."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"This user may not write in {path.parent}.")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        yield (draft := Path(folder, "draft"))
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
