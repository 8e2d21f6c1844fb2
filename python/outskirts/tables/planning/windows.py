"""How far back a history looks and how long it keeps its rows, by the table's span and pace."""

from typing import NamedTuple

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats
from outskirts.tables.clock import Clock
from outskirts.tables.columns import DAY

_CALENDAR_STEPS = [0.01, 0.1, 1, 10, 60, 600, 3600, *(DAY * n for n in (1, 7, 30, 90, 365, 1825))]
_PLAIN_STEPS = [10.0**power for power in range(-9, 21)]
# Habits are counted in periods of a day at most. The table spans at least this many, and a typical
# entity has at most this many rows in one.
_FEWEST_PERIODS, _MOST_PERIOD_ROWS = 10, 20
# The memory holds this many of a typical entity's rows, within this share of the span.
_HABIT_ROWS, _MEMORY_SHARE = 64, 0.75
# Beyond the memory, rows are kept for as long as the training table lasted, within these numbers of
# rows and cells.
_FEWEST_SPARE_ROWS, _MOST_SPARE_ROWS, _MOST_SPARE_CELLS = 2_000, 250_000, 2_500_000
_LABEL_DELAY, _DELAY_SHARE = 7 * DAY, 0.1


class Extent(NamedTuple):
    """A table's span, less stray times, and its rows."""

    span: float
    rows: float

    @classmethod
    def of(cls, times: Floats, share: float) -> Extent:
        """The `times` are of this share of the table."""
        known = times[~np.isnan(times)]
        low, high = np.quantile(known, [0.01, 0.99])
        span = min(np.ptp(known), 1.1 * (high - low) or np.inf)
        return cls(float(span), len(known) / share)

    def usual_delay(self, clock: Clock) -> float:
        return min(_LABEL_DELAY if clock.is_dated else np.inf, _DELAY_SHARE * self.span)

    def retention(self, memory: float, cells: int) -> tuple[float, float, int]:
        most = min(_MOST_SPARE_ROWS, _MOST_SPARE_CELLS / cells)
        spare = max(min(self.rows, most), _FEWEST_SPARE_ROWS) * self.span / self.rows
        return memory, max(spare, memory), _core.context.MOST_ENTITIES


def windows_for(
    clock: Clock, extent: Extent, breadth: float, delay: float
) -> tuple[list[float], float]:
    """Four windows and the memory, for a key with as much traffic as `breadth` equal entities."""
    steps = _CALENDAR_STEPS if clock.is_dated else _PLAIN_STEPS
    gap = extent.span * breadth / extent.rows
    longest = min(extent.span / _FEWEST_PERIODS, _MOST_PERIOD_ROWS * gap)
    longest = min(longest, DAY if clock.is_dated else 3 * gap)
    fitting = np.searchsorted(steps, longest, side="right") - 1
    at = int(
        np.clip(max(fitting, np.searchsorted(steps, 0.9 * clock.resolution)), 1, len(steps) - 3)
    )
    period, longest = steps[at], steps[at + 2]
    # The last training rows must show what a full memory looks like.
    memory = min(max(longest + delay, _HABIT_ROWS * gap), _MEMORY_SHARE * extent.span)
    memory = float(period * np.ceil(max(memory, delay + 2 * period) / period))
    return [float(min(step, memory)) for step in steps[at - 1 : at + 3]], memory
