"""Arrays from the user, checked and converted for the core."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from outskirts._base.types import Floats, Integers


def as_rows(X: Any, name: str = "X") -> Floats:
    """A C-ordered float64 matrix. The core checks the cells' values."""
    if type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size:
        flags = X.flags
        if flags.c_contiguous and flags.aligned:
            return X
    if hasattr(X, "toarray"):
        raise TypeError(f"{name} is a sparse matrix; dense input is needed. Pass {name}.toarray().")
    rows = as_floats(X, name)
    if rows.ndim != 2:
        raise ValueError(
            f"{name} must be a 2-D table of rows by columns, but has shape {rows.shape}. Reshape "
            f"your data with {name}.reshape(-1, 1) for one column or {name}.reshape(1, -1) for "
            "one row."
        )
    if rows.size == 0:
        lacking = "sample" if len(rows) == 0 else "feature"
        raise ValueError(
            f"{name} is empty: it has 0 {lacking}(s) (shape={rows.shape}) while a minimum of 1 is "
            "required."
        )
    return rows


def as_vector(values: Any, count: int, name: str) -> Floats:
    """One number for each of `count` rows."""
    vector = as_floats(values, name)
    if vector.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"{name} has shape {vector.shape}, but X has {count} rows. Give one value per row."
        )
    return vector.reshape(count)


def as_weights(sample_weight: Any, count: int) -> Floats:
    weights = as_vector(sample_weight, count, "sample_weight")
    require_each(
        (weights >= 0) & (weights < 1e150), weights, "sample_weight", "finite and not negative"
    )
    if not weights.any():
        raise ValueError("Every sample_weight is zero. Give at least one row a positive weight.")
    return weights


def require_each(holds: Any, values: Floats, name: str, wanted: str) -> None:
    if not holds.all():
        row = int(np.argmin(holds))
        raise ValueError(f"{name} is {values[row]} at row {row}, but must be {wanted}.")


def several(given: Any) -> list[Any]:
    """An option that takes one value, a list of them, or None."""
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return list(given)
    return [] if given is None else [given]


def earlier_copies(values: Any) -> Integers:
    """For each value, how many equal ones come before it."""
    order = np.argsort(values, kind="stable")
    ordered, counts = values[order], np.empty(len(order), np.int64)
    counts[order] = np.arange(len(order)) - np.searchsorted(ordered, ordered)
    return counts


def as_floats(values: Any, name: str) -> Floats:
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(
            f"The rows of {name} differ in length. Give each the same cells."
        ) from None
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: pass the real part or modulus of {name}.")
    if array.dtype.kind in "mM":
        raise ValueError(f"{name} holds dates or durations. Convert them, or pass a data frame.")
    try:
        floats: Floats = np.require(array, np.float64, ["C", "A"])
    except (ValueError, TypeError) as error:
        raise type(error)(
            f"{name} must hold numbers, but {_first_non_number(array)} ({error}). For a table "
            "with text, pass a data frame or use outskirts.scan."
        ) from None
    # np.asarray drops a mask, which would bring the hidden cells back.
    mask = getattr(values, "_mask", None) if isinstance(values, np.ndarray) else None
    return floats if mask is None else np.where(mask, np.nan, floats)


def _first_non_number(array: Any) -> str:
    for place, cell in np.ndenumerate(array):
        try:
            np.float64(cell)
        except ValueError, TypeError:
            where = ", ".join(map("{} {}".format, ("row", "column"), place, strict=False))
            return f"has {cell!s:.40} at {where}"
    return f"has type {array.dtype}"
