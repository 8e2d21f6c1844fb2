"""The part of a schema that sets each row beside others: its peers, its past and their texts."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from outskirts import _core
from outskirts._base.native import ONE_THREAD
from outskirts._base.types import Floats, Run
from outskirts._storage.registry import record, require_fit
from outskirts.tables.clock import Clock
from outskirts.tables.columns import Column, KeyColumn
from outskirts.tables.labels import LabelCoding
from outskirts.tables.transforms.base import Cell, Feature
from outskirts.tables.transforms.contextual import Contextual
from outskirts.tables.transforms.series import Series
from outskirts.tables.transforms.text import Text

# A record is a row as the core reads it: these cells, and then the values of the `sources`.
TIME, LOCAL_TIME, ID, NUMBER, LEADING_CELLS = range(5)
NO_VERDICTS: Floats = np.empty(0)


@record
class Context:
    """The histories among its `transforms` are the one part of a fitted model that changes.

    `naming` tells equal rows apart, and `coding` reads late verdicts.
    """

    sources: list[str]
    transforms: list[Contextual]
    clock: Clock | None
    naming: KeyColumn | None
    coding: LabelCoding | None

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.sources, LEADING_CELLS)}

    @cached_property
    def histories(self) -> list[Any]:
        return [each for each in self.transforms if each.remembers]

    @cached_property
    def series(self) -> Series | None:
        return next((each for each in self.transforms if isinstance(each, Series)), None)

    @cached_property
    def reads_local_time(self) -> bool:
        return self.series is not None and any(self.series.model.have_rhythm())

    def features(self, columns: Mapping[str, Column], first: int) -> list[Feature]:
        """They stand in the matrix from the column `first`."""
        found, first_detail = list[Feature](), 0
        for each in self.transforms:
            found += each.features(columns, first + len(found), first_detail)
            first_detail += len(each.details(columns))
        return found

    def record_of(self, read: Mapping[str, float], local: float, name: Any) -> Floats:
        """One row's, from its values, its clock's first source by the local time, and its ID."""
        time = math.nan
        if self.clock is not None:
            time = self.clock.times(lambda source: read.get(source, math.nan))
            local += time - read.get(self.clock.sources[0], math.nan)
        named = math.nan if self.naming is None or name is None else self.naming.one(name)
        values = [read.get(source, math.nan) for source in self.sources]
        return np.array([[time, local, named, math.nan, *values]])

    def record_all(
        self, read: Mapping[str, Floats], local: Any, names: Any, numbers: Floats, records: Floats
    ) -> None:
        """The same for a batch, whose rows have these `numbers`, into `records`."""
        times: Any = math.nan
        if self.clock is not None:
            times = self.clock.times(lambda source: read.get(source, math.nan))
            local = local + (times - read.get(self.clock.sources[0], math.nan))
        named = math.nan if self.naming is None or names is None else self.naming.many(names)
        values = [times, local, named, numbers, *(read.get(n, math.nan) for n in self.sources)]
        _core.tables.place_columns(values, (records, 0, len(values)), ONE_THREAD)

    @property
    def named(self) -> set[str]:
        """The columns whose cells its reasons may quote."""
        return {name for each in self.transforms for name in each.sources}

    def measure_into(
        self,
        rows: Floats,
        records: Floats,
        cells: Cell,
        wanted: Sequence[list[int]],
        known: Mapping[int, Floats],
        run: Run,
    ) -> Floats:
        """Write its features to the last columns of `rows`, and return their reasons' details.

        Those are the measures that are `wanted` of each transform. Some may be `known` already.
        """
        counts = [len(each.uses) for each in self.transforms]
        details = np.empty((len(rows), sum(map(len, wanted)) - sum(counts)))
        first, first_detail = rows.shape[1] - sum(counts), 0
        for at, (each, own) in enumerate(zip(self.transforms, wanted, strict=True)):
            bands = [(rows, first, counts[at]), (details, first_detail, len(own) - counts[at])]
            first, first_detail = (start + count for _, start, count in bands)
            if at not in known and each.remembers:
                each.model.measure_into(records, own, bands, run)
                continue
            found = known[at] if at in known else each.measure(records, cells, own, run)
            for part, band in zip(np.hsplit(found, [counts[at]]), bands, strict=True):
                _core.tables.place_columns([part], band, run)
        return details

    def observe(
        self,
        records: Floats,
        verdicts: Floats,
        run: Run,
        forgets: bool = True,
        wanted: Sequence[list[int]] = (),
    ) -> dict[int, Floats]:
        """With the measures that are `wanted` of each transform, it returns the histories' own."""
        if not len(records):
            return {}
        latest = records[0, TIME] if len(records) == 1 else np.fmax.reduce(records[:, TIME])
        return {
            at: each.model.observe(
                records,
                verdicts,
                False,
                wanted[at] if wanted else [],
                latest if forgets else None,
                run,
            )
            for at, each in enumerate(self.transforms)
            if each.remembers
        }

    def forget(self, latest: float, run: Run) -> None:
        """Drop what rows from the time `latest` on do not need."""
        none = np.empty((0, LEADING_CELLS + len(self.sources)))
        for each in self.histories:
            each.model.observe(none, NO_VERDICTS, False, [], latest, run)

    def check(self) -> None:
        width, names = LEADING_CELLS + len(self.sources), self.places.keys()
        require_fit(self.clock is None or names >= set(self.clock.sources))
        require_fit(self.clock is not None or not self.histories)
        for each in self.transforms:
            require_fit(names >= set(each.sources))
            require_fit(isinstance(each, Text) or each.model.cells() == width)
