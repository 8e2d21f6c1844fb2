"""Writes batches of named columns as CSV, TSV, JSON Lines or Parquet."""

import bz2
import gzip
import json
import lzma
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from outskirts._base.files import atomic_write
from outskirts._base.threads import mapped
from outskirts._base.types import PathLike
from outskirts._base.wording import printable
from outskirts.io.arrow import TEXT, as_bytes, joined, matching, pa, pc, text_array

# Numbers and booleans come as NumPy arrays, in which NaN is a blank. Text comes in Arrow.
type Batch = Mapping[str, Any]

_FORMATS = {
    **dict.fromkeys([".tsv", ".tab"], "tsv"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    ".csv": "csv",
}
_UNWRITTEN = r"\.(xls[xmb]?|ods|zip|json|html|osk|arff|sqlite3?|db)"
_COMPRESSORS: dict[str, Callable[[Any, str], Any]] = {
    ".gz": lambda stream, path: gzip.GzipFile(path, "wb", fileobj=stream),  # it stores the name
    ".bz2": lambda stream, _: bz2.open(stream, "wb"),  # noqa: SIM115
    ".xz": lambda stream, _: lzma.open(stream, "wb"),  # noqa: SIM115
}
# A spreadsheet may also start a new cell at a semicolon, a tab or a line break, by its locale.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")
_PLAIN_NUMBER = re.compile(r"[-+]?[0-9]*\.?[0-9]+")
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")
# Text that neither needs quotes nor could be run. Only the rest is looked at cell by cell.
# It starts with a letter or digit of a common script: \pL would take a millisecond to compile.
_HARMLESS = r'^([\w\x{c0}-\x{167f}\x{3040}-\x{d7ff}][^,;"\x00-\x1f\x7f-\x9f]*)?$'
_PLAIN_JSON = r"^[ !#-\[\]-~]+$"


def format_of(path: PathLike, default: str = "csv") -> str:
    """ "csv", "tsv", "jsonl" or "parquet", by the path's suffix."""
    name = Path(os.fspath(path).lower())
    suffix = Path(name.stem).suffix if name.suffix in _COMPRESSORS else name.suffix
    if re.fullmatch(_UNWRITTEN, suffix):
        raise ValueError(f"Cannot write rows as {suffix}. Use .csv, .tsv, .jsonl or .parquet.")
    return _FORMATS.get(suffix, default)


def write_batches(
    path: PathLike,
    parts: Iterable[Any],
    default: str = "csv",
    threads: int = 1,
    batch_of: Callable[[Any], Batch] = dict,
) -> None:
    """Write to a file, which is replaced only on success, or to standard output for "-".

    The `parts` are batches, or what `batch_of` makes one from. With `threads` other than 1, it
    takes a few of them ahead.
    """
    kind = format_of(path, default)

    def text(numbered: tuple[int, Any]) -> Any:
        number, batch = numbered[0], batch_of(numbered[1])
        return as_bytes(
            _json_lines(batch) if kind == "jsonl" else _delimited(batch, kind, number == 0)
        )

    with _destination(os.fspath(path)) as stream:
        if kind == "parquet":
            return _write_parquet(stream, mapped(batch_of, parts, threads))
        for lines in mapped(text, enumerate(parts), threads):
            stream.write(lines)
            stream.flush()


@contextmanager
def _destination(path: str) -> Iterator[Any]:
    with ExitStack() as stack:
        stream = sys.stdout.buffer if path == "-" else stack.enter_context(atomic_write(path))
        if compress := _COMPRESSORS.get(Path(path).suffix.lower()):
            stream = stack.enter_context(compress(stream, path))
        yield stream


def inert(text: str) -> str:
    """The text in a form that neither a spreadsheet nor a terminal will run."""
    if _PLAIN_NUMBER.fullmatch(text):
        return text
    return _FORMULA.sub(r"\1'", _CONTROL.sub(lambda match: printable(match[0]), text))


def _delimited(batch: Batch, kind: str, with_header: bool) -> Any:
    separator = "\t" if kind == "tsv" else ","

    def cell(text: str) -> str:
        text = inert(text)
        needs_quotes = separator in text or '"' in text or "\n" in text
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text

    columns = [
        _numbers(column.astype(np.int8) if column.dtype == bool else column).fill_null("")
        if isinstance(column, np.ndarray)
        else _amended(column, column, ~matching(column, _HARMLESS), cell)
        for column in batch.values()
    ]
    header = [separator.join(map(cell, batch))] * with_header
    return pa.concat_arrays([text_array(header), joined(*columns, between=separator)])


def _json_lines(batch: Batch) -> Any:
    parts = []
    for name, column in batch.items():
        if isinstance(column, np.ndarray):
            values = _numbers(column)
        else:
            texts = _nulled(column)
            needs_escapes = ~matching(column, f"{_PLAIN_JSON}|^$")
            values = _amended(joined('"', texts, '"'), texts, needs_escapes, json.dumps)
        parts.append(joined(f"{json.dumps(name)}: ", values.fill_null("null")))
    return joined("{", joined(*parts, between=", "), "}")


def _numbers(column: Any) -> Any:
    """As text that reads back as the same numbers, and null for a blank."""
    if column.dtype.kind != "f":
        return pa.array(column).cast(TEXT)
    column = column.clip(-sys.float_info.max, sys.float_info.max)
    texts = pa.array(column, from_pandas=True).cast(TEXT)
    if not (is_whole := np.floor(column) == column).any():
        return texts
    with_point = pc.replace_substring_regex(texts.filter(is_whole), r"^(-?\d+)$", r"\1.0")
    return pc.replace_with_mask(texts, pa.array(is_whole), with_point)


def _amended(written: Any, texts: Any, is_odd: Any, write: Callable[[str], str]) -> Any:
    """`written`, with what `write` makes of the few `texts` that are odd."""
    if not is_odd.any():
        return written
    amended = text_array(list(map(write, texts.filter(is_odd).to_pylist())))
    return pc.replace_with_mask(written, pa.array(is_odd), amended)


def _nulled(texts: Any) -> Any:
    return pc.if_else(pc.equal(texts, ""), None, texts)


def _write_parquet(stream: Any, batches: Iterable[Batch]) -> None:
    from pyarrow.parquet import ParquetWriter

    with ExitStack() as stack:
        writer = None
        for batch in batches:
            table = pa.table(
                {
                    name: pa.array(column, from_pandas=True)
                    if isinstance(column, np.ndarray)
                    else _nulled(column).cast(pa.string())
                    for name, column in batch.items()
                }
            )
            # Numbers seldom repeat, and trying a dictionary on them takes most of the time.
            texts = [field.name for field in table.schema if field.type == pa.string()]
            writer = writer or stack.enter_context(
                ParquetWriter(stream, table.schema, use_dictionary=texts)
            )
            writer.write_table(table)
