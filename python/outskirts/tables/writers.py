"""Writes batches of named columns as CSV, TSV, JSON Lines or Parquet."""

from __future__ import annotations

import csv
import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._files import atomic_write
from .cells import printable
from .extras import needs_extra
from .readers import JSON_SUFFIXES, PARQUET_SUFFIXES, WORKBOOK_SUFFIXES
from .sources import COMPRESSIONS

# Numbers and flags come as arrays, in which NaN is a blank; texts come as lists.
Batch: TypeAlias = Mapping[str, "NDArray[Any] | list[str]"]

# A spreadsheet may also start a new cell at a semicolon, a tab or a line break, by its locale.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")
_PLAIN_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+")
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")


def format_of(path: str | os.PathLike[str], default: str = "csv") -> str:
    """ "csv", "tsv", "jsonl" or "parquet", by the path's suffix."""
    name = Path(os.fspath(path).lower())
    suffix = Path(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix
    if suffix in (*WORKBOOK_SUFFIXES, ".zip", ".json", ".html", ".osk"):
        raise ValueError(
            f"Cannot write rows to a {suffix} file. Use .csv, .tsv, .jsonl or .parquet."
        )
    if suffix in PARQUET_SUFFIXES:
        return "parquet"
    if suffix in JSON_SUFFIXES:
        return "jsonl"
    return {".csv": "csv", ".tsv": "tsv", ".tab": "tsv"}.get(suffix, default)


def write_batches(
    path: str | os.PathLike[str], batches: Iterable[Batch], default: str = "csv"
) -> None:
    """Write to a file, which is replaced only on success, or to standard output for "-"."""
    kind = format_of(path, default)
    with _destination(os.fspath(path)) as stream:
        if kind == "parquet":
            return _write_parquet(stream, batches)
        for number, batch in enumerate(batches):
            text = _json_lines(batch) if kind == "jsonl" else _delimited(batch, kind, number == 0)
            stream.write(text.encode(errors="backslashreplace"))
            stream.flush()


@contextmanager
def _destination(path: str) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        stream = sys.stdout.buffer if path == "-" else stack.enter_context(atomic_write(path))
        if compress := COMPRESSIONS.get(Path(path).suffix.lower()):
            stream = stack.enter_context(compress(stream, "wb"))
        yield stream


def _values(column: NDArray[Any] | list[str]) -> list[Any]:
    """Python values, with None for a blank."""
    if isinstance(column, list):
        return [text or None for text in column]
    values: list[Any] = column.tolist()
    if column.dtype.kind == "f" and not np.isfinite(column).all():
        return [
            None if value != value else value
            for value in np.nan_to_num(column, nan=np.nan).tolist()
        ]
    return values


def inert(text: str) -> str:
    """The text in a form that neither a spreadsheet nor a terminal will run."""
    if not text or text.isalnum() or _PLAIN_NUMBER.fullmatch(text):
        return text
    return _FORMULA.sub(r"\1'", _CONTROL.sub(lambda match: printable(match[0]), text))


def _delimited(batch: Batch, kind: str, with_header: bool) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if kind == "tsv" else ",", lineterminator="\n")
    if with_header:
        writer.writerow(map(inert, batch))
    columns = [
        list(map(inert, column))
        if isinstance(column, list)
        else _values(column.astype(np.int8) if column.dtype == bool else column)
        for column in batch.values()
    ]
    writer.writerows(zip(*columns, strict=True))
    return text.getvalue()


def _json_lines(batch: Batch) -> str:
    rows = zip(*map(_values, batch.values()), strict=True)
    return "".join(json.dumps(dict(zip(batch, row, strict=True))) + "\n" for row in rows)


def _write_parquet(stream: IO[bytes], batches: Iterable[Batch]) -> None:
    with needs_extra("cli", "Writing Parquet"):
        import pyarrow as pa
        import pyarrow.parquet

    with ExitStack() as stack:
        writer = None
        for batch in batches:
            table = pa.table(
                {
                    name: pa.array(_values(column), pa.string())
                    if isinstance(column, list)
                    else pa.array(column, from_pandas=True)
                    for name, column in batch.items()
                }
            )
            writer = writer or stack.enter_context(pa.parquet.ParquetWriter(stream, table.schema))
            writer.write_table(table)
