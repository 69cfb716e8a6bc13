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
        return method

    @contextmanager
    def blamed(self, what: str) -> Iterator[None]:
        """Whatever its code raises becomes an error that names it."""
        try:
            yield
        except (Exception, SystemExit) as error:
            raise InputError(f"{self} {what}: {type(error).__name__}: {error}") from error

    @cached_property
    def fingerprint(self) -> str:
        """Once loaded: it changes with the version, and with an edit of the module."""
        file = getattr(sys.modules[self.entry.module], "__file__", None)
        source = Path(file).read_bytes() if file else b""
        return f"{self.version} {hashlib.sha256(source).hexdigest()}"


@cache
def installed(group: str) -> tuple[Plugin, ...]:
    from importlib.metadata import entry_points

    found = sorted(entry_points(group=group), key=lambda entry: entry.name)
    return tuple(Plugin(each, each.dist.name, each.dist.version) for each in found if each.dist)
