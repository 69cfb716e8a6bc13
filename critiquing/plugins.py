"""Methods that installed packages offer through entry points."""

import hashlib
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from critiquing.types import InputError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")


@dataclass(frozen=True)
class Plugin:
    """One entry point. Its code is not imported until it is loaded."""

    entry: "EntryPoint"
    package: str
    version: str

    def __str__(self) -> str:
        return f"“{self.entry.name}” from the package {self.package} {self.version}"

    def load(self, kind: type) -> Any:
        with self.blamed("cannot be loaded"):
            if not NAME.fullmatch(self.entry.name):
                raise ValueError("a name has up to 40 letters, digits, hyphens and underscores")
            if not isinstance(method := self.entry.load(), kind):
                raise TypeError(f"{self.entry.value} is not a {kind.__module__}.{kind.__name__}")
            _ = self.digest  # now, while the files are the code that runs
        return method

    @contextmanager
    def blamed(self, what: str) -> Iterator[None]:
        """Whatever its code raises becomes an error that names it."""
        try:
            yield
        except (Exception, SystemExit) as error:
            raise InputError(f"{self} {what}: {type(error).__name__}: {error}") from error

    @cached_property
    def digest(self) -> str:
        """Once loaded: the SHA-256 of its module or, if that is in a package, of all its files."""
        top = sys.modules[self.entry.module.partition(".")[0]]
        folders = map(Path, getattr(top, "__path__", ()))
        files = sorted(file for each in folders for file in _own_files(each))
        if not files and (own := getattr(top, "__file__", None)):
            files = [Path(own)]
        digest = hashlib.sha256()
        for place, file in enumerate(files):
            digest.update(b"\0" * bool(place))
            with file.open("rb") as opened:
                hashlib.file_digest(opened, lambda: digest)
        return digest.hexdigest()

    @property
    def fingerprint(self) -> str:
        return f"{self.version} {self.digest}"


def _own_files(package: Path) -> Iterator[Path]:
    """Its code and data, without what Python, editors and version control leave beside them."""
    for file in package.rglob("*"):
        parts = file.relative_to(package).parts
        if file.is_file() and not any(p.startswith(".") or p == "__pycache__" for p in parts):
            yield file


@cache
def installed(group: str) -> tuple[Plugin, ...]:
    from importlib.metadata import entry_points

    found = sorted(entry_points(group=group), key=lambda entry: entry.name)
    return tuple(Plugin(each, each.dist.name, each.dist.version) for each in found if each.dist)
