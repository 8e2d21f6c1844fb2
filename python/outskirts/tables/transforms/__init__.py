"""One class for each kind of feature. A transform may yield several columns, and hold state."""

from collections.abc import Callable, Mapping, Sequence

from outskirts._base.types import Floats
from outskirts.tables.columns import Column, DateColumn
from outskirts.tables.transforms.base import Transform
from outskirts.tables.transforms.dates import Calendar, Gap, varies
from outskirts.tables.transforms.values import Boolean, Constant, Value


def fit_transforms(
    columns: Sequence[Column], roles: Mapping[str, str], read: Callable[[Column], Floats]
) -> list[Transform]:
    """In the table's order. `read` gives a column's values in the training rows."""
    transforms: list[Transform] = []
    dates: dict[str, Floats] = {}
    for column in columns:
        name = column.name
        if isinstance(column, DateColumn):
            dates[name] = read(column)
            transforms.append(Calendar.fit(name, dates[name]))
            if len(dates) > 1 and varies((gap := Gap(list(dates)[-2:])).apply(dates)[0]):
                transforms.append(gap)
        elif roles[name] == "constant":
            transforms.append(Constant([name], float(read(column)[0])))
        else:
            transforms.append(Boolean([name]) if Boolean.suits(column) else Value([name]))
    return transforms
