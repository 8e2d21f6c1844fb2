"""One class per role that turns a column's cells into floats.

`one` defines what a cell means. `many` gives the same values for a whole column, faster.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, time
from typing import Any, ClassVar

import numpy as np

from .cells import (
    BLANK_WORDS,
    FALSE_WORDS,
    NO_VALUE_WORDS,
    TRUE_WORDS,
    Cells,
    Floats,
    as_list,
    key_of,
    text_of,
)
from .dates import format_date, format_time, parse_date, parse_date_number, parse_time, seconds_of
from .numbers import format_number, parse_number, units_agree

# What `one` and `many` return for a cell that is filled but cannot be read. No readable cell has
# this value, and the schema reports such cells and blanks them.
UNREADABLE = math.inf
UNSEEN = -1.0
# The core's limit. A larger number is as much of an outlier when it is pulled in to this.
LARGEST = 1e150


class Column:
    """A column that the model reads. `missing` holds the user's own codes for a blank."""

    role: ClassVar[str]

    def __init__(self, name: str, missing: Sequence[str]) -> None:
        self.name = name
        self.missing = list(missing)
        self._blanks = NO_VALUE_WORDS | set(map(key_of, missing))

    def one(self, cell: Any) -> float:
        raise NotImplementedError

    def many(self, cells: Cells) -> Floats:
        values = as_list(cells)
        try:
            distinct = dict.fromkeys(values)
        except TypeError:  # lists and objects from JSON
            return np.fromiter(map(self.one, values), np.float64, len(values))
        if any(isinstance(cell, int | float) and cell in (0, 1) for cell in distinct):
            # True and 1 are one dictionary key, but can be two categories.
            return np.fromiter(map(self.one, values), np.float64, len(values))
        read = {cell: self.one(cell) for cell in distinct}
        return np.fromiter(map(read.__getitem__, values), np.float64, len(values))

    def display(self, value: float) -> str:
        raise NotImplementedError

    def is_other(self, value: float) -> bool:
        """Whether `value` stands for a cell that the column has no code of its own for."""
        return False

    def settings(self) -> dict[str, Any]:
        """The constructor's arguments after `name` and `missing`, as a saved model stores them."""
        return {}


class NumberColumn(Column):
    role = "number"

    def __init__(self, name: str, missing: Sequence[str], decimal: str, unit: str) -> None:
        super().__init__(name, missing)
        if decimal not in (".", ",") or not isinstance(unit, str):
            raise ValueError('The decimal mark must be "." or ",", and the unit text.')
        self.decimal, self.unit = decimal, unit
        self._codes = {code.value(decimal) for code in map(parse_number, missing) if code}

    def one(self, cell: Any) -> float:
        try:
            value = float(cell)
        except (TypeError, ValueError, OverflowError):
            value = self._written(cell)
        else:
            if isinstance(cell, str) and ("_" in cell or (self.decimal == "," and "." in cell)):
                value = self._written(cell)
        if value in self._codes:
            return math.nan
        if math.isinf(value):
            return math.nan if key_of(cell) in self._blanks else UNREADABLE
        return math.copysign(LARGEST, value) if abs(value) > LARGEST else value

    def _written(self, cell: object) -> float:
        written = parse_number(text_of(cell))
        if written is None or not units_agree(written.unit, self.unit):
            return UNREADABLE
        return written.value(self.decimal)

    def many(self, cells: Cells) -> Floats:
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
            values = cells.astype(np.float64)
        elif isinstance(cells, list) and (plain := self._plain(cells)) is not None:
            values = plain
        else:
            return super().many(cells)
        for row in np.flatnonzero(np.abs(values) > LARGEST):
            values[row] = self.one(cells[row])
        values[np.isin(values, list(self._codes))] = np.nan
        return values

    def _plain(self, cells: list[Any]) -> Floats | None:
        """The column at C speed, if it holds only text that `float` reads as `one` does."""
        with suppress(TypeError, ValueError):
            text = "\0".join(cells)
            if "_" in text or (self.decimal == "," and "." in text):
                return None
            parts = text.replace(",", ".").split("\0") if self.decimal == "," else cells
            if len(parts) == len(cells):
                return np.array([part or "nan" for part in parts], dtype=np.float64)
        return None

    def display(self, value: float) -> str:
        return format_number(value, self.unit)

    def settings(self) -> dict[str, Any]:
        return {"decimal": self.decimal, "unit": self.unit}


