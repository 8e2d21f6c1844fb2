"""The encoded columns: each is one table column as it stands, or a quantity derived from dates."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .cells import Floats
from .columns import CategoryColumn, Column, DateColumn
from .dates import DAY, format_time
from .numbers import format_number

Values = TypeVar("Values", float, Floats)

# For each kind of feature: how many columns it reads, and how many parameters it has.
SHAPES = {"value": (1, 0), "date": (1, 3), "weekend": (1, 0), "time": (1, 0), "gap": (2, 0)}
_TEN_YEARS = 3653 * DAY


class Feature(NamedTuple):
    kind: str
    sources: tuple[str, ...]
    parameters: tuple[float, ...] = ()

    @property
    def name(self) -> str:
        if self.kind == "gap":
            return f"days from {self.sources[0]} to {self.sources[1]}"
        suffix = {"weekend": " (day)", "time": " (time)"}.get(self.kind, "")
        return self.sources[0] + suffix

    def compute(self, read: Mapping[str, Values]) -> Values:
        """The same arithmetic serves one row and a batch, so the two agree to the last bit."""
        value: Any = read[self.sources[0]]
        if self.kind == "date":
            # New rows are newer than the training rows, and that alone must not flag them.
            last, horizon, typical = self.parameters
            value = value + ((last < value) & (value < horizon)) * (typical - value)
        elif self.kind == "weekend":
            value = (value // DAY + 3) % 7 // 5  # 1970 began on a Thursday
        elif self.kind == "time":
            value = value % DAY
        elif self.kind == "gap":
            value = (read[self.sources[1]] - value) / DAY
        result: Values = value
        return result

    def is_categorical(self, column: Column) -> bool:
        return self.kind == "weekend" or isinstance(column, CategoryColumn)

    def display(self, column: Column, value: float) -> str:
        if self.kind == "weekend":
            return "weekend" if value >= 0.5 else "weekday"
        if self.kind == "time":
            return format_time(value)
        return format_number(round(value, 2)) if self.kind == "gap" else column.display(value)


def choose_features(columns: Sequence[Column], dates: Mapping[str, Floats]) -> list[Feature]:
    """Features in the table's order; `dates` holds the values of each date column."""
    features = []
    previous = None
    for column in columns:
        name = column.name
        if not isinstance(column, DateColumn):
            features.append(Feature("value", (name,)))
            continue
        features.append(Feature("date", (name,), _recent_span(dates[name])))
        derived = [Feature("weekend", (name,)), Feature("time", (name,))]
        if previous is not None:
            derived.append(Feature("gap", (previous, name)))
        features += [feature for feature in derived if _varies(feature.compute(dates))]
        previous = name
    return features


def _varies(values: Floats) -> bool:
    values = values[~np.isnan(values)]
    return bool((values != values[:1]).any())


def _recent_span(seconds: Floats) -> tuple[float, float, float]:
    """The last ordinary date, the point where later dates become absurd, and the median."""
    seconds = seconds[~np.isnan(seconds)]
    low, typical, high = np.quantile(seconds, [0.02, 0.5, 0.98], method="lower")
    far = seconds > high + max(high - low, DAY)
    last = seconds[~far].max()
    return float(last), float(seconds[far].min(initial=last + _TEN_YEARS)), float(typical)
