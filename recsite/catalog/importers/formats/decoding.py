"""A file's bytes, unpacked within the limits, and decoded into text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

import chardet

from critiquing.types import InputError, Remedy
from recsite.catalog.importers import limits

GZIP = b"\x1f\x8b"
# Not cp1250, which the detector prefers even for Portuguese, or for prices in pounds.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "mac-roman"),
    *("koi8-r", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
DAMAGE = (OSError, EOFError, zlib.error)
BLOCK_BYTES = 64 * 1024
SAMPLE_BYTES = 8 * limits.MEGABYTE

_ACCENTED = re.compile(r"[A-Za-z]{0,15}+[^\x00-\x7f][^\x00-/:-@]{0,15}")


class _Unpacked(io.RawIOBase):
    """The content of a gzipped file, refused as soon as it outgrows the limits."""

    def __init__(self, packed: IO[bytes], name: str) -> None:
        self._packed, self._name = packed, name
        self._content = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._content.readinto(buffer)
        size = self._content.tell()
        if size > limits.UNPACKED_BYTES:
            most = f"{limits.UNPACKED_BYTES // limits.GIGABYTE} GB"
        elif size > max(4 * limits.MEGABYTE, limits.PACKING_RATIO * self._packed.tell()):
            most = f"{limits.PACKING_RATIO} times its size"
        else:
            return count
        raise InputError(f"unpacks to more than {most}.", file=self._name)


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    try:
        with path.open("rb") as file:
            packed = file.peek().startswith(GZIP)
            yield io.BufferedReader(_Unpacked(file, path.name), BLOCK_BYTES) if packed else file
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be read: {cause}.", file=path.name) from error


def encoding_of(path: Path) -> str:
    with open_bytes(path) as file:
        sample = file.read(SAMPLE_BYTES + 1)  # one more, to show the detector that it is cut
    found = chardet.detect(sample, max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS)["encoding"]
    if not found:
        raise InputError("is not CSV, TSV, JSON, XML or a workbook.", file=path.name)
    return "utf-8" if found == "ascii" else found


def doubt_about(path: Path, guess: str) -> str:
    """What an owner should check. Only Unicode can be told for certain."""
    if guess.lower().startswith("utf"):
        return ""
    with open_bytes(path) as file:
        found = islice(_ACCENTED.finditer(file.read(SAMPLE_BYTES).decode(guess, "replace")), 100)
    words = list(dict.fromkeys(f"“{word[0]}”" for word in found))[:5]
    return (
        f"{path.name} is not Unicode, and its encoding is a guess: {guess}, which gives "
        f"{', '.join(words)}. If that is misspelt, name the encoding, such as cp1250 for Central "
        "European text, cp1252 for Western or mac-roman from a Mac, or save the file as UTF-8."
    )


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    try:
        with open_bytes(path) as file, io.TextIOWrapper(file, encoding, newline="") as text:
            yield text
    except UnicodeError as error:
        problem = f"is not all text in the encoding {encoding}. Save it as UTF-8, or name its own."
        raise InputError(problem, Remedy("encoding"), file=path.name) from error


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    with open_text(path, encoding) as text:
        line = text.readline(limits.LINE_CHARACTERS).removeprefix("\ufeff")
        while line:
            if len(line) >= limits.LINE_CHARACTERS - 1:
                problem = f"has a line of more than {limits.LINE_CHARACTERS:,} characters."
                raise InputError(problem, file=path.name)
            yield line
            line = text.readline(limits.LINE_CHARACTERS)
