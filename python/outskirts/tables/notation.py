"""Columns of numbers and dates, with the notation that the core finds their cells to be in."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats
from outskirts._base.wording import quoted
from outskirts.io.cells import Cells, is_numeric
from outskirts.tables.columns import DAY, LARGEST, Column, DateColumn, NumberColumn
from outskirts.tables.sample import Census, has_text, spread
from outskirts.tables.transforms.dates import TEN_YEARS

type Columns = dict[str, Column]

# For each role that has a notation: the field that holds it, the user's option, and the readings.
_NOTATIONS = {"number": ("decimal", "decimal", ".,"), "date": ("order", "dates", ("dmy", "mdy"))}
# So many bare numbers in a new table can show that it writes percentages as whole points.
_FEWEST_POINTS = 3
# Where more cells are infinite, that is how the column says that it has no value.
_COMMON_SHARE = 0.02


def number_column(name: str, missing: list[str], cells: Cells, census: Census) -> Column:
    """Percentages are fractions, as a workbook holds them."""
    unit = "s" if not has_text(cells) and cells.dtype.kind == "m" else census.unit
    size = _core.tables.usual_size(census.percents / 100 if unit == "%" else _bare(cells, census))
    percent = 0.01 if unit == "%" or 0 < size <= 1 else 0.0
    column = NumberColumn(name, missing, unit=unit, percent=percent, size=size, reads_infinite=True)
    sample = column.many(cells.take(spread(len(cells))))
    if (np.abs(sample) == LARGEST).sum() > max(_COMMON_SHARE * len(sample), 2):
        column = replace(column, reads_infinite=False)
    return with_percent_scale(column, cells, census)


def with_percent_scale(column: Column, cells: Cells, census: Census) -> Column:
    """Beside "58%", bare numbers may be 0.58 or 58: whichever puts them near the usual size."""
    if not isinstance(column, NumberColumn) or column.unit not in ("", "%") or not column.size:
        return column
    if not column.unit:
        factor = _core.tables.percent_factor(census.percents, column.size, 10)
        return replace(column, percent=factor) if factor else column
    factor = _core.tables.percent_factor(bare := _bare(cells, census), column.size, math.inf)
    has_weight = len(bare) >= _FEWEST_POINTS or len(census.percents)
    return replace(column, bare=factor) if factor and has_weight else column


def date_column(name: str, missing: list[str], cells: Cells, census: Census) -> Column:
    """Among written dates, a few numbers are something else, and more must fit the dates' span."""
    column, n_numbers = DateColumn(name, missing), len(census.bare)
    if is_numeric(cells) or n_numbers > census.size / 2:
        return column
    if n_numbers and _core.tables.are_stray(n_numbers, census.size):
        return replace(column, earliest=0.0, latest=0.0)
    first, last = np.nanquantile(census.dates if census.size else column.many(cells), [0.02, 0.98])
    return replace(column, earliest=float(first - 366 * DAY), latest=float(last + TEN_YEARS))


def with_notations(
    columns: Columns, censuses: Mapping[str, Census], stated: Any, notes: list[str], is_new: bool
) -> Columns:
    """For a training table, or for a table that `is_new` to a model. `stated` holds the options."""
    found = dict(columns)
    for role, (field, option, readings) in _NOTATIONS.items():
        own = [c for name, c in columns.items() if c.role == role and name in censuses]
        learnt = [getattr(column, field) == readings[1] for column in own] if is_new else None
        choices = _core.tables.readings([censuses[c.name] for c in own], role == "date", learnt)
        for column, (is_second, doubtful) in zip(own, choices, strict=True):
            reading: Any = stated.get(option) or readings[bool(is_second)]
            if doubtful and not stated.get(option):
                notes.append(_doubt(column, doubtful, None if is_second is None else reading))
            if reading != getattr(column, field):
                found[column.name] = replace(column, **{field: reading})
    return found


def _doubt(column: Column, cell: str, reading: str | None) -> str:
    start = f"Column {quoted(column.name)}:"
    if column.role == "number":
        meaning = "the decimal mark" if (reading or ".") in cell else "a thousands separator"
        cure = '`decimal="."`' if reading == "," else '`decimal=","`'
        return f"{start} the mark in {quoted(cell)} was taken as {meaning}. If not, pass {cure}."
    if reading is None:
        raise ValueError(
            f"{start} {quoted(cell)} could have the day or the month first, and no date in the "
            'table settles it. Pass `dates="dmy"` or `dates="mdy"`, or write dates as 2024-01-31.'
        )
    first, other = ("day", "mdy") if reading == "dmy" else ("month", "dmy")
    return f'{start} {quoted(cell)} was read {first} first. If not, pass `dates="{other}"`.'


def _bare(cells: Cells, census: Census) -> Floats:
    return cells[spread(len(cells))].astype(np.float64) if is_numeric(cells) else census.bare
