"""A file's bytes and text, unpacked and within the limits."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from critiquing.types import InputError
from recsite.catalog.importers import limits

GZIP = b"\x1f\x8b"
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("koi8-r", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
# Product tables hold little prose to go by, and most that are not Unicode are Western.
ODDS: dict[str | None, float] = {"cp1252": 1.5}
DAMAGE = (OSError, EOFError, zlib.error)
BLOCK_BYTES = 64 * 1024
SEARCHED_BYTES = limits.GIGABYTE

_ASCII = bytes(range(128))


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
            raise InputError(
                f"{self._name} unpacks to more than {limits.UNPACKED_BYTES // limits.GIGABYTE} GB."
            )
        if size > max(4 * limits.MEGABYTE, limits.PACKING_RATIO * self._packed.tell()):
            raise InputError(
                f"{self._name} unpacks to more than {limits.PACKING_RATIO} times its size."
            )
        return count


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    try:
        with path.open("rb") as file:
            packed = file.peek().startswith(GZIP)
            yield io.BufferedReader(_Unpacked(file, path.name), BLOCK_BYTES) if packed else file
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path.name} cannot be read: {cause}.") from error


def encoding_of(path: Path) -> str:
    """The encoding, judged by the first stretch of the file that is not plain ASCII."""
    with open_bytes(path) as file:
        for _ in range(SEARCHED_BYTES // BLOCK_BYTES):
            block = file.read(BLOCK_BYTES)
            if not block:
                break
            if b"\0" in block:
                return _likeliest(block, path.name)
            if not block.isascii():
                start = max(0, len(block) - len(block.lstrip(_ASCII)) - 100)
                return _likeliest(block[start:] + file.read(BLOCK_BYTES), path.name)
    return "utf-8"


def _likeliest(sample: bytes, file: str) -> str:
    import chardet

    guesses = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=ENCODINGS, compat_names=False
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * ODDS.get(guess["encoding"], 1))
    if not best["encoding"]:
        raise InputError(f"{file} is not CSV, TSV, JSON or an Excel workbook.")
    return best["encoding"]


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    try:
        with open_bytes(path) as file, io.TextIOWrapper(file, encoding, newline="") as text:
            yield text
    except UnicodeError as error:
        raise InputError(
            f"{path.name} is not all text in the encoding {encoding}. "
            "Save it as UTF-8, or name its encoding with --encoding."
        ) from error


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    with open_text(path, encoding) as text:
        line = text.readline(limits.LINE_CHARACTERS).removeprefix("\ufeff")
        while line:
            if len(line) >= limits.LINE_CHARACTERS - 1:
                raise InputError(
                    f"{path.name} has a line of more than {limits.LINE_CHARACTERS:,} characters."
                )
            yield line
            line = text.readline(limits.LINE_CHARACTERS)
