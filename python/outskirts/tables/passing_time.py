"""Decides which columns move with the passing of time, and which of them is the table's clock."""

from collections.abc import Callable, Collection, Mapping

import numpy as np

from outskirts._base.types import Floats, Integers
from outskirts.tables.columns import DAY, UNSEEN, Column
from outskirts.tables.naming import hint_of, is_birth_date, period_of
from outskirts.tables.sample import spread
from outskirts.tables.transforms.advancing import Advancing

# Of the pairs of rows, how many more must be in the same order than not: for a column to follow
# another loosely, and for it to count along with it.
_FOLLOWS, _COUNTS = 0.8, 0.995
_FEWEST_STEPS = 20
# A counter covers its range evenly. In a table that was merely sorted by a quantity, the outer
# twentieth at one end covers more than this share of it.
_MOST_IN_TAIL = 0.15
_SPANS_AHEAD = 10_000  # so far may a counter go
_YEARS_AHEAD = 10
_CYCLES = {"quarter": 4, "month": 12, "week": 53, "day": 31}


def clock_of(dates: Mapping[str, Floats]) -> str | None:
    """The date that says when each row came: the one in the rows' order, or else the latest."""
    ranks = {
        name: (follows(seconds, [np.arange(len(seconds))]), np.nanmedian(seconds), name)
        for name, seconds in dates.items()
        if np.isnan(seconds).mean() < 0.1 and np.nanmin(seconds) < np.nanmax(seconds)
        if not is_birth_date(name)
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def follows(values: Floats, orders: Collection[Floats | Integers], least: float = _FOLLOWS) -> bool:
    """Whether the values rise or fall with any of the `orders`, by Goodman and Kruskal's gamma."""
    these = spread(len(values))
    those = np.random.default_rng(0).permutation(these)
    for order in orders:
        signs = np.sign(values[these] - values[those]) * np.sign(order[these] - order[those])
        untied = np.nansum(np.abs(signs))
        if untied >= _FEWEST_STEPS / 2 and abs(np.nansum(signs)) >= least * untied:
            return True
    return False


def advancing(
    column: Column,
    read: Callable[..., Floats],
    n_rows: int,
    times: Floats | None,
    dates: Collection[Floats],
) -> Advancing | None:
    """What to make of a column that is no date, if new rows are bound to leave its values.

    `read` gives those, or the ones in some rows. A sample settles most columns.
    """
    values = read(picks := spread(n_rows))
    sample, period = values[~np.isnan(values)], period_of(column.name)
    if not len(sample):
        return None
    name, typical = [column.name], float(np.quantile(sample, 0.5, method="lower"))
    if column.role == "category":
        if period in ("", "day"):  # a day may be of the week
            return None
        return Advancing(
            name, UNSEEN - 0.5, UNSEEN + 0.5, float(np.bincount(sample.astype(int)).argmax())
        )
    if column.role == "time":
        return Advancing(name, -DAY, 2 * DAY, typical) if _is_short_log(read(), times) else None

    orders = [picks.astype(float), *([] if times is None else [times[picks]])]
    low, high, is_whole = float(sample.min()), float(sample.max()), (sample % 1 == 0).all()
    if is_whole and (years := _years(sample, read)):
        first, last, ahead = years
        # Beside a date that counts as typical, its own position would look wrong.
        start = first - ahead if follows(values, [*orders, *(d[picks] for d in dates)]) else last
        return Advancing(name, start, last + ahead, typical)
    if is_whole and low >= 0 and high <= _CYCLES.get(period, -1):
        seen, length = len(np.unique(sample)), _CYCLES[period]
        is_part = seen == high - low + 1 < length - (length > 12) and (period != "day" or high > 7)
        if is_part:
            return Advancing(name, -0.5, length + 0.5, typical)
    if follows(values, orders, _COUNTS) and _is_counter(column.name, sample):
        reach = _SPANS_AHEAD * (high - low)
        return Advancing(name, min(low - reach, -1.0), high + reach, typical)
    return None


def _years(sample: Floats, read: Callable[[], Floats]) -> tuple[float, float, float] | None:
    """The first, the last and how far ahead is absurd; for years, or months such as 202401."""
    low, high = np.quantile(sample, [0.01, 0.99])
    for unit in (1, 100):
        has_parts = unit == 1 or np.isin(sample % 100, np.arange(1, 54)).all()
        if has_parts and low // unit >= 1800 and 1980 <= high // unit <= 2100:
            ahead, values = (_YEARS_AHEAD + 0.5) * unit, read()
            return float(low), float(values[values < high + ahead].max()), ahead
    return None


def _is_counter(name: str, sample: Floats) -> bool:
    steps, hint = len(np.unique(sample)) - 1, hint_of(name)
    if hint == "period" or period_of(name):
        return True
    # Sorted quantities repeat, as ages do. A running total does not.
    is_quantity = hint == "quantity" and steps < len(sample) / 2
    return steps >= _FEWEST_STEPS and not is_quantity and _is_even(sample)


def _is_even(values: Floats) -> bool:
    first, low, high, last = np.nanquantile(values, [0, 0.05, 0.95, 1])
    return bool(max(low - first, last - high) < _MOST_IN_TAIL * (last - first))


def _is_short_log(seconds: Floats, times: Floats | None) -> bool:
    """Whether times of day come in order, and from less than a day."""
    if times is not None and np.nanmax(times) - np.nanmin(times) > DAY:
        return False
    elapsed = np.unwrap(seconds[~np.isnan(seconds)], period=DAY)
    in_order = follows(elapsed, [np.arange(len(elapsed))], _COUNTS)
    return in_order and bool(np.ptp(elapsed) < DAY) and _is_even(elapsed)
