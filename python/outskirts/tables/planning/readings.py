"""Decides whether a table's rows are readings, and of which machines, and fits their series."""

from typing import NamedTuple

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats
from outskirts.tables.context import LOCAL_TIME, Context
from outskirts.tables.planning.casting import Cast
from outskirts.tables.planning.windows import Extent
from outskirts.tables.sample import spread
from outskirts.tables.transforms.base import Use
from outskirts.tables.transforms.series import Series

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
    leads: list[float]  # above 0 for a sensor that follows its past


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
        return Readings(machine, sensors, gap, float(clearness), leads)

    stated = cast.overrides.entity
    keys = [
        key.name
        for key in cast.distinct_keys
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
    records[:, LOCAL_TIME] = cast.local_times(context, records)
    model = _core.context.Series(
        records,
        None if machine is None else places[machine],
        [places[name] for name in sensors],
        gap,
        is_dated,
        extent.retention(1.5 * _core.context.PAST_ROWS * gap, 5 + len(sensors)),
        cast.run,
    )
    pairs = zip(readings.leads, model.have_rhythm(), strict=True)
    have_context = [lead > 0 or has_rhythm or machine is not None for lead, has_rhythm in pairs]
    uses: dict[str, Use] = {}
    for at, has_context in enumerate(have_context):
        # Where no sensor has any, the rows only come at a steady pace.
        are_described = {"shift": any(have_context), "stuck": False} | (
            {"change": True} if has_context else {}
        )
        for kind, is_described in are_described.items():
            weight = _WEIGHTS[kind] / len(sensors)
            uses[f"{kind}{at}"] = Use(is_described, True, weight, is_telling=kind == "shift")
    return Series(model, uses, machine, sensors, gap)
