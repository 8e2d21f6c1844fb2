"""A row against its entity's history or its column's spread, as shapes for the page to draw.

Places run from 0 to 1, to the right and upwards.
"""

from collections.abc import Mapping
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from outskirts._base.types import Floats, Integers
from outskirts.findings.results import Findings
from outskirts.io.cells import texts_of
from outskirts.io.table import Table
from outskirts.tables.sample import spread
from outskirts.tables.transforms.contextual import entity_name
from outskirts.verdicts.entries import NORMAL, OUTLIER

_MOST_PICTURES, _NEAREST_ROWS, _BARS, _MOST_CATEGORIES = 2, 150, 40, 12


class Picture(NamedTuple):
    title: str
    x_ends: tuple[str, str]
    y_ends: tuple[str, str]
    bars: list[tuple[float, float, float, str]]  # the left edge, the width, the height, a class
    dots: list[tuple[float, float, str]]


class Pictures:
    def __init__(self, found: Findings, table: Table) -> None:
        self._found, self._table, self._schema = found, table, found._schema
        self._values = cache(lambda name: self._schema.by_name[name].readable(table.columns[name]))

    def of(self, row: int, named: list[str], verdicts: Mapping[int, str]) -> list[Picture]:
        """The columns that are `named` in its reasons go first."""
        schema = self._schema
        names = [
            name for name in dict.fromkeys([*named, *schema.by_name]) if name in schema.by_name
        ]
        plain = [name for name in names if name not in schema.carried]
        number = next((name for name in plain if schema.by_name[name].role == "number"), None)
        keys: list[Any] = [name for name in names if name in schema.entities]
        pictures = chain(
            (
                self._history(row, key, number, verdicts)
                for key in keys or [None] * bool(schema.series)
            ),
            (self._spread(row, name) for name in plain or names),
        )
        return list(islice(filter(None, pictures), _MOST_PICTURES))

    def _history(
        self, row: int, key: str | None, name: str | None, verdicts: Mapping[int, str]
    ) -> Picture | None:
        """The `key`'s rows around this one, or a whole series'. Without a time, by their order."""
        n_rows, given_times = self._table.n_rows, self._found._prepared.times
        times = np.arange(float(n_rows)) if given_times is None else given_times
        values = self._found.scores if name is None else self._values(name)
        is_shown = np.isfinite(times) & np.isfinite(values)
        if key is not None:
            is_shown &= self._values(key) == self._values(key)[row]
        if not is_shown[row]:
            return None
        rows = np.flatnonzero(is_shown)
        rows = rows[np.argsort(np.abs(times[rows] - times[row]), kind="stable")[:_NEAREST_ROWS]]
        flagged, kinds = self._found._cloud.flagged, {OUTLIER: "find", NORMAL: "cleared"}
        # Later dots are drawn on top.
        others = sorted(
            set(rows.tolist()) - {row}, key=lambda at: (at in verdicts or flagged[at], at)
        )
        rows = np.array([*others, row])
        classes = [
            kinds.get(verdicts.get(at, ""), "find" * int(flagged[at])) for at in rows.tolist()
        ]
        xs, ys = _placed(times[rows]).tolist(), _placed(_even(values[rows])).tolist()
        dots = list(zip(xs, ys, [*classes[:-1], "own"], strict=True))
        first, last = (rows[[pick(times[rows])]] for pick in (np.argmin, np.argmax))
        display = "{:.3g}".format if name is None else self._schema.by_name[name].display
        whose = "" if key is None else f" of {entity_name(key, lambda n: self._cell(n, rows[-1:]))}"
        return Picture(
            f"{name or 'score'} in the rows{whose}",
            (self._when(first), self._when(last)),
            (display(values[rows].min()), display(values[rows].max())),
            [],
            dots,
        )

    def _spread(self, row: int, name: str) -> Picture | None:
        column, own = self._schema.by_name[name], self._values(name)[row]
        values = self._values(name)[spread(self._table.n_rows)]
        if not len(values := values[np.isfinite(values)]):
            return None
        title = f"{name} in all rows"
        if not (is_filled := bool(np.isfinite(own))):
            title += "; here it is blank"
        values = np.append(values, [own] * is_filled)
        if column.role == "category":
            codes, counts = np.unique(values, return_counts=True)
            order = np.argsort(-counts, kind="stable")
            order = order[(np.arange(len(order)) < _MOST_CATEGORIES) | (codes[order] == own)]
            counts, marks, dots = counts[order], codes[order] == own, []
            ends = "the commonest", "rarer"
        else:
            places = _placed(_even(values))
            counts, marks = np.histogram(places, _BARS, (0, 1))[0], np.zeros(_BARS, bool)
            dots = [(float(places[-1]), 0.0, "own")] * is_filled
            ends = column.display(values.min()), column.display(values.max())
        # By their square roots, the thin tails show beside the bulk.
        heights, width = np.sqrt(counts / counts.max()).tolist(), 1 / len(counts)
        bars = [(at * width, width, h, "own" * int(marks[at])) for at, h in enumerate(heights) if h]
        return Picture(title, ends, ("", ""), bars, dots)

    def _when(self, row: Integers) -> str:
        time = self._schema.time
        has_time = time is not None and self._found._prepared.times is not None
        return self._cell(str(time), row) if has_time else f"row {row[0] + 1:,}"

    def _cell(self, name: str, row: Integers) -> str:
        return texts_of(self._table.columns[name].take(row))[0]


def _even(values: Floats) -> Floats:
    """Far values are drawn in, so that one of them does not squeeze all others into a line."""
    gaps = values - np.median(values)
    return np.asarray(
        np.arcsinh(gaps / (3 * np.median(np.abs(gaps[gaps != 0]))) if gaps.any() else gaps)
    )


def _placed(values: Floats) -> Floats:
    span = np.ptp(values)
    return (values - values.min()) / span if span else np.full(len(values), 0.5)
