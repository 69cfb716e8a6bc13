"""Bytes in transit: in memory while they are few, and then in a file without a name."""

import os
import tempfile
import threading
from typing import IO, Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler

IN_MEMORY = 4 << 20  # more than a stranger may send, or a page holds


def spool() -> IO[bytes]:
    """In the data folder, since /tmp may be memory. A kill leaves nothing of it behind."""
    return tempfile.SpooledTemporaryFile(IN_MEMORY, dir=str(settings.DATA_DIR))


class Pipe:
    """One thread writes and never waits, however slowly another reads."""

    def __init__(self) -> None:
        self._file, self._lock = spool(), threading.Lock()
        self._written = self._read = 0

    @property
    def unread(self) -> int:
        return self._written - self._read

    def write(self, data: bytes) -> None:
        with self._lock:
            if self._file.closed:
                raise BrokenPipeError
            self._file.seek(0, os.SEEK_END)
            self._written += self._file.write(data)

    def read(self, most: int) -> bytes:
        with self._lock:
            self._file.seek(self._read)
            self._read += len(data := self._file.read(most))
            return data

    def close(self) -> None:
        with self._lock:
            self._file.close()


class UploadHandler(FileUploadHandler):
    """Django's own leaves a named file in /tmp when the server is killed."""

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self._file = spool()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self._file.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        self._file.seek(0)
        return UploadedFile(self._file, self.file_name, self.content_type, file_size, self.charset)
