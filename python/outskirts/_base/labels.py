"""The label convention: +1 normal, -1 outlier, NaN unlabelled."""

from typing import Any

import numpy as np

from outskirts._base.arrays import as_vector, several
from outskirts._base.native import NO_ROWS
from outskirts._base.types import Floats, Integers


def labels(raw: Any, *, outlier: Any = None, normal: Any = None) -> Floats:
    """Recode labels to +1 (normal), -1 (outlier) and NaN (unlabelled).

    Parameters
    ----------
    raw : array or list
        None, NaN and blank text are always unlabelled.
    outlier, normal : value or list of values, optional
        Given one of them, every other value is the other class. Given both, other values are
        unlabelled.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> import outskirts
    >>> outskirts.labels(["ok", "fraud", None], outlier="fraud").tolist()
    [1.0, -1.0, nan]
    """
    if outlier is None and normal is None:
        raise ValueError("Say which value marks an outlier: labels(y, outlier=1), or normal=0.")
    cells = _cells(raw)
    present = {cell for cell in set(cells) if not _is_blank(cell)}
    outliers, normals = set(several(outlier)), set(several(normal))
    if outliers & normals:
        raise ValueError(f"{_listing(outliers & normals)} cannot be both outlier and normal.")
    # One class alone is a possible batch; several values and no match is a typing mistake.
    if len(present) > 1 and not present & (outliers | normals):
        raise ValueError(
            f"No label is {_listing(outliers | normals, 'or')}: the labels are "
            f"{_listing(present)}. Name one of those."
        )
    other = 1.0 if normal is None else -1.0 if outlier is None else np.nan
    codes = {v: -1.0 if v in outliers else 1.0 if v in normals else other for v in present}
    return np.array([codes.get(cell, np.nan) for cell in cells], dtype=np.float64)


def as_labels(y: Any, count: int) -> Floats:
    """Labels that already follow the convention; None means that no row is labelled."""
    if y is None:
        return np.full(count, np.nan)
    array = np.asarray(y)
    if array.dtype.kind not in "fiu":
        cells = [np.nan if _is_blank(cell) else cell for cell in _cells(y)]
        if any(isinstance(cell, bool) or cell not in (1, -1, np.nan) for cell in cells):
            raise _wrong_coding(cells)
        y = cells
    values = as_vector(y, count, "y")
    if not (np.isnan(values) | (np.abs(values) == 1)).all():
        raise _wrong_coding([int(v) if v.is_integer() else v for v in np.unique(values).tolist()])
    return values


def class_numbers(y: Any, count: int) -> Integers:
    """Classes in any coding, numbered from 0 as they appear; -1 for a blank."""
    cells = _cells(y)
    if len(cells) != count:
        raise ValueError(f"y has {len(cells)} values, but X has {count} rows. Give one per row.")
    present = (cell for cell in dict.fromkeys(cells) if not _is_blank(cell))
    numbers = {cell: number for number, cell in enumerate(present)}
    if len(numbers) > 20 and any(isinstance(cell, float) and cell % 1 for cell in numbers):
        raise ValueError("y is continuous, but classes are needed. Group its values into a few.")
    return np.array([numbers.get(cell, -1) for cell in cells], dtype=np.int64)


def as_groups(groups: Any, count: int) -> Integers:
    """Each row's group as a number below `count`, or nothing for None. A blank stands alone."""
    if groups is None:
        return NO_ROWS
    cells = _cells(groups, "groups")
    if len(cells) != count:
        raise ValueError(f"groups has {len(cells):,} values for {count:,} rows. Give one per row.")
    first: dict[Any, int] = {}
    numbers = [row if _is_blank(c) else first.setdefault(c, row) for row, c in enumerate(cells)]
    if not any(numbers):
        raise ValueError(
            "All rows are in one group, so none could be held out. Give at least two, or no groups."
        )
    return np.array(numbers, np.int64)


def _wrong_coding(cells: list[Any]) -> ValueError:
    present = sorted({cell for cell in cells if not _is_blank(cell)}, key=repr)
    guess = present[-1]
    return ValueError(
        f"y holds {_listing(present)}, but labels are +1 (normal), -1 (outlier) or NaN "
        f"(unlabelled).\nIf {guess!r} marks an outlier, pass "
        f"outskirts.labels(y, outlier={guess!r})."
    )


def _cells(raw: Any, name: str = "Labels") -> list[Any]:
    # As objects, since NumPy would turn NaN into the text "nan" in a list of strings.
    array = np.asarray(raw, dtype=object) if isinstance(raw, list | tuple) else np.asarray(raw)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise ValueError(f"{name} must be one value per row, but have shape {array.shape}.")
    return list(array.ravel().tolist())


def _is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    if cell is None or type(cell).__name__ == "NAType":  # pandas.NA cannot be compared
        return True
    return bool(cell != cell)  # NaN and NaT differ from themselves


def _listing(values: Any, last: str = "and") -> str:
    texts = sorted(map(repr, values))
    if len(texts) > 8:
        return f"{', '.join(texts[:8])} and {len(texts) - 8} more"
    return f" {last} ".join(filter(None, (", ".join(texts[:-1]), texts[-1])))
