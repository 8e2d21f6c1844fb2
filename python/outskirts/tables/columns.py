"""One class per role that turns a column's cells into floats.

`one` reads a cell, and `many` gives the same values for a whole column.
"""

import math
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from outskirts import _core
from outskirts._base.native import ONE_THREAD
from outskirts._base.types import Floats
from outskirts._base.wording import printable
from outskirts._storage.registry import record, require_fit
from outskirts.io.cells import Cells, as_list, buffers_of, distinct
from outskirts.io.spelling import (
    BLANK_WORDS,
    FALSE_WORDS,
    NO_VALUE_WORDS,
    TRUE_WORDS,
    key_of,
    plain_bytes,
    text_of,
)

# What `one` and `many` return for a cell that is filled but cannot be read. No readable cell has
# this value, and the schema reports such cells and blanks them.
UNREADABLE = math.inf
UNSEEN = -1.0
# The core's limit. A larger number is as much of an outlier when it is pulled in to this.
LARGEST = 1e150
DAY = 86_400.0
# Cells that are numbers already, and so have no notation.
NUMBER_TYPES = {float, int, bool, Decimal, *(np.dtype(code).type for code in "?bhilqBHILQefdg")}
_CURRENCIES = tuple("$€£¥₹₩₽")


@record
class Column:
    """A column that the model reads. `missing` holds the user's own codes for a blank."""

    role: ClassVar[str]

    name: str
    missing: list[str]

    def one(self, cell: Any) -> float:
        raise NotImplementedError

    def many(self, cells: Cells) -> Floats:
        values, codes = distinct(cells)
        return np.fromiter(map(self.one, as_list(values)), np.float64, len(values))[codes]

    def readable(self, cells: Cells) -> Floats:
        """As `many`, with a blank for each cell that cannot be read."""
        values = self.many(cells)
        return np.where(values == UNREADABLE, np.nan, values)

    def display(self, value: float) -> str:
        """A value that is not blank, in the table's own words and units."""
        raise NotImplementedError

    def quote(self, value: float, cell: Any) -> str:
        """As `display`, but by the cell itself where its value has lost something of it."""
        written = printable(text_of(cell), 40)
        if math.isnan(value):
            return f"{written}, taken as blank" if written else "blank"
        return written if abs(value) == LARGEST else self.display(value)

    def check(self) -> None:
        require_fit(hasattr(self, "role"))


class _Parsed(Column):
    """A column whose text the core parses."""

    @property
    def format(self) -> _core.cells.Format:
        raise NotImplementedError

    def one(self, cell: Any) -> float:
        value = self.format.read(plain_bytes(text_of(cell)))
        is_blank = value in self._codes or (value == UNREADABLE and key_of(cell) in self._blanks)
        return math.nan if is_blank else value

    def many(self, cells: Cells) -> Floats:
        if not isinstance(cells, np.ndarray):
            values = self.format.read_all(buffers_of(cells), ONE_THREAD)
        elif (typed := self._typed(cells)) is None:
            return np.fromiter(map(self.one, as_list(cells)), np.float64, len(cells))
        else:
            values = typed
        if len(odd := np.flatnonzero(np.abs(values) > LARGEST)):  # such as words for a blank
            values[odd] = super().many(cells.take(odd))
        if self._codes:
            values[np.isin(values, list(self._codes))] = np.nan
        return values

    def _typed(self, cells: Cells) -> Floats | None:
        """The values of a NumPy array, if its type gives them at once."""
        return cells / np.timedelta64(1, "s") if cells.dtype.kind == "m" else None

    @cached_property
    def _blanks(self) -> frozenset[str]:
        return NO_VALUE_WORDS | set(map(key_of, self.missing))

    @cached_property
    def _codes(self) -> set[float]:
        values = (self.format.read(plain_bytes(code)) for code in self.missing)
        return set(filter(math.isfinite, values))


@record
class NumberColumn(_Parsed):
    """`bare` and `percent` are what "1" and "1%" are worth, and `size` a usual magnitude.

    Unless the column `reads_infinite` cells as the largest number, it cannot read them.
    """

    role = "number"

    decimal: str = "."
    unit: str = ""
    bare: float = 1.0
    percent: float = 0.0
    size: float = 0.0
    converts_units: bool = True
    reads_infinite: bool = False

    @cached_property
    def format(self) -> _core.cells.Format:
        notation = self.decimal == ",", plain_bytes(self.unit), self.bare, self.percent
        return _core.cells.NumberFormat(*notation, self.converts_units, self.reads_infinite)

    def one(self, cell: Any) -> float:
        if type(cell) is float and self.bare == 1 and not self.missing and abs(cell) <= LARGEST:
            return cell  # the commonest case, and much of the time that one row takes
        if type(cell) not in NUMBER_TYPES:
            return super().one(cell)
        try:
            value = float(cell) / (1 / self.bare)
        except OverflowError, ValueError:
            return UNREADABLE
        if abs(value) <= LARGEST:
            return math.nan if value in self._codes else value
        if math.isinf(value):
            return super().one(cell)
        return math.copysign(LARGEST, value) if abs(value) > LARGEST else value

    def _typed(self, cells: Cells) -> Floats | None:
        if cells.dtype.kind in "biuf":
            amounts: Floats = np.asarray(cells, np.float64) / (1 / self.bare)
            return amounts
        return super()._typed(cells) if self.unit in ("", "s") else None

    def display(self, value: float) -> str:
        return format_number(value / self.percent if self.unit == "%" else value, self.unit)

    def check(self) -> None:
        is_scaled = {self.bare, self.percent or (self.unit != "%")} <= {1, 0.01}
        require_fit(self.decimal in (".", ","), is_scaled, 0 <= self.size <= LARGEST)


