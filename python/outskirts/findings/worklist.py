"""The rows to act on, in groups, so that one kind of outlier does not hide the others."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from outskirts._base.arrays import earlier_copies
from outskirts._base.types import Floats, Integers, Mask
from outskirts._reasons import Explanation
from outskirts._results import Group, Row
from outskirts.pipeline import Reason
from outskirts.tables.schema import Schema


class Worklist(NamedTuple):
    """`rows` are by falling score, and `places` their groups' positions among the `reasons`."""

    rows: Integers
    are_alarms: Mask
    places: Integers
    reasons: list[str]

    @classmethod
    def of(
        cls,
        rows: Integers,
        is_alarm: Mask,
        explanations: Sequence[Explanation],
        schema: Schema,
        typical: Floats,
    ) -> Worklist:
        kinds = [_kind(each.leading, schema, typical) for each in explanations]
        place_of = {kind: at for at, kind in enumerate(dict.fromkeys(kinds))}
        places = np.array([place_of[kind] for kind in kinds], np.int64)
        return cls(rows, is_alarm[rows], places, list(place_of))

    def numbers(self, n_rows: int) -> Integers:
        """Each alarm's group, from 1; 0 for all other rows."""
        numbers = np.zeros(n_rows, np.int64)
        numbers[self.rows] = (self.places + 1) * self.are_alarms
        return numbers

    def groups(self, top: int, rows_at: Callable[[Integers], list[Row]]) -> list[Group]:
        """Alarms are taken from the groups in turn. Other rows fill up, by their scores."""
        turns = earlier_copies(self.places)
        turns[~self.are_alarms] = len(turns)
        picked = np.sort(np.argsort(turns, kind="stable")[:top])
        counts = self.are_alarms.copy()
        counts[picked] = True
        sizes, members = np.bincount(self.places[counts]).tolist(), dict[int, list[Row]]()
        for at, row in zip(self.places[picked].tolist(), rows_at(self.rows[picked]), strict=True):
            members.setdefault(at, []).append(row)
        return [Group(at + 1, self.reasons[at], sizes[at], rows) for at, rows in members.items()]


def _kind(reason: Reason | None, schema: Schema, typical: Floats) -> str:
    if reason is None:
        return "no single reason"
    feature = schema.features[reason.column]
    name = feature.title
    if feature.tell:
        return f"{feature.source} in its context"
    if reason.value != reason.value:
        return f"blank {name}"
    if feature.is_categorical:
        return f"unusual {name}"
    return f"{'high' if reason.value > typical[reason.column] else 'low'} {name}"
