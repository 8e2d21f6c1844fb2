"""The bytes of a saved model: a prefix, a JSON header, raw arrays and a SHA-256 of them all."""

import hashlib
import json
import math
import os
import struct
from typing import Any

import numpy as np

from outskirts._base.files import atomic_write
from outskirts._base.types import PathLike

FORMAT_VERSION = 2
MOST_BYTES = 4 << 30

_MAGIC = b"\x89OSK\r\n\x1a\n"
_PREFIX = struct.Struct("<8sIQQ")  # magic, version, header bytes, array bytes
_DIGEST_BYTES = 32
_DTYPES = ("<f8", "<f4", "<i8", "<u4", "|b1")


def write(path: PathLike, content: Any, arrays: list[Any]) -> None:
    stored = [np.require(array, array.dtype.newbyteorder("<"), "C") for array in arrays]
    layout = [[array.dtype.str, array.shape] for array in stored]
    header = json.dumps({"content": content, "arrays": layout}).encode()
    array_bytes = sum(array.nbytes for array in stored)
    if _PREFIX.size + len(header) + array_bytes + _DIGEST_BYTES > MOST_BYTES:
        raise ValueError("The model is over the limit of 4 GiB. Fit it on fewer rows.")
    prefix = _PREFIX.pack(_MAGIC, FORMAT_VERSION, len(header), array_bytes)
    digest = hashlib.sha256()
    with atomic_write(path) as file:
        for part in (prefix, header, *stored):
            digest.update(part)
            file.write(part)
        file.write(digest.digest())


def read(path: PathLike) -> tuple[int, bytes, memoryview]:
    """The version, the header and the array bytes of a file whose size and checksum are right."""
    name = os.fspath(path)
    with open(path, "rb") as file:
        prefix = file.read(_PREFIX.size)
        if not prefix or not _MAGIC.startswith(prefix[: len(_MAGIC)]):
            raise ValueError(f"{name} is not an outskirts model. Give a file written by save().")
        if len(prefix) < _PREFIX.size:
            raise damaged(path, "it is truncated")
        _, version, header_bytes, array_bytes = _PREFIX.unpack(prefix)
        if version > FORMAT_VERSION:
            raise ValueError(
                f"{name} has format version {version}, newer than the {FORMAT_VERSION} that this "
                "release reads. Upgrade outskirts."
            )
        size = _PREFIX.size + header_bytes + array_bytes + _DIGEST_BYTES
        if size > MOST_BYTES:
            raise damaged(path, "it claims a size over the limit of 4 GiB")
        # A pipe has no size to look up. One byte more than is due shows a file to be too long.
        rest = memoryview(file.read(size - _PREFIX.size + 1))
    if size != (actual := _PREFIX.size + len(rest)):
        raise damaged(path, "it is truncated" if actual < size else "it is too long")
    digest = hashlib.sha256(prefix)
    digest.update(rest[:-_DIGEST_BYTES])
    if digest.digest() != rest[-_DIGEST_BYTES:]:
        raise damaged(path, "its checksum does not match, so it has been altered")
    return version, bytes(rest[:header_bytes]), rest[header_bytes:-_DIGEST_BYTES]


def unpack(header: bytes, body: memoryview) -> tuple[Any, list[Any]]:
    parsed = json.loads(header)
    arrays, offset = [], 0
    for dtype, shape in parsed["arrays"]:
        if dtype not in _DTYPES or not all(type(size) is int and size >= 0 for size in shape):
            raise ValueError("an array has an unknown type or shape")
        array = np.frombuffer(body, dtype, math.prod(shape), offset)
        offset += array.nbytes
        arrays.append(array.reshape(shape).astype(array.dtype.newbyteorder("=")))
    return parsed["content"], arrays


def damaged(path: PathLike, cause: str) -> ValueError:
    return ValueError(f"{os.fspath(path)} is damaged: {cause}. Copy or save the model again.")
