"""When each row came, and spans of time in words."""

import math
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np

from outskirts._base.wording import quoted
from outskirts._storage.registry import record, require_fit
from outskirts.tables.columns import DAY, format_number, format_time

_UNITS = {"week": 7 * DAY, "day": DAY, "hour": 3600.0, "minute": 60.0, "second": 1.0}
_SHORT_UNITS = {"min": "minute", "sec": "second", "hr": "hour"} | {unit[0]: unit for unit in _UNITS}
_FEWEST = {"day": 2}  # "24 hours" cannot be taken for a calendar day
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"


@record
class Clock:
    """The sum of its `sources`: a date, a date and a time of day, or a plain number.

    Times are multiples of about the `resolution`. One from the `horizon` on stands for a blank.
    """

    sources: list[str]
    is_dated: bool
    resolution: float
    horizon: float

    def times(self, read: Callable[[str], Any]) -> Any:
        """`read` gives a column's values: a float for a row, and an array for a batch."""
        total = sum(map(read, self.sources))
        if isinstance(total, np.ndarray):
            return np.where(total < self.horizon, total, np.nan)
        return total if total < self.horizon else math.nan

    def span_text(self, span: float) -> str:
        """As in "7 days"."""
        if not self.is_dated:
            return f"{format_number(span)} of {self.sources[0]}"
        return _duration_text(span)

    def text(self, time: float) -> str:
        """As in "3 May 2024"."""
        if not self.is_dated or not abs(time) < 6e10:
            return f"{self.sources[0]} {format_number(time)}"
        if abs(time) < DAY:  # a time of day without a date
            return format_time(time % DAY)
        moment = datetime(1970, 1, 1) + timedelta(seconds=time)
        return f"{moment.day} {_MONTHS.split()[moment.month - 1]} {moment.year}"

    def check(self) -> None:
        require_fit(len(self.sources) in (1, 2))


@lru_cache(256)  # most are a history's windows
def _duration_text(span: float) -> str:
    units = [item for item in _UNITS.items() if item[0] != "week"]
    unit, size = next(
        (item for item in units if span >= _FEWEST.get(item[0], 1) * item[1]), units[-1]
    )
    count = float(f"{span / size:.3g}")
    return f"{format_number(count)} {unit}{'s' * (count != 1)}"


def delay_in(clock: Clock, given: Any) -> float:
    """A `label_delay`, in the clock's units."""
    if isinstance(given, timedelta | np.timedelta64):
        count, unit = float(np.timedelta64(given) / np.timedelta64(1, "s")), "second"
    elif found := re.fullmatch(r"\s*([0-9]*\.?[0-9]+)\s*([a-z]*)\s*", str(given).lower()):
        unit = found[2] if found[2] in ("s", "ms") else found[2].removesuffix("s")
        count, unit = float(found[1]), _SHORT_UNITS.get(unit, unit)
    else:
        count, unit = math.nan, ""
    if count == 0 or (0 < count < 1e15 and (unit in _UNITS if clock.is_dated else not unit)):
        return count * _UNITS.get(unit, 1)
    if clock.is_dated:
        cure = 'Write a number and a unit, as in `label_delay="7d"`; or use w, h, min or s.'
    else:
        cure = f"The time column {quoted(clock.sources[0])} holds plain numbers, so give one."
    raise ValueError(f"The label delay {quoted(given)} is not a span of time. {cure}")
