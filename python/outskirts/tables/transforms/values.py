"""Columns that the detector sees as they stand."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from outskirts._storage.registry import record, require_fit
from outskirts.io.spelling import key_of
from outskirts.tables.columns import CategoryColumn, Column, NumberColumn
from outskirts.tables.transforms.base import EVIDENCE, Feature, Transform


@record
class Value(Transform):
    """A number, a time of day or a category's code."""

    reads: ClassVar[tuple[type[Column], ...]] = (Column,)

    def features(self, columns: Mapping[str, Column]) -> list[Feature]:
        column = columns[self.sources[0]]
        is_categorical = column.role == "category"
        return [Feature(column.name, column.name, column.display, column.quote, is_categorical)]

    def apply(self, read: Mapping[str, Any]) -> list[Any]:
        return [read[self.sources[0]]]


@record
class Reading(Value):
    """A series' own value, or its machine. Flags may give it meaning, but it is never unusual."""

    def features(self, columns: Mapping[str, Column]) -> list[Feature]:
        return [feature._replace(use=EVIDENCE) for feature in super().features(columns)]


@record
class Boolean(Value):
    """False and True as the numbers 0 and 1, which is what a frame's array holds for them."""

    reads = (CategoryColumn,)

    @staticmethod
    def suits(column: Column) -> bool:
        values = column.values if isinstance(column, CategoryColumn) else []
        return list(map(key_of, values)) == ["false", "true"]

    def features(self, columns: Mapping[str, Column]) -> list[Feature]:
        return [feature._replace(is_categorical=False) for feature in super().features(columns)]


@record
class Constant(Value):
    """A number that had one `value` throughout. New rows that lack the column have it too."""

    reads = (NumberColumn,)
    is_optional = True

    value: float

    def apply(self, read: Mapping[str, Any]) -> list[Any]:
        return [read.get(self.sources[0], self.value)]

    def check(self) -> None:
        super().check()
        require_fit(math.isfinite(self.value))