class DateColumn(Column):
    """Seconds since 1970."""

    role = "date"

    def __init__(self, name: str, missing: Sequence[str], order: str) -> None:
        super().__init__(name, missing)
        if order not in ("dmy", "mdy"):
            raise ValueError('The order of dates must be "dmy" or "mdy".')
        self.order = order
        self._codes = {code.value(order) for code in map(parse_date, missing) if code}

    def one(self, cell: Any) -> float:
        if isinstance(cell, date) and cell == cell:  # pandas' NaT is a datetime unequal to itself
            value = seconds_of(cell)
        elif dated := parse_date(text_of(cell)):
            value = dated.value(self.order)
        elif key_of(cell) in self._blanks:
            return math.nan
        else:
            seconds = parse_date_number(text_of(cell))
            value = UNREADABLE if seconds is None else seconds
        return math.nan if value in self._codes else value

    def many(self, cells: Cells) -> Floats:
        if isinstance(cells, list) or cells.dtype.kind != "M":
            return super().many(cells)
        values: Floats = cells.astype("M8[us]").astype(np.int64) / 1e6
        values[np.isnat(cells) | np.isin(values, list(self._codes))] = np.nan
        return values

    def display(self, value: float) -> str:
        return format_date(value)

    def settings(self) -> dict[str, Any]:
        return {"order": self.order}


class TimeColumn(Column):
    """Seconds since midnight."""

    role = "time"

    def one(self, cell: Any) -> float:
        if key_of(cell) in self._blanks:
            return math.nan
        seconds = parse_time(cell if isinstance(cell, time) else text_of(cell))
        return UNREADABLE if seconds is None else seconds

    def display(self, value: float) -> str:
        return format_time(value)


class CategoryColumn(Column):
    """Positions in `values`. If `pooled`, all other values share the code after the last."""

    role = "category"

    def __init__(
        self, name: str, missing: Sequence[str], values: Sequence[str], pooled: bool
    ) -> None:
        super().__init__(name, missing)
        if isinstance(values, str) or not all(isinstance(value, str) for value in values):
            raise ValueError("Categories must be a list of texts.")
        self.values, self.pooled = list(values), bool(pooled)
        self._other = float(len(values)) if pooled else UNSEEN
        self._by_key = {key_of(value): float(code) for code, value in enumerate(values)}
        if self._by_key.keys() <= TRUE_WORDS | FALSE_WORDS and self._is_yes_or_no():
            # A table says "yes" where a program sends True.
            for key, code in list(self._by_key.items()):
                self._by_key |= dict.fromkeys(
                    TRUE_WORDS if key in TRUE_WORDS else FALSE_WORDS, code
                )
        self._by_key |= dict.fromkeys(BLANK_WORDS | set(map(key_of, missing)), math.nan)
        self._by_spelling = {value: self._by_key[key_of(value)] for value in values}

    def _is_yes_or_no(self) -> bool:
        return len(self._by_key.keys() & TRUE_WORDS) == len(self._by_key.keys() & FALSE_WORDS) == 1

    def one(self, cell: Any) -> float:
        code = self._by_spelling.get(cell) if isinstance(cell, str) else None
        return self._by_key.get(key_of(cell), self._other) if code is None else code

    def display(self, value: float) -> str:
        if self.is_other(value):
            return "a rare value" if self.pooled else "a new value"
        return self.values[int(value)]

    def is_other(self, value: float) -> bool:
        return not 0 <= value < len(self.values)

    def settings(self) -> dict[str, Any]:
        return {"values": self.values, "pooled": self.pooled}


COLUMN_TYPES: dict[str, type[Column]] = {
    kind.role: kind for kind in (NumberColumn, DateColumn, TimeColumn, CategoryColumn)
}
