"""A table of values, each with an error bar."""

from typing import Any, NoReturn

import numpy as np

from outskirts import _core
from outskirts._base.arrays import as_floats, as_rows
from outskirts._base.rules import check, one_of
from outskirts._base.types import Floats, Run
from outskirts.io.frames import as_table, has_names
from outskirts.io.table import match_names
from outskirts.tables.columns import LARGEST
from outskirts.tables.encoder import Encoder, Positional
from outskirts.tables.schema import Schema

# As the core takes them: values, errors, and whether the errors are uniform.
type Measured = tuple[Floats, Floats, bool]


class UncertainArray:
    """Rows by columns of values with independent errors.

    Indexing picks rows, or rows and columns, and always gives a 2-D `UncertainArray`.

    Parameters
    ----------
    values : 2-D array, frame or dict of columns
    errors : float, array, frame or dict
        One for each cell, one for each column, one for each row as shape (rows, 1), or one number.
        Zero means exact. Columns are paired by name if both sides have the same names, and
        otherwise by position.
    distribution : 'gaussian' or 'uniform', default='gaussian'
        Whether errors are standard deviations or half-widths.

    Attributes
    ----------
    values, errors : ndarray
        Read-only copies, with one error for each value.
    names : list of str or None
        The columns' names.
    distribution, shape
        The errors' distribution, and the rows and columns.

    Examples
    --------
    >>> from outskirts.uncertain import UncertainArray
    >>> UncertainArray([[1.0, 20.0], [2.0, 30.0]], errors=[0.1, 5])[1].errors.tolist()
    [[0.1, 5.0]]
    """

    def __init__(self, values: Any, errors: Any, distribution: str = "gaussian") -> None:
        check({"distribution": one_of("gaussian", "uniform")}, distribution=distribution)
        columns = _named_columns(values)
        labels = None if columns is None else list(columns)
        cells = as_rows(np.column_stack([*columns.values()]) if columns else values, "values")
        _require_cells(np.abs(cells) <= LARGEST, cells, "values", "a number within ±1e150")
        sizes = _errors_for(cells.shape, _in_order(errors, labels))
        wanted = "a number from 0 (exact) to 1e150"
        _require_cells((sizes >= 0) & (sizes <= LARGEST), sizes, "errors", wanted)
        self._values, self._errors = _frozen(cells), _frozen(sizes)
        self._distribution = distribution
        self._index: _core.uncertain.SpatialIndex | None = None
        self.names = labels

    @property
    def values(self) -> Floats:
        return self._values

    @property
    def errors(self) -> Floats:
        """One for each value."""
        return self._errors

    @property
    def distribution(self) -> str:
        return self._distribution

    @property
    def shape(self) -> tuple[int, ...]:
        return self._values.shape

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, key: Any) -> UncertainArray:
        rows, columns = key if isinstance(key, tuple) else (key, slice(None))
        rows, columns = _keeping_axis(rows), _keeping_axis(columns)
        part = UncertainArray(
            self._values[rows][:, columns], self._errors[rows][:, columns], self._distribution
        )
        if self.names is not None:
            part.names = np.array(self.names, dtype=object)[columns].tolist()
        return part

    def __array__(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError(
            "Converting an UncertainArray would drop its errors. Use the estimators in "
            "outskirts.uncertain, or pass its .values."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._values, self._errors, self._distribution), {"names": self.names}

    def __repr__(self) -> str:
        rows, columns = self.shape
        return f"<UncertainArray: {rows:,} x {columns:,}, {self._distribution} errors>"

    def _measured(self) -> Measured:
        return self._values, self._errors, self._distribution == "uniform"

    def _spatial_index(self, run: Run) -> _core.uncertain.SpatialIndex:
        """Built by the first query, and kept for the next."""
        if self._index is None:
            self._index = _core.uncertain.SpatialIndex(self._measured(), run)
        return self._index

    def _encoder(self) -> Encoder:
        return Schema.of_numbers(self.names) if self.names else Positional(self.shape[1], [])

    def _matched(self, encoder: Encoder, owner: str) -> Measured:
        """The same, with the columns that `owner` has, by name if both have names."""
        order: Any = slice(None)
        if self.names is not None and encoder.names is not None and self.names != encoder.names:
            order = list(map(self.names.index, match_names(encoder.names, self.names)))
        plain = Positional(encoder.count, [])
        values, errors = (plain.encode(c[:, order], owner) for c in (self._values, self._errors))
        return values, errors, self._distribution == "uniform"


def as_uncertain(X: Any) -> UncertainArray:
    """Plain numbers are exact."""
    if isinstance(X, UncertainArray):
        return X
    return UncertainArray(X if has_names(X) else as_rows(X), 0.0)


def _keeping_axis(key: Any) -> Any:
    return [key] if isinstance(key, int | np.integer) else key


def _named_columns(data: Any) -> dict[str, Any] | None:
    if not has_names(data):
        return None
    table = as_table(data)
    names = [name for name in table.columns if table.marks.get(name) != "index"]
    return {name: np.asarray(table.columns[name]) for name in names}


def _in_order(errors: Any, labels: list[str] | None) -> Any:
    is_by_name = isinstance(errors, dict) or (hasattr(errors, "keys") and np.ndim(errors) == 1)
    if is_by_name:
        columns: Any = {str(name).strip(): cells for name, cells in errors.items()}
    else:
        columns = None if np.ndim(errors) == 1 else _named_columns(errors)
    if columns is not None and set(columns) == set(labels or ()):
        return np.transpose([columns[label] for label in labels or ()])
    if isinstance(errors, dict):
        raise ValueError(
            "A dict of errors needs a data frame or dict of values with the same names."
        )
    return errors


def _errors_for(shape: tuple[int, ...], errors: Any) -> Floats:
    rows, columns = shape
    sizes = as_floats(errors, "errors")
    if sizes.size != 1 and sizes.shape not in (shape, (columns,), (1, columns), (rows, 1)):
        raise ValueError(
            f"errors has shape {sizes.shape}, but values has shape {shape}. Give one error per "
            f"cell, one per column as shape ({columns},), one per row as shape ({rows}, 1), or "
            "one number."
        )
    return np.broadcast_to(sizes.item() if sizes.size == 1 else sizes, shape)


def _require_cells(holds: Any, cells: Floats, name: str, wanted: str) -> None:
    if not holds.all():
        row, column = np.unravel_index(np.argmin(holds), holds.shape)
        cell = cells[row, column]
        shown = "NaN" if np.isnan(cell) else str(cell).replace("inf", "infinity")
        raise ValueError(
            f"{name} holds {shown}, but each must be {wanted}. Correct or drop row {row}, "
            f"column {column}."
        )


def _frozen(cells: Floats) -> Floats:
    copy = np.empty(cells.shape)
    step = 2**20 // cells.shape[1] + 1  # Ctrl-C cannot stop one long step of NumPy's
    for start in range(0, len(cells), step):
        copy[start : start + step] = cells[start : start + step]
    copy.flags.writeable = False
    return copy
