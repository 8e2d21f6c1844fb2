"""A column of raw cells, in NumPy or in Arrow."""

import sys
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np

from outskirts import _core
from outskirts._base.types import Integers
from outskirts.io.spelling import text_of

# A NumPy array of numbers, booleans, dates, durations or Python objects; or an Arrow array of
# strings, whole or in chunks, in which a blank is empty text and never null.
type Cells = Any

_ROWS_WORTH_RELEASING = 100_000


def from_objects(objects: Collection[Any]) -> Cells:
    """Python values as a column: an array of floats if that loses nothing, or else as they are."""
    cells, types = np.fromiter(objects, object, len(objects)), set(map(type, objects))
    if types <= {float, int, np.float64, type(None)}:
        with suppress(OverflowError):
            floats = cells.astype(np.float64)
            return cells if int in types and may_round(floats) else floats
    return cells


def may_round(numbers: Any) -> bool:
    """Whether whole numbers of this size could round as floats, which would merge two IDs."""
    return bool((np.abs(numbers) >= 2**53).any())


def is_numeric(cells: Cells) -> bool:
    return isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf"


def as_list(cells: Cells) -> list[Any]:
    """The cells as Python values."""
    if not isinstance(cells, np.ndarray):
        return list(cells.to_pylist())
    if cells.dtype.kind == "M" and np.datetime_data(cells.dtype)[0] not in ("Y", "M", "W", "D"):
        cells = cells.astype("M8[us]")  # finer ones would come as whole numbers
    return list(cells if cells.dtype.kind == "m" else cells.tolist())


def in_one_piece(array: Any) -> Any:
    array = array.cast("large_string") if array.type == "string" else array
    chunks = getattr(array, "chunks", [array])
    return chunks[0] if len(chunks) == 1 else array.combine_chunks()


def release_unused(table_rows: int) -> None:
    """Hand freed memory back to the system before the next large array, if the table is large."""
    if table_rows < _ROWS_WORTH_RELEASING:
        return
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    _core.tables.release_free_memory()


def buffers_of(texts: Cells) -> tuple[Integers, Any]:
    """An Arrow column's offsets and bytes, which the core reads in place."""
    _, offsets, data = (texts := in_one_piece(texts)).buffers()
    ends = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    # An array that has come over the network may lie anywhere in memory.
    return np.require(ends, requirements="A"), np.frombuffer(data or b"", np.uint8)


def texts_of(cells: Cells) -> list[str]:
    return list(map(text_of, as_list(cells)))


def distinct(cells: Cells) -> tuple[Cells, Integers]:
    """The different cells, and each row's position among them."""
    if not isinstance(cells, np.ndarray):
        encoded = cells.dictionary_encode()
        chunks = getattr(encoded, "chunks", [encoded]) or [in_one_piece(cells).dictionary_encode()]
        codes = np.concatenate([np.from_dlpack(each.indices) for each in chunks], dtype=np.int64)
        return in_one_piece(chunks[-1].dictionary), codes
    if cells.dtype.kind == "i" and len(cells) and 0 <= cells.min() <= cells.max() < len(cells):
        is_present = np.bincount(cells) > 0  # counting is faster than sorting
        return np.flatnonzero(is_present).astype(cells.dtype), (np.cumsum(is_present) - 1)[cells]
    if cells.dtype != object:
        return np.unique(cells, return_inverse=True)
    # By their texts, since True and 1 are one dictionary key, and a list is none.
    texts = texts_of(cells)
    position = {text: at for at, text in enumerate(dict.fromkeys(texts))}
    codes = np.fromiter(map(position.__getitem__, texts), np.int64, len(texts))
    return cells[np.unique(codes, return_index=True)[1]], codes
