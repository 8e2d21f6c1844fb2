"""Reads a table from a file, whole or in batches."""

from __future__ import annotations

import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain
from typing import IO, Any

from .cells import listed, name_key, quoted
from .delimited import delimited_rows
from .extras import needs_extra
from .frames import from_frame
from .json_lines import json_batches
from .layout import Line, batch_size, grid_batches
from .sources import text_lines, unpacked
from .table import Table, concatenate

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
PARQUET_SUFFIXES = (".parquet", ".pq")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


@dataclass(frozen=True)
class FileOptions:
    """Each setting that is None is worked out from the file."""

    separator: str | None = None
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None


class Reader:
    """Iterating gives a file's rows in batches; at least one, so that the columns are known.

    `format` is "csv", "jsonl", "parquet" or "excel" once the first batch is read. `expected`
    holds column names by which to recognise the header. With `line_by_line`, JSON Lines are
    handed on as they arrive. `row_groups` picks a part of a Parquet file.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        options: FileOptions,
        notes: list[str],
        *,
        expected: Collection[str] = (),
        line_by_line: bool = False,
        row_groups: Collection[int] | None = None,
    ) -> None:
        self.path, self.format = os.fspath(path), ""
        self._options, self._notes = options, notes
        self._expected, self._line_by_line = expected, line_by_line
        self._row_groups = row_groups

    def __iter__(self) -> Iterator[Table]:
        try:
            with (
                nullcontext(sys.stdin.buffer)
                if self.path == "-"
                else open(self.path, "rb") as file,
                unpacked(file, self.path) as (stream, suffix),
            ):
                self._file = file
                yield from self._batches(stream, suffix)
        except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, OSError) as error:
            if getattr(error, "errno", None) is not None:
                raise  # from the operating system, and not about the content
            raise _damaged(self.path, error) from error

    def fraction_read(self) -> float:
        """How far the reading has come; 0 for a pipe, whose length is unknown."""
        try:
            return min(self._file.tell() / os.fstat(self._file.fileno()).st_size, 1.0)
        except (OSError, ValueError, ZeroDivisionError):
            return 0.0

    def _batches(self, stream: IO[bytes], suffix: str) -> Iterator[Table]:
        options, notes = self._options, self._notes
        if suffix in PARQUET_SUFFIXES:
            self.format = "parquet"
            return _parquet_batches(stream, self.path, self._row_groups)
        if suffix in WORKBOOK_SUFFIXES:
            self.format = "excel"
            rows = _sheet_rows(stream, self.path, options.sheet, notes)
        else:
            lines = text_lines(stream, options.encoding, notes)
            first = next(lines, "")
            lines = chain([first], lines)
            if suffix in JSON_SUFFIXES or first.lstrip().startswith("{"):
                self.format = "jsonl"
                return json_batches(lines, self._line_by_line)
            self.format = "csv"
            rows = delimited_rows(lines, options.separator)
        return grid_batches(rows, options.header, self._expected, notes)


def read_table(path: str | os.PathLike[str], options: FileOptions, notes: list[str]) -> Table:
    """The whole file. What was left out of it, or guessed, is added to `notes`."""
    return concatenate(Reader(path, options, notes))


def _damaged(path: str, error: Exception) -> ValueError:
    return ValueError(f"{path} is damaged, or is not the kind of file that its name says: {error}")


@contextmanager
def _parquet(source: IO[bytes] | str, path: str) -> Iterator[Any]:
    with needs_extra("cli", "Reading Parquet"):
        import pyarrow
        import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False) as file:
            yield file
    except pyarrow.ArrowException as error:
        raise _damaged(path, error) from error


def row_group_sizes(path: str) -> list[int]:
    with _parquet(path, path) as file:
        return [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]


def _parquet_batches(
    stream: IO[bytes], path: str, row_groups: Collection[int] | None
) -> Iterator[Table]:
    with _parquet(stream, path) as file:
        empty, batch = file.schema_arrow.empty_table(), None
        for batch in file.iter_batches(10 * batch_size(empty.num_columns), row_groups):
            yield from_frame(empty.from_batches([batch]))
        if batch is None:
            yield from_frame(empty)


def _sheet_rows(
    stream: IO[bytes], path: str, sheet: str | None, notes: list[str]
) -> Iterator[Line]:
    """The rows of the named sheet or else of the largest."""
    with needs_extra("cli", "Reading a workbook"):
        import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        names = [n for n in book.sheet_names if sheet is None or name_key(n) == name_key(sheet)]
        if not names:
            raise ValueError(
                f"There is no sheet {quoted(sheet)}. The sheets are {listed(book.sheet_names)}."
            )
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except calamine.CalamineError as error:
        raise _damaged(path, error) from error
    chosen = max(sheets, key=lambda candidate: candidate.height * candidate.width)
    if others := [other.name for other in sheets if other is not chosen and other.height]:
        notes.append(f"Read sheet {quoted(chosen.name)}; for {listed(others)}, pass --sheet.")
    first_line = chosen.start[0] + 1 if chosen.start else 1
    return enumerate(chosen.to_python(), first_line)
