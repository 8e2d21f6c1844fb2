"""Tables in memory: pandas, Polars and Arrow frames, dicts, lists of records and arrays.

Arrow is loaded only for data that is in Arrow already, and for times with a zone.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from outskirts._base.types import Integers
from outskirts._base.wording import quoted
from outskirts.io.cells import Cells, from_objects, may_round
from outskirts.io.table import Table, check_width, flattened

_Column = tuple[Any, Cells, str]  # a name, the cells and a mark


def has_names(data: object) -> bool:
    """Whether `data` is a table whose columns have names, and not a bare array."""
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    if hasattr(data, "toarray"):  # one kind of sparse matrix is a dict
        return False
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], Mapping)
    signs = ("collect_schema", "columns", "__arrow_c_stream__")
    return isinstance(data, Mapping) or any(hasattr(data, sign) for sign in signs)


def as_table(data: Any) -> Table:
    """The columns of a 2-D array are nameless."""
    if isinstance(data, Table):
        return data
    if isinstance(data, list | tuple) and all(isinstance(row, Mapping) for row in data):
        return from_records(list(map(flattened, data)))
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        return _from_columns([("", column) for column in data.T])
    if isinstance(data, Mapping):
        return _from_columns(data.items())
    if hasattr(data, "collect_schema"):  # Polars
        frame = data.collect() if hasattr(data, "collect") else data
        return _from_columns(frame.to_dict().items())
    if hasattr(data, "to_frame") and hasattr(data, "__array__"):  # a Series
        return as_table(data.to_frame())
    if hasattr(data, "iloc") and not hasattr(data, "compute"):
        return _from_pandas(data)
    if hasattr(data, "__arrow_c_stream__"):
        from outskirts.io import arrow

        return arrow.from_arrow(arrow.pa.table(data))
    raise TypeError(
        f"Expected a table with named columns, but got a {type(data).__name__}. Pass a pandas, "
        "Polars or Arrow frame, a dict of columns or a list of dicts."
    )


def from_records(records: Sequence[Mapping[Any, Any]], lines: Integers | None = None) -> Table:
    """The records are flat. A key that some of them lack is blank in those."""
    keys: dict[Any, None] = {}
    for record in records:
        if not record.keys() <= keys.keys():
            keys.update(dict.fromkeys(record))
            check_width(len(keys))
    columns = ((key, from_objects([record.get(key) for record in records]), "") for key in keys)
    return Table.of(columns, len(records), lines)


def _from_pandas(frame: Any) -> Table:
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise ValueError(f"The frame has two columns named {quoted(repeated)}. Rename or drop one.")
    check_width(frame.shape[1])
    index = [
        (name, cells, "index")
        for level, given in enumerate(frame.index.names)
        if given is not None and given not in frame.columns
        for name, cells, _ in _columns_of(given, frame.index.get_level_values(level))
    ]
    columns = [part for name, column in frame.items() for part in _columns_of(name, column)]
    return Table.of([*index, *columns], len(frame))


def _from_columns(named: Iterable[tuple[Any, Any]]) -> Table:
    named = list(named)
    check_width(len(named))
    for name, column in named:
        if isinstance(column, str | bytes | Mapping) or not hasattr(column, "__len__"):
            raise ValueError(
                f"A dict must map names to whole columns, but {quoted(name)} is a single value. "
                "For one row, use score_one(row) or pass [row]."
            )
        if len(column) != len(named[0][1]):
            raise ValueError(
                f"Column {quoted(name)} has {len(column):,} cells, "
                f"but the first column has {len(named[0][1]):,}."
            )
    columns = (part for name, column in named for part in _columns_of(name, column))
    return Table.of(columns, len(named[0][1]) if named else 0)


def _columns_of(name: Any, column: Any) -> Iterator[_Column]:
    """One column or, if its cells are records, one for each of their keys."""
    dtype = getattr(column, "dtype", None)
    if _is_in_arrow(column):
        from outskirts.io import arrow

        yield from arrow.columns_of(name, arrow.as_array(column))
        return
    cells = _numpy_cells(column)
    if cells.dtype == object and dict in set(map(type, cells)):
        nested = from_records([flattened({name: c}) if type(c) is dict else {} for c in cells])
        yield from ((inner, cells, "") for inner, cells in nested.columns.items())
    else:
        is_category = str(dtype).lower().startswith(("categor", "enum"))
        yield name, cells, "category" if is_category else ""


def _is_in_arrow(column: Any) -> bool:
    dtype = getattr(column, "dtype", None)
    if hasattr(dtype, "is_numeric"):  # Polars, whose numbers NumPy takes as they are
        return not column.dtype.is_numeric() and find_spec("pyarrow") is not None
    if _has_zone(dtype):  # pandas, which is slow to give such times one by one
        return find_spec("pyarrow") is not None
    return hasattr(column, "to_pylist") or getattr(dtype, "storage", None) == "pyarrow"


def _has_zone(dtype: Any) -> bool:
    return any(getattr(dtype, name, None) is not None for name in ("tz", "time_zone"))


def _numpy_cells(column: Any) -> Cells:
    dtype = getattr(column, "dtype", None)
    if dtype is None or str(dtype).endswith("Int128") or _has_zone(dtype):
        return from_objects(list(column))
    if isinstance(column, np.ma.MaskedArray):
        return from_objects(column.tolist())
    cells = np.asarray(column)
    if cells.ndim != 1 or cells.dtype.kind not in "biufmM":
        return from_objects(cells.tolist())
    # Whole numbers with blanks have come as floats.
    has_rounded = cells.dtype.kind == "f" and "int" in str(dtype).lower() and may_round(cells)
    return from_objects(list(column)) if has_rounded else cells
