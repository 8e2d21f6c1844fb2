"""The part of a schema that sets each row beside others: its peers, its past and their texts."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from outskirts._base.types import Floats, Run
from outskirts._storage.registry import record, require_fit
from outskirts.tables.clock import Clock
from outskirts.tables.columns import Column, KeyColumn
from outskirts.tables.labels import LabelCoding
from outskirts.tables.transforms.base import Feature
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

    def features(self, columns: Mapping[str, Column]) -> list[Feature]:
        found, first_detail = list[Feature](), 0
        for each in self.transforms:
            found += each.features(columns, first_detail)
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

    def records_of(
        self, read: Callable[[str], Any], local: Any, names: Any, numbers: Floats
    ) -> Floats:
        """The same for a batch, whose rows have these `numbers`."""
        records = np.full((len(numbers), LEADING_CELLS + len(self.sources)), np.nan)
        for source, place in self.places.items():
            records[:, place] = read(source)
        if self.clock is not None:
            records[:, TIME] = self.clock.times(lambda source: records[:, self.places[source]])
            first = records[:, self.places[self.clock.sources[0]]]
            records[:, LOCAL_TIME] = local + (records[:, TIME] - first)
        if self.naming is not None and names is not None:
            records[:, ID] = self.naming.many(names)
        records[:, NUMBER] = numbers
        return records

    def observe(self, records: Floats, verdicts: Floats, run: Run, forgets: bool = True) -> None:
        if not len(records):
            return
        latest = records[0, TIME] if len(records) == 1 else np.fmax.reduce(records[:, TIME])
        for each in self.histories:
            each.model.observe(records, verdicts, False, latest if forgets else None, run)

    def forget(self, latest: float, run: Run) -> None:
        """Drop what rows from the time `latest` on do not need."""
        none = np.empty((0, LEADING_CELLS + len(self.sources)))
        for each in self.histories:
            each.model.observe(none, NO_VERDICTS, False, latest, run)

    def check(self) -> None:
        width, names = LEADING_CELLS + len(self.sources), self.places.keys()
        require_fit(self.clock is None or names >= set(self.clock.sources))
        require_fit(self.clock is not None or not self.histories)
        for each in self.transforms:
            require_fit(names >= set(each.sources))
            require_fit(isinstance(each, Text) or each.model.cells() == width)
