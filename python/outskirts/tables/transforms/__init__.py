"""One class for each kind of feature. A transform may yield several columns, and hold state."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from outskirts._base.types import Floats
from outskirts.tables.columns import Column, DateColumn
from outskirts.tables.transforms.base import Transform
from outskirts.tables.transforms.dates import Calendar, Gap, varies
from outskirts.tables.transforms.values import Boolean, Constant, Value


def fit_transforms(
    columns: Sequence[Column], roles: Mapping[str, str], read: Callable[[Column], Floats]
) -> list[Transform]:
    """In the table's order. `read` gives a column's values in the training rows."""
    dates = {column.name: read(column) for column in columns if isinstance(column, DateColumn)}
    calendars = {name: Calendar.fit(name, seconds) for name, seconds in dates.items()}
    # Each date is measured from the one that usually comes before it, wherever its column stands.
    in_time = sorted(dates, key=lambda name: (calendars[name].typical, name))
    gaps = {later: Gap([earlier, later]) for earlier, later in pairwise(in_time)}
    transforms: list[Transform] = []
    for column in columns:
        if (name := column.name) in calendars:
            transforms.append(calendars[name])
            if name in gaps and varies(gaps[name].apply(dates)[0]):
                transforms.append(gaps[name])
        elif roles[name] == "constant":
            transforms.append(Constant([name], float(read(column)[0])))
        else:
            transforms.append(Boolean([name]) if Boolean.suits(column) else Value([name]))
    return transforms