@record
class DateColumn(_Parsed):
    """Seconds since 1970. A bare number is a date only if it falls from `earliest` to `latest`.

    A time with a zone counts in UTC or, if the column `is_local`, as its clock showed it.
    """

    role = "date"

    order: str = "dmy"
    earliest: float = -LARGEST
    latest: float = LARGEST
    is_local: bool = False

    @cached_property
    def local(self) -> Self:
        return replace(self, is_local=True)

    @cached_property
    def format(self) -> _core.cells.DateFormat:
        return _core.cells.DateFormat(
            self.order == "dmy", self.earliest, self.latest, self.is_local
        )

    def _typed(self, cells: Cells) -> Floats | None:
        if cells.dtype.kind == "M":
            seconds: Floats = cells.astype("M8[us]").astype(np.int64) / 1e6
            return np.where(np.isnat(cells), np.nan, seconds)
        return self.format.from_numbers(cells) if cells.dtype.kind in "iuf" else None

    def display(self, value: float) -> str:
        epoch = date(1970, 1, 1)
        days = min(max(value // DAY, (date.min - epoch).days), (date.max - epoch).days)
        return (epoch + timedelta(days=days)).isoformat()

    def check(self) -> None:
        require_fit(self.order in ("dmy", "mdy"))


@record
class TimeColumn(_Parsed):
    """Seconds since midnight: by the local clock, or in UTC."""

    role = "time"

    is_local: bool = True

    @cached_property
    def format(self) -> _core.cells.Format:
        return _core.cells.TimeFormat(self.is_local)

    def display(self, value: float) -> str:
        return format_time(value)


@record
class CategoryColumn(Column):
    """Positions in `values`. If `pooled`, all other values share the code after the last."""

    role = "category"

    values: list[str]
    pooled: bool

    def one(self, cell: Any) -> float:
        code = self._by_spelling.get(cell) if isinstance(cell, str) else None
        other = float(len(self.values)) if self.pooled else UNSEEN
        return self._by_key.get(key_of(cell), other) if code is None else code

    def display(self, value: float) -> str:
        if 0 <= value < len(self.values):
            return self.values[int(value)]
        return "a rare value" if self.pooled else "a new value"

    def quote(self, value: float, cell: Any) -> str:
        shown = super().quote(value, cell)
        is_other = value < 0 or value >= len(self.values)
        return f"{printable(text_of(cell), 40)}, {shown}" if is_other else shown

    @cached_property
    def _by_key(self) -> dict[str, float]:
        codes = {key_of(value): float(code) for code, value in enumerate(self.values)}
        if len(codes) == 2 and codes.keys() & TRUE_WORDS and codes.keys() & FALSE_WORDS:
            # A table says "yes" where a program sends True.
            for key, code in list(codes.items()):
                codes |= dict.fromkeys(TRUE_WORDS if key in TRUE_WORDS else FALSE_WORDS, code)
        return codes | dict.fromkeys(BLANK_WORDS | set(map(key_of, self.missing)), math.nan)

    @cached_property
    def _by_spelling(self) -> dict[str, float]:
        return {value: self._by_key[key_of(value)] for value in self.values}


@record
class KeyColumn(Column):
    """A hash of each cell, so that any number of values are told apart and none is kept."""

    role = "category"

    def spelling(self, cell: Any) -> bytes:
        """The same for cells that mean the same; empty for a blank."""
        key = str(cell) if type(cell) is int else key_of(cell)
        return b"" if key in self._blanks else key.encode(errors="replace")

    def one(self, cell: Any) -> float:
        return _core.context.hash_of(text) if (text := self.spelling(cell)) else math.nan

    def many(self, cells: Cells) -> Floats:
        if not isinstance(cells, np.ndarray):
            hashes = _core.context.hashes_of_plain(buffers_of(cells), ONE_THREAD)
        elif cells.dtype.kind == "i":
            hashes = _core.context.hashes_of_wholes(np.require(cells, requirements="A"))
        else:
            return super().many(cells)
        if len(odd := np.flatnonzero(np.isnan(hashes))):
            hashes[odd] = super().many(cells.take(odd))
        if self.missing or not isinstance(cells, np.ndarray):
            blanks = [_core.context.hash_of(word.encode(errors="replace")) for word in self._blanks]
            hashes[np.isin(hashes, blanks)] = np.nan
        return hashes

    def display(self, value: float) -> str:
        return "one of its values"

    def quote(self, value: float, cell: Any) -> str:
        return printable(text_of(cell), 40) or "blank"

    @cached_property
    def _blanks(self) -> frozenset[str]:
        return BLANK_WORDS | set(map(key_of, self.missing))


def format_number(value: float, unit: str = "") -> str:
    """A short form that keeps the digits a reader compares."""
    value += 0.0  # turns -0 into 0
    text = f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.5g}"
    if unit.endswith(_CURRENCIES):
        return f"-{unit}{text[1:]}" if value < 0 else unit + text
    return text + unit if unit in ("", "%") else f"{text} {unit}"


def format_time(seconds: float) -> str:
    """The time of day, as 18:30."""
    hour, minute = divmod(round(seconds / 60), 60)
    return f"{hour:02}:{minute:02}"
