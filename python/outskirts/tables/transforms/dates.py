"""What dates yield."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from outskirts._base.types import Floats
from outskirts._storage.registry import record, require_fit
from outskirts.tables.columns import DAY, Column, DateColumn, format_number, format_time
from outskirts.tables.transforms.base import Feature, Transform

TEN_YEARS = 3653 * DAY
_PARTS = ("weekend", "time")


@record
class Calendar(Transform):
    """The date, and those of its `parts` that vary: weekday or weekend, and the time of day.

    New rows are newer than the training rows, and that alone must raise no alarm. So a date after
    the `last` ordinary one counts as the `typical` one, up to the `horizon` where it is absurd.
    """

    reads = (DateColumn,)

    last: float
    horizon: float
    typical: float
    parts: list[str]

    @classmethod
    def fit(cls, name: str, seconds: Floats) -> Self:
        seconds = seconds[~np.isnan(seconds)]
        low, typical, high = np.quantile(seconds, [0.02, 0.5, 0.98], method="lower")
        far = seconds > high + max(high - low, DAY)
        last = float(seconds[~far].max())
        horizon = float(seconds[far].min(initial=last + TEN_YEARS))
        whole = cls([name], last, horizon, float(typical), list(_PARTS))
        parts = zip(_PARTS, whole.apply({name: seconds})[1:], strict=True)
        return replace(whole, parts=[part for part, values in parts if varies(values)])

    def features(self, columns: Mapping[str, Column]) -> list[Feature]:
        name, column = self.sources[0], columns[self.sources[0]]

        def quote(value: float, cell: Any) -> str:
            return column.quote(column.one(cell) if value == self.typical else value, cell)

        parts = {
            "weekend": Feature(f"{name} (day)", name, _day_kind, is_categorical=True),
            "time": Feature(f"{name} (time)", name, format_time),
        }
        return [Feature(name, name, column.display, quote), *(parts[part] for part in self.parts)]

    def apply(self, read: Mapping[str, Any]) -> list[Any]:
        seconds = read[self.sources[0]]
        is_recent = (self.last < seconds) & (seconds < self.horizon)
        # 1970 began on a Thursday.
        parts = {"weekend": (seconds // DAY + 3) % 7 // 5, "time": seconds % DAY}
        return [seconds + is_recent * (self.typical - seconds), *map(parts.get, self.parts)]

    def check(self) -> None:
        super().check()
        is_finite = math.isfinite(self.last + self.horizon + self.typical)
        require_fit(is_finite, set(self.parts) <= set(_PARTS))


@record
class Gap(Transform):
    """The days from one date to another."""

    reads = (DateColumn, DateColumn)

    def features(self, columns: Mapping[str, Column]) -> list[Feature]:
        name = f"days from {self.sources[0]} to {self.sources[1]}"
        return [Feature(name, self.sources[0], lambda days: format_number(round(days, 2)))]

    def apply(self, read: Mapping[str, Any]) -> list[Any]:
        return [(read[self.sources[1]] - read[self.sources[0]]) / DAY]


def varies(values: Floats) -> bool:
    values = values[~np.isnan(values)]
    return bool((values != values[:1]).any())


def _day_kind(is_weekend: float) -> str:
    return "weekend" if is_weekend >= 0.5 else "weekday"
