"""The one reader of files and pipes."""

import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from typing import Any

from outskirts._base.types import PathLike
from outskirts.io import parquet
from outskirts.io.reading import Reading
from outskirts.io.sources import damaged, is_plain_file, unpacked
from outskirts.io.table import Table
from outskirts.io.text import text_tables


class Reader:
    """Iterating gives the rows in batches; at least one, so that the columns are known.

    The path "-" is standard input. `row_groups` picks a part of a Parquet file.
    """

    def __init__(
        self, path: PathLike, reading: Reading, row_groups: Collection[int] | None = None
    ) -> None:
        self.path, self._reading, self._row_groups = os.fspath(path), reading, row_groups

    def __iter__(self) -> Iterator[Table]:
        try:
            with ExitStack() as stack:
                yield from self._tables(*self._open(stack))
        except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, OSError) as error:
            if getattr(error, "errno", None) is not None:
                raise  # from the operating system, and not about the content
            raise damaged(self.path, error) from error
        self._reading.notes += self._reading.odd_rows.notes()

    def fraction_read(self) -> float:
        """How far the reading has come; 0 for a pipe, whose length is unknown."""
        try:
            return min(self._file.tell() / os.fstat(self._file.fileno()).st_size, 1.0)
        except OSError, ValueError, ZeroDivisionError:
            return 0.0

    def row_group_sizes(self) -> list[int]:
        """The rows in each part that can be read by itself: none, unless the file is Parquet."""
        with ExitStack() as stack:
            stream, kind = self._open(stack)
            has_groups = kind == "parquet" and is_plain_file(stream)
            return parquet.row_group_sizes(stream, self.path) if has_groups else []

    def _open(self, stack: ExitStack) -> tuple[Any, str]:
        is_piped = self.path == "-"
        self._file = sys.stdin.buffer if is_piped else stack.enter_context(open(self.path, "rb"))  # noqa: SIM115
        return unpacked(self._file, "The input" if is_piped else self.path, stack)

    def _tables(self, stream: Any, kind: str) -> Iterator[Table]:
        if kind == "text":
            return text_tables(stream, self._reading)
        if kind == "parquet":
            return parquet.tables(stream, self.path, self._row_groups)
        # These two take long to load, and some builds of Python lack SQLite.
        if kind == "sqlite":
            from outskirts.io import database

            return database.tables(stream, self.path, self._reading)
        from outskirts.io import workbook

        return workbook.tables(stream, self.path, self._reading)
