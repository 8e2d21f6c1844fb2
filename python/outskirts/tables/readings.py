"""Decides whether a table's rows are readings, and of which machines, and fits their series."""

from typing import NamedTuple

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats
from outskirts.tables.casting import Cast
from outskirts.tables.context import Context
from outskirts.tables.sample import spread
from outskirts.tables.transforms.base import Use
from outskirts.tables.transforms.series import Series
from outskirts.tables.windows import Extent

_FEWEST_READINGS = 30  # of a typical machine
_FEWEST_VALUES = 3  # a column with fewer holds a state
_MOST_TRIED = 8
# This share of the gaps between readings are alike. Otherwise most columns must follow their past
# this closely.
_REGULAR, _CLOSE_LEAD = 0.6, 0.35
# A key must show the series this much more clearly than the rows do without it.
_KEY_MARGIN = 0.1
_WEIGHTS = {"change": 0.1, "shift": 0.2, "stuck": 0.03}  # for all the sensors together


class Readings(NamedTuple):
    machine: str | None
    sensors: list[str]
    gap: float
    clearness: float
    follow_their_past: bool


def find_readings(cast: Cast, context: Context, records: Floats) -> Readings | None:
    sample, places = records[spread(len(records))], context.places
    counts = {name: len(np.unique(sample[:, places[name]])) for name in cast.numbers}

    def by(machine: str | None) -> Readings | None:
        sensors = [n for n, count in counts.items() if count >= _FEWEST_VALUES and n != machine]
        key, numbers = None if machine is None else places[machine], [places[n] for n in sensors]
        gap, regularity, leads = _core.context.pace_of(records, key, numbers, cast.run)
        following = sum(lead > _CLOSE_LEAD for lead in leads)
        is_steady = regularity >= _REGULAR or (2 * following > len(leads) and machine not in counts)
        if not (sensors and gap and is_steady):
            return None
        clearness = regularity + np.mean(leads) - _KEY_MARGIN * (machine is not None)
        return Readings(machine, sensors, gap, float(clearness), any(leads))

    stated = cast.overrides.entity
    keys = [
        key.name
        for key in sorted(cast.keys.values(), key=lambda key: (-key.breadth, key.name))
        if key.rows >= _FEWEST_READINGS * key.breadth and (stated is None or key.name in stated)
    ]
    numbered = cast.whole_numbers() if stated is None else []
    keys += [name for name in numbered if 1 < counts[name] <= len(records) / _FEWEST_READINGS]
    machines = [*([None] if len(records) >= _FEWEST_READINGS else []), *keys[:_MOST_TRIED]]
    return max(filter(None, map(by, machines)), key=lambda found: found.clearness, default=None)


def fit_series(
    cast: Cast, context: Context, records: Floats, readings: Readings, extent: Extent
) -> Series:
    machine, sensors, gap, *_ = readings
    places, is_dated = context.places, bool(cast.clock and cast.clock.is_dated)
    model = _core.context.Series(
        records,
        None if machine is None else places[machine],
        [places[name] for name in sensors],
        gap,
        is_dated,
        extent.retention(1.5 * _core.context.PAST_ROWS * gap, 5 + len(sensors)),
        cast.run,
    )
    is_series = readings.follow_their_past or machine is not None or any(model.have_rhythm())
    kinds = ["change", "shift", "stuck"] if is_series else ["shift", "stuck"]
    uses = {
        f"{kind}{at}": Use(is_series and kind != "stuck", True, _WEIGHTS[kind] / len(sensors))
        for at in range(len(sensors))
        for kind in kinds
    }
    return Series(model, uses, machine, sensors, gap)
