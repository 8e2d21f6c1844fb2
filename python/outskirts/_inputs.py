"""The columns that a model was fitted on, and how later input is matched to them."""

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from outskirts._arrays import as_rows
from outskirts._native import Floats

if TYPE_CHECKING:
    from outskirts.tables.schema import Schema


class Columns(NamedTuple):
    count: int  # type: ignore[assignment]
    names: list[str] | None
    categorical: list[int]
    schema: "Schema | None"

    def name_array(self) -> Any:
        if self.names is None:
            raise AttributeError("The model was fitted on an array, whose columns have no names.")
        return np.array(self.names, dtype=object)

    def name_of(self, column: int) -> str:
        return f"x{column}" if self.names is None else self.names[column]

    def rows_of(self, X: Any, owner: str) -> Floats:
        if self.schema is not None and (cells := _cells_with_text(X)) is not None:
            if cells.shape[1] != len(self.schema.roles):
                raise ValueError(
                    f"X has {cells.shape[1]} columns, but {owner} was fitted on "
                    f"{len(self.schema.roles)}. Give them all, in their order."
                )
            X = self.schema.encode(dict(zip(self.schema.roles, cells.T, strict=True)))
        elif type(X) is not np.ndarray:
            if _is_encoded(X):
                X = X.rows
            elif self.schema is not None:
                X = self.schema.encode(X)
            elif self.names is not None:
                X = _select(X, self.names)
        rows = as_rows(X)
        if rows.shape[1] != self.count:
            raise ValueError(
                f"X has {rows.shape[1]} features, but {owner} is expecting {self.count} features "
                "as input. Give the columns that it was fitted on."
            )
        return rows

    def row_of(self, row: Any, owner: str) -> Floats:
        if self.schema is not None and isinstance(row, Mapping):
            return self.schema.encode_one(row)
        if self.names is None and isinstance(row, Mapping):
            raise ValueError(
                f"This {owner} was fitted on an array, whose columns have no names. Pass the row "
                "as a list, or fit on a data frame."
            )
        is_raw = isinstance(row, Mapping) or (self.schema and _cells_with_text([row]) is not None)
        return self.rows_of([row] if is_raw else as_rows([row]), owner)


def training_rows(X: Any, categorical: Sequence[int | str] | None = None) -> tuple[Floats, Columns]:
    """Numeric input is taken as it is; a frame with other columns has its roles inferred.

    So has an array with text, if `categorical` is given.
    """
    names = _frame_names(X)
    cells = None if categorical is None else _cells_with_text(X)
    if cells is not None or any(np.asarray(X[n]).dtype.kind not in "fiub" for n in names or ()):
        from outskirts.tables import encode_frame

        X = encode_frame(X if cells is None else cells, categorical)
    if _is_encoded(X):
        rows, schema = as_rows(X.rows), X.schema
        return rows, Columns(rows.shape[1], list(schema.names), list(schema.categorical), schema)
    rows = as_rows(X if names is None else _select(X, names))
    if names is not None and not all(isinstance(name, str) for name in names):
        names = None
    return rows, Columns(rows.shape[1], names, _positions(categorical, names, rows.shape[1]), None)


def _cells_with_text(X: Any) -> Any:
    """An array or a list of rows as a 2-D array, if it holds text; otherwise None."""
    if isinstance(X, np.ndarray) and X.dtype.kind in "OUT":
        cells = X
    elif isinstance(X, list | tuple) and X and isinstance(X[0], list | tuple | np.ndarray):
        cells = np.array(X, dtype=object)
    else:
        return None
    return cells if cells.ndim == 2 and any(isinstance(c, str) for c in cells.flat) else None


def _is_encoded(X: Any) -> bool:
    schema = sys.modules.get("outskirts.tables.schema")
    return schema is not None and isinstance(X, schema.EncodedTable)


def _frame_names(X: Any) -> list[Any] | None:
    if not hasattr(X, "columns"):
        return None
    names = list(X.columns if hasattr(X, "dtypes") else X.column_names)
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise ValueError(f"X has two columns named {repeated!r}. Rename or drop one.")
    return names


def _select(X: Any, names: list[str]) -> Any:
    """The named columns of a frame, a dict of columns or a list of dicts; other input as it is."""
    if isinstance(X, list) and X and isinstance(X[0], Mapping):
        for row in X:
            _require_names(names, row)
        return [[row[name] for name in names] for row in X]
    present = X if isinstance(X, Mapping) else _frame_names(X)
    if present is None:
        return X
    _require_names(names, set(present))
    return np.column_stack([np.asarray(X[name]) for name in names]) if names else X


def _require_names(names: list[str], present: Any) -> None:
    if missing := [name for name in names if name not in present]:
        raise ValueError(
            f"X lacks {', '.join(map(repr, missing[:10]))}, which the model was fitted on. "
            "Add or rename the missing columns."
        )


def _positions(chosen: Any, names: list[str] | None, count: int) -> list[int]:
    """Columns given by name, by position or as a mask."""
    if chosen is None:
        return []
    if len(chosen) == count and all(isinstance(item, bool | np.bool_) for item in chosen):
        return [column for column, item in enumerate(chosen) if item]
    found = set()
    for item in chosen:
        if names is not None and isinstance(item, str) and item in names:
            found.add(names.index(item))
        elif isinstance(item, int | np.integer) and -count <= item < count:
            found.add(int(item) % count)
        else:
            raise ValueError(
                f"categorical holds {item!r}, which is not a column of X. Give positions from 0 "
                f"to {count - 1}, or the names of a data frame's columns."
            )
    return sorted(found)
