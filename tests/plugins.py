"""Plug-ins, installed as pip leaves them: a module, and a folder of metadata."""

import re
import shutil
import sys
import tomllib
from importlib import invalidate_caches
from pathlib import Path

from critiquing import plugins

DOCS = Path(__file__).parents[1] / "docs"


def example(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]


class Packages:
    """A folder on the path. What it installs is the docs' example, unless told otherwise."""

    SOURCE = example("plugins.md", "python")
    PROJECT = tomllib.loads(example("plugins.md", "toml"))["project"]

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def install(self, source=SOURCE, **changes):
        project = self.PROJECT | changes
        about = self.folder / f"{project['name'].replace('-', '_')}-0.dist-info"
        about.mkdir(exist_ok=True)
        (about / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
        (about / "entry_points.txt").write_text(
            "".join(
                f"[{group}]\n" + "".join(f"{name} = {value}\n" for name, value in entries.items())
                for group, entries in project["entry-points"].items()
            )
        )
        (self.folder / "well_liked.py").write_text(source)
        self.restart()

    def uninstall(self):
        for about in self.folder.glob("*.dist-info"):
            shutil.rmtree(about)
        self.restart()

    def restart(self):
        sys.modules.pop("well_liked", None)
        plugins.installed.cache_clear()
        invalidate_caches()
