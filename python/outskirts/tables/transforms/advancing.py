"""Columns that new rows are bound to leave: dates, years, counters, the clock of a short log."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from outskirts._storage.registry import record, require_fit
from outskirts.tables.columns import CategoryColumn, Column
from outskirts.tables.transforms.base import Feature, Transform


@record
class Advancing(Transform):
    """Being newer must raise no alarm. So a value between `last` and `horizon` counts as `typical`.

    `last` is the last ordinary training value or, where the column's position is to count for
    nothing, a value before them all. At the `horizon`, values become absurd.
    """

    reads: ClassVar[tuple[type[Column], ...]] = (Column,)

    last: float
    horizon: float
    typical: float

    @property
    def is_flat(self) -> bool:
        return self.last < self.typical < self.horizon

    def features(self, columns: Mapping[str, Column]) -> list[Feature]:
        name, column = self.sources[0], columns[self.sources[0]]
        is_category = isinstance(column, CategoryColumn)

        def quote(value: float, cell: Any) -> str:
            return column.quote(column.one(cell) if value == self.typical else value, cell)

        usual = f"median {column.display(self.typical)}" if self.is_flat else None
        return [Feature(name, name, column.display, quote, is_category, True, usual)]

    def apply(self, read: Mapping[str, Any]) -> list[Any]:
        values = read[self.sources[0]]
        is_newer = (self.last < values) & (values < self.horizon)
        return [values * (1 - is_newer) + self.typical * is_newer]

    def check(self) -> None:
        super().check()
        require_fit(math.isfinite(self.last + self.horizon + self.typical))
