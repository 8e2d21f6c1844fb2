"""Chooses the transforms that make a training table's features."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from outskirts._base.types import Floats
from outskirts.tables.columns import Column, DateColumn
from outskirts.tables.naming import period_of
from outskirts.tables.passing_time import advancing, follows
from outskirts.tables.transforms.base import Transform
from outskirts.tables.transforms.dates import Calendar, Gap, varies
from outskirts.tables.transforms.values import Boolean, Constant, Value


def fit_transforms(
    columns: Sequence[Column],
    roles: Mapping[str, str],
    read: Callable[..., Floats],
    n_rows: int,
    times: Floats | None,
    stated: Collection[str],
) -> list[Transform]:
    """In the table's order. `read` gives a column's values in the training rows, or some of them.

    `times` are the rows' own, and `stated` names the numbers that the user wants as they are.
    """
    dates = {column.name: read(column) for column in columns if isinstance(column, DateColumn)}
    others: dict[str, Transform] = {}
    moving = dict(dates)
    for column in (column for column in columns if column.name not in dates):
        name = column.name
        may_advance = name not in stated and (column.role != "category" or period_of(name))
        if roles[name] == "constant":
            others[name] = Constant([name], float(read(column)[0]))
        elif may_advance and (
            found := advancing(column, partial(read, column), n_rows, times, dates.values())
        ):
            others[name] = found
            moving |= {name: read(column)} if column.role == "number" else {}
        else:
            others[name] = Boolean([name]) if Boolean.suits(column) else Value([name])

    calendars: dict[str, Calendar] = {}
    for column in (column for column in columns if isinstance(column, DateColumn)):
        seconds = dates[column.name]
        company = [values for name, values in moving.items() if name != column.name]
        # Were one of these to count as typical and not the other, every new row would look wrong.
        is_flat = follows(seconds, [np.arange(len(seconds)), *company])
        calendars[column.name] = Calendar.fit(column.name, read(column.local), is_flat)
    # Each date is measured from the one that usually comes before it, wherever its column stands.
    in_time = sorted(dates, key=lambda name: (calendars[name].typical, name))
    gaps = {later: Gap([earlier, later]) for earlier, later in pairwise(in_time)}
    transforms: list[Transform] = []
    for name in (column.name for column in columns):
        transforms.append(calendars.get(name) or others[name])
        if name in gaps and varies(gaps[name].apply(dates)[0]):
            transforms.append(gaps[name])
    return transforms
