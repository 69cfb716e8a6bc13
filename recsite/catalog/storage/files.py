"""Files and arrays in the database, a chunk to a transaction."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np
from django.db import Error, IntegrityError
from numpy.typing import NDArray

from recsite.catalog.models import Chunk, File
from recsite.catalog.storage.writing import short_write

Arrays = Mapping[str, NDArray[Any]]

CHUNK_BYTES = 1 << 20
CHUNKS_PER_QUERY = 8


def save(source: IO[bytes], role: str, *, name: str = "", **owner: Any) -> None:
    """Store a file for a `dataset_id` or `job_id`. If it has one in that role, the first stays."""
    file = File.objects.create(name=name)
    try:
        for number, data in enumerate(iter(lambda: source.read(CHUNK_BYTES), b"")):
            with short_write():
                Chunk.objects.create(file=file, number=number, data=data)
        with short_write():
            File.objects.filter(pk=file.pk).update(role=role, **owner)
    except BaseException as error:
        with suppress(Error):  # `delete_stray` finds what is left
            delete(file)
        if not isinstance(error, IntegrityError) or not find(role, **owner):
            raise


def find(role: str, **owner: Any) -> File | None:
    return File.objects.filter(role=role, **owner).first()


def chunks(file: File) -> Iterator[bytes]:
    for first in count(0, CHUNKS_PER_QUERY):
        some = file.chunks.filter(number__gte=first).order_by("number")[:CHUNKS_PER_QUERY]
        found = list(some.values_list("data", flat=True))
        yield from map(bytes, found)
        if len(found) < CHUNKS_PER_QUERY:
            return


def delete(file: File) -> None:
    for number in list(file.chunks.values_list("number", flat=True)):
        with short_write():
            file.chunks.filter(number=number).delete()
    file.delete()


def delete_stray() -> None:
    for file in File.objects.stray():
        delete(file)


def copy(file: File, dataset_id: int) -> None:
    save(io.BytesIO(b"".join(chunks(file))), file.role, dataset_id=dataset_id)


def save_json(dataset_id: int, role: str, value: object) -> None:
    save(io.BytesIO(json.dumps(value).encode()), role, dataset_id=dataset_id)


def load_json(dataset_id: int, role: str) -> Any:
    """None if there is no such file."""
    file = find(role, dataset_id=dataset_id)
    return file and json.loads(b"".join(chunks(file)))


def save_arrays(dataset_id: int, role: str, arrays: Arrays, *, compress: bool = True) -> None:
    buffer = io.BytesIO()
    method = ZIP_DEFLATED if compress else ZIP_STORED
    with ZipFile(buffer, "w", method, compresslevel=1) as npz:  # `savez` has no fast level
        for name, array in arrays.items():
            with npz.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    buffer.seek(0)
    save(buffer, role, dataset_id=dataset_id)


def load_arrays(dataset_id: int, role: str) -> Arrays:
    """Each array is unpacked when it is asked for. Raises `File.DoesNotExist`."""
    data = b"".join(chunks(File.objects.get(dataset_id=dataset_id, role=role)))
    return np.load(io.BytesIO(data), allow_pickle=False)
