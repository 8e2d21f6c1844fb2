"""What dates yield."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from outskirts._base.types import Floats
from outskirts._storage.registry import record, require_fit
from outskirts.tables.columns import DAY, Column, DateColumn, format_number, format_time
from outskirts.tables.transforms.advancing import Advancing
from outskirts.tables.transforms.base import Feature, Transform

TEN_YEARS = 3653 * DAY
# Each part of a date, and the span that it takes to have seen all its values.
_PARTS = {"weekend": 6 * DAY, "time": DAY}


@record
class Calendar(Advancing):
    """The date, and those of its `parts` that tell: weekday or weekend, and the time of day."""

    reads = (DateColumn,)

    parts: list[str]
    is_local: bool

    @classmethod
    def fit(cls, name: str, seconds: Floats, is_flat: bool) -> Self:
        seconds = seconds[~np.isnan(seconds)]
        low, typical, high = np.quantile(seconds, [0.02, 0.5, 0.98], method="lower")
        reach = max(high - low, DAY)
        far = seconds > high + reach
        last = float(seconds[~far].max())
        horizon = float(seconds[far].min(initial=last + TEN_YEARS))
        span = last - seconds[seconds >= low - reach].min()
        start = float(low - max(reach, 366 * DAY)) if is_flat else last
        whole = cls([name], start, horizon, float(typical), list(_PARTS), True)
        parts = zip(_PARTS.items(), whole.apply({name: seconds})[1:], strict=True)
        told = [part for (part, cycle), values in parts if span >= cycle and varies(values)]
        return replace(whole, parts=told)

    def features(self, columns: Mapping[str, Column]) -> list[Feature]:
        name = self.sources[0]
        parts = {
            "weekend": Feature(f"{name} (day)", name, _day_kind, is_categorical=True),
            "time": Feature(f"{name} (time)", name, format_time),
        }
        return [*super().features(columns), *(parts[part] for part in self.parts)]

    def apply(self, read: Mapping[str, Any]) -> list[Any]:
        seconds = read[self.sources[0]]
        # 1970 began on a Thursday.
        parts = {"weekend": (seconds // DAY + 3) % 7 // 5, "time": seconds % DAY}
        return [*super().apply(read), *map(parts.get, self.parts)]

    def check(self) -> None:
        super().check()
        require_fit(set(self.parts) <= set(_PARTS))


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
