"""Decides whether the X of a `fit` is an array or a table, and encodes it."""

from dataclasses import replace
from typing import Any

import numpy as np

from outskirts._base.arrays import as_rows
from outskirts._base.labels import as_labels
from outskirts._base.native import ONE_THREAD
from outskirts._base.types import Run
from outskirts._base.wording import warn_of
from outskirts.io.frames import as_table, has_names
from outskirts.io.table import match_names
from outskirts.tables.encoder import Encoded, Positional
from outskirts.tables.transforms.base import Taking


def encoded_for_fit(
    X: Any, categorical: Any = None, y: Any = None, taking: Taking = "none", run: Run = ONE_THREAD
) -> Encoded:
    """A table has its roles inferred, and so has an array with text if `categorical` is given."""
    if isinstance(X, Encoded):
        return X
    if not has_names(X):
        cells = None if categorical is None else _cells_with_text(X)
        if cells is None:
            rows = as_rows(X)
            width = rows.shape[1]
            return Encoded(rows, Positional(width, _positions(categorical, [None] * width)))
        X = cells
    # A service that only loads and scores starts sooner without these.
    from outskirts.tables.fitting import Teaching, fit_schema
    from outskirts.tables.inference import Overrides

    table, notes = as_table(X), list[str]()
    data = [name for name in table.columns if table.marks.get(name) != "index"]
    stated = [data[position] for position in _positions(categorical, data)]
    teaching = Teaching(taking, as_labels(y, table.n_rows) if table.n_rows else None)
    table = replace(table, columns=dict(table.columns))
    encoded = fit_schema(table, Overrides(categorical=stated), teaching, notes, run)
    warn_of(
        f"{note} (The options are those of outskirts.scan.)" if "`" in note else note
        for note in notes
    )
    return encoded


def _cells_with_text(X: Any) -> Any:
    """An array or a list of rows as a 2-D array, if it holds text; otherwise None."""
    cells = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
    may_hold_text = isinstance(cells, np.ndarray) and cells.ndim == 2 and cells.dtype.kind in "OUT"
    return cells if may_hold_text and any(isinstance(cell, str) for cell in cells.flat) else None


def _positions(chosen: Any, names: list[Any]) -> list[int]:
    """Columns given by name, by position or as a mask."""
    chosen, count = [] if chosen is None else list(chosen), len(names)
    if len(chosen) == count and all(isinstance(item, bool | np.bool_) for item in chosen):
        return [column for column, item in enumerate(chosen) if item]
    found = set()
    for item in chosen:
        if isinstance(item, int | np.integer) and -count <= item < count:
            found.add(int(item) % count)
        elif name := match_names([str(item)], filter(None, names), required=False)[0]:
            found.add(names.index(name))
        else:
            raise ValueError(
                f"categorical holds {item!r}, which is not a column of X. Give positions from 0 "
                f"to {count - 1}, or the names of a data frame's columns."
            )
    return sorted(found)
