"""The `recsite` program."""

import ast
import os
import sys
import textwrap
from pathlib import Path

from recsite import __version__


def overview() -> str:
    """Our commands, each with the first sentence of its help, read without importing any."""
    lines = ["usage: recsite COMMAND [options]", ""]
    for path in sorted(Path(__file__).parent.glob("**/commands/[!_]*.py"), key=lambda p: p.stem):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        described = next(
            ast.literal_eval(node.value)
            for node in nodes
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "help"
        )
        summary = described.split(". ")[0].rstrip(".")
        lines += textwrap.wrap(f"  {path.stem:<22}{summary}", 100, subsequent_indent=" " * 24)
    lines += [
        "",
        "`recsite COMMAND --help` gives a command's options; `recsite help` adds Django's.",
    ]
    return "\n".join(lines)


def main() -> None:
    if sys.argv[1:] in ([], ["--help"], ["-h"]):
        return print(overview())
    if sys.argv[1:] == ["--version"]:
        return print(__version__)
    os.environ["DJANGO_SETTINGS_MODULE"] = "recsite.settings"
    # Our arrays are small and our parallelism is by process: BLAS threads would only contend.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    from django.core.management import execute_from_command_line

    return execute_from_command_line(sys.argv)
