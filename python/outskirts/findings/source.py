"""A table as it was read, and where it came from."""

import hashlib
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from outskirts._base.files import descriptor_of
from outskirts._base.native import tell
from outskirts._base.types import Run
from outskirts.io.frames import as_table
from outskirts.io.reading import FileOptions, Reading
from outskirts.io.table import Table
from outskirts.io.to_frames import frame_kind


class Source(NamedTuple):
    table: Table
    notes: list[str]
    path: str | None = None
    checksum: str | None = None  # of a file that can be read twice
    kind: str = "pandas"  # of frame to give back
    index: Any = None

    @property
    def title(self) -> str:
        return "Table" if self.path in (None, "-") else os.path.basename(str(self.path))


def source_of(data: Any, options: FileOptions, run: Run) -> Source:
    if isinstance(data, Source):
        return data
    if not isinstance(data, str | os.PathLike):
        index = data.index if hasattr(data, "iloc") else None
        return Source(as_table(data), [], kind=frame_kind(data), index=index)
    from outskirts.io.arrow import concatenate  # a table in memory needs no Arrow
    from outskirts.io.reader import Reader

    path, notes = os.fspath(data), list[str]()
    reader = Reader(path, Reading(options, notes, threads=run[0]))

    def batches() -> Iterator[Table]:
        for batch in reader:
            tell(run[1], "Reading the file", reader.fraction_read())
            yield batch

    table = concatenate(batches())
    if path == "-":
        return Source(table, notes, path)
    return Source(table, notes, os.path.abspath(path), _checksum(path))


def _checksum(path: str) -> str | None:
    if descriptor_of(path) is not None or not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
