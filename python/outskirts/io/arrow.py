"""Arrow's arrays to and from cells. Every module that needs Arrow takes it from here."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from outskirts._base.extras import needs_extra
from outskirts.io.cells import (
    Cells,
    as_list,
    distinct,
    from_objects,
    in_one_piece,
    is_numeric,
    may_round,
    texts_of,
)
from outskirts.io.spelling import PADDING
from outskirts.io.table import Table, check_width

with needs_extra("cli", "Reading and writing tables"):
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv
    import pyarrow.json

__all__ = ["as_array", "as_text", "columns_of", "concatenate", "from_arrow", "pa", "pc"]

TEXT = pa.large_string()
# How pandas and Dask store a nameless index. The frames that they read back lack it.
_STORED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


def from_arrow(table: Any, first_row: int = 0) -> Table:
    """A named pandas index comes first, as it does in a frame. `first_row` places a batch."""
    check_width(table.num_columns)
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    columns = [
        (inner, cells, "index" if name in index else mark)
        for name, array in zip(table.column_names, table.columns, strict=True)
        if not _STORED_INDEX.fullmatch(name)
        for inner, cells, mark in columns_of(name, as_array(array))
    ]
    for span in index:  # of an index that counts, only the ends are stored
        if isinstance(span, dict) and span["name"] not in (None, *table.column_names):
            rows = first_row + np.arange(table.num_rows)
            columns.append((span["name"], span["start"] + span["step"] * rows, "index"))
    return Table.of(sorted(columns, key=lambda column: column[2] != "index"), table.num_rows)


def as_array(column: Any) -> Any:
    """One Arrow array, from a chunked one or from a pandas or Polars column."""
    if hasattr(column, "array"):
        column = pa.array(column.array)
    return column if isinstance(column, pa.Array) else in_one_piece(pa.chunked_array(column))


def columns_of(name: Any, array: Any) -> Iterator[tuple[Any, Cells, str]]:
    """The name, cells and mark of one column or, for records, of one for each of their fields."""
    if pa.types.is_struct(array.type):
        for field, inner in zip(array.type, array.flatten(), strict=True):
            yield from columns_of(f"{name}.{field.name}", inner)
    elif pa.types.is_dictionary(array.type):
        values = array.dictionary
        values = values.cast(TEXT) if pa.types.is_string_view(values.type) else values
        yield name, _cells(values.take(array.indices)), "category"
    else:
        yield name, _cells(array), ""


def _cells(array: Any) -> Cells:
    kind, types = array.type, pa.types
    if types.is_decimal(kind):
        array = array.cast(TEXT)  # from its digits, a float is rounded correctly
        return array.fill_null("") if kind.scale == 0 else _cells(array.cast(pa.float64()))
    # Any other zone is kept by writing the times out, so that the local clock can be read.
    if types.is_timestamp(kind) and kind.tz in (None, "UTC"):
        return array.cast(pa.timestamp(kind.unit)).to_numpy(zero_copy_only=False)
    if types.is_date(kind):
        return array.to_numpy(zero_copy_only=False).astype("M8[D]")
    if types.is_integer(kind) or types.is_floating(kind) or types.is_duration(kind):
        numbers = array.to_numpy(zero_copy_only=False)
        if not (types.is_integer(kind) and array.null_count and may_round(numbers)):
            return numbers
    if types.is_boolean(kind):
        return array.to_numpy(zero_copy_only=False)
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, and raw bytes
        return array.cast(TEXT).fill_null("")
    return from_objects(array.to_pylist())


def text_array(texts: Iterable[str]) -> Any:
    try:
        return pa.array(texts, TEXT)
    except UnicodeError:  # half of a surrogate pair, as JSON can hold
        return pa.array([text.encode(errors="backslashreplace") for text in texts], TEXT)


def as_text(cells: Cells) -> Any:
    """The cells as a person would write them, in Arrow."""
    if not isinstance(cells, np.ndarray):
        return pc.utf8_trim(in_one_piece(cells), PADDING)
    if is_numeric(cells) and not may_round(cells) and (np.floor(cells) == cells).all():
        return pa.array(cells.astype(np.int64)).cast(TEXT)
    if (plain := _in_days_or_seconds(cells)) is not None:
        return pa.array(plain).cast(TEXT)
    values, codes = distinct(cells)
    return text_array(texts_of(values)).take(codes)


def _in_days_or_seconds(cells: Cells) -> Cells | None:
    """Dates or times that Arrow writes as Python does; None if there are others among them."""
    if cells.dtype.kind != "M":
        return None
    plain = cells.astype("M8[D]" if np.datetime_data(cells.dtype)[0] in "YMWD" else "M8[s]")
    is_usual = (plain >= np.datetime64("1000")) & (plain < np.datetime64("9999"))
    return plain if (is_usual & (plain == cells)).all() else None


def joined(*parts: Any, between: str = "") -> Any:
    """Row by row. A part is an array of text, or one text for all rows."""
    texts = (pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, between))
    return pc.binary_join_element_wise(*texts)


def as_bytes(lines: Any) -> Any:
    """The lines in one buffer, each with its line end."""
    ended = joined(lines, "\n")
    return ended.buffers()[2].slice(0, pc.sum(pc.binary_length(ended)).as_py() or 0)


def matching(texts: Any, pattern: str) -> Any:
    """A NumPy mask. The pattern is RE2's, which takes linear time."""
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def concatenate(batches: Iterable[Table]) -> Table:
    """A later batch may bring new columns, as in JSON Lines."""
    pieces: dict[str, dict[int, Cells]] = {}
    sizes, places, marks = [], [], dict[str, str]()
    for at, batch in enumerate(batches):
        for name, cells in batch.columns.items():
            # Half of short cells' memory is their offsets, so those are narrowed.
            fits = not isinstance(cells, np.ndarray) and cells.nbytes < 2**31
            pieces.setdefault(name, {})[at] = cells.cast(pa.string()) if fits else cells
        check_width(len(pieces))
        sizes.append(batch.n_rows)
        places += [] if batch.numbers is None else [(batch.lines, batch.numbers)]
        marks |= batch.marks
    columns = {name: _joined_cells(pieces.pop(name), sizes) for name in list(pieces)}
    return Table(columns, sum(sizes), marks, *map(np.concatenate, zip(*places, strict=True)))


def _joined_cells(found: dict[int, Cells], sizes: list[int]) -> Cells:
    pieces = [found[at] if at in found else np.full(size, np.nan) for at, size in enumerate(sizes)]
    pieces = [piece for piece in pieces if len(piece)] or pieces[:1]
    kinds = {piece.dtype.kind if isinstance(piece, np.ndarray) else "text" for piece in pieces}
    if kinds == {"text"}:
        return pa.chunked_array([chunk for p in pieces for chunk in getattr(p, "chunks", [p])])
    if len(kinds) == 1 or (kinds <= set("iuf") and not any(map(may_round, pieces))):
        return np.concatenate(pieces)
    return from_objects([cell for piece in pieces for cell in as_list(piece)])
