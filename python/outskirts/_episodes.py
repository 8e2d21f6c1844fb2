"""Groups the alarms of a series into episodes."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from outskirts._base.types import Floats, Integers, Mask
from outskirts._results import Episode
from outskirts.io.cells import texts_of
from outskirts.io.table import Table
from outskirts.tables.columns import format_number
from outskirts.tables.encoder import Encoded
from outskirts.tables.schema import Schema

# A score that hovers at the threshold makes one episode: this many usual gaps may part its alarms.
_LONGEST_LULL = 5.5


class Stretches(NamedTuple):
    """`alarms` holds rows by episode and time, and `starts` each episode's place among them."""

    alarms: Integers
    starts: Integers
    times: Floats  # of all the rows
    machines: Any  # their cells, or None
    is_dated: bool

    @classmethod
    def of(cls, encoded: Encoded, table: Table, is_alarm: Mask) -> Stretches:
        schema: Any = cast(Schema, encoded.encoder)
        series, alarms = schema.series, np.flatnonzero(is_alarm)
        times = np.empty(0) if encoded.times is None else encoded.times
        machines = table.columns.get(schema.spellings(table.columns, False).get(series.key))
        keys = np.zeros(len(alarms))
        if machines is not None and len(alarms):
            keys = schema.by_name[series.key].many(machines.take(alarms))
        order = np.lexsort((times[alarms], keys))
        goes_on = np.diff(times[alarms[order]], prepend=np.nan) <= _LONGEST_LULL * series.gap
        goes_on &= np.diff(keys[order], prepend=np.nan) == 0
        begun = np.flatnonzero(~goes_on)
        ranks = np.argsort(np.argsort(times[alarms[order][begun]], kind="stable"))
        numbers = ranks[np.cumsum(~goes_on) - 1]
        alarms = alarms[order][np.argsort(numbers, kind="stable")]
        starts = np.searchsorted(np.sort(numbers), np.arange(len(begun) + 1))
        return cls(alarms, starts, times, machines, schema.context.clock.is_dated)

    @property
    def n_episodes(self) -> int:
        return len(self.starts) - 1

    def numbers(self) -> Integers:
        """Each row's episode, from 1; 0 for a row that raises no alarm."""
        numbers = np.zeros(len(self.times), np.int64)
        numbers[self.alarms] = np.repeat(np.arange(1, len(self.starts)), np.diff(self.starts))
        return numbers

    def episodes(
        self, scores: Floats, reasons_of: Callable[[Integers], list[str]], top: int | None = None
    ) -> list[Episode]:
        runs = np.split(self.alarms, self.starts[1:])[:-1]
        peaks = np.array([run[scores[run].argmax()] for run in runs], np.int64)
        chosen = np.argsort(-scores[peaks], kind="stable")[:top]
        peaks = peaks[chosen]
        names = (
            [None] * len(peaks) if self.machines is None else texts_of(self.machines.take(peaks))
        )
        found = []
        for at, peak, name, why in zip(
            chosen.tolist(), peaks, names, reasons_of(peaks), strict=True
        ):
            first, last = runs[at][[0, -1]].tolist()
            span = self._time_of(first), self._time_of(last), first + 1, last + 1
            found.append(Episode(at + 1, name, *span, len(runs[at]), float(scores[peak]), why))
        return found

    def _time_of(self, row: int) -> str:
        if not abs(time := self.times[row]) < 1e15 or not self.is_dated:
            return "no time" if np.isnan(time) else format_number(time)
        return str(np.datetime64(round(time), "s")).replace("T", " ")
