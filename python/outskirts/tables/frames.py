"""pandas, Polars and Arrow frames, through narwhals."""

from __future__ import annotations

from typing import Any

from .extras import needs_extra
from .table import Table


def from_frame(data: Any) -> Table:
    if not any(hasattr(data, mark) for mark in ("columns", "__arrow_c_stream__")):
        raise TypeError(
            f"Expected a table with named columns, but got a {type(data).__name__}. Pass a pandas, "
            "Polars or Arrow frame, a dict of columns or a list of dicts."
        )
    with needs_extra("cli", "Reading a frame by its column names"):
        import narwhals as nw

    try:
        frame = nw.from_native(data, eager_only=True)
    except nw.exceptions.DuplicateError as error:
        raise ValueError(f"Give each column of the frame a name of its own. {error}") from error
    names = frame.columns
    categorical = [
        position
        for position, dtype in enumerate(frame.schema.values())
        if dtype in (nw.Categorical, nw.Enum)
    ]

    def fetch(position: int) -> Any:
        series = frame.get_column(names[position])
        dtype = series.dtype
        if isinstance(dtype, nw.Datetime):
            if dtype.time_zone is not None:
                series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
            return series.to_numpy()
        if dtype == nw.Duration:
            series = series.dt.total_milliseconds() / 1000
        elif dtype.is_nested():
            return [None if cell is None else str(cell) for cell in series.to_list()]
        elif dtype.is_integer() and not series.null_count() and dtype != nw.Int128:
            return series.to_numpy()
        elif not dtype.is_float():  # includes whole numbers with blanks: a float would round an ID
            return series.to_list()
        return series.cast(nw.Float64).to_numpy()

    return Table(names, len(frame), fetch, categorical=categorical)
