"""How new rows differ from the training rows."""

import math
from typing import NamedTuple

from outskirts._base.types import Floats, Run
from outskirts._base.wording import counted, listed, printable
from outskirts.pipeline import Pipeline
from outskirts.tables.encoder import Encoder


class Drift(NamedTuple):
    """What `drift` returns. Printing it gives all of it in words.

    Attributes
    ----------
    columns : list of str
        Those that have moved by more than chance and a trifle, the most moved first.
    changes : dict
        For each of them, the change in words.
    alarm_rate, false_alarm_rate : float
        The share of the rows that raise an alarm, and the share of normal rows that should.
    n_rows : int
        How many rows were given.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> old, new = np.random.default_rng(0).normal(size=(2, 1000, 3))
    >>> outskirts.Detector().fit(old).drift(new + [0, 2, 0]).columns
    ['x1']
    """

    columns: list[str]
    changes: dict[str, str]
    alarm_rate: float
    false_alarm_rate: float
    n_rows: int

    def __str__(self) -> str:
        changes = (f"  {printable(change, 300)}" for change in self.changes.values())
        return "\n".join([self.headline, *changes])

    @property
    def headline(self) -> str:
        """The two rates and the columns, on one line."""
        moved = f"Moved: {listed(self.columns, 8)}." if self.columns else "No column has moved."
        return (
            f"{self.alarm_rate:.1%} of {counted(self.n_rows, 'row')} raise an alarm, where "
            f"{100 * self.false_alarm_rate:.2g}% of normal rows should. {moved}"
        )


def moved_columns(pipeline: Pipeline, rows: Floats, run: Run) -> dict[str, str]:
    """Each column's change in words. `rows` have been through the encoder."""
    encoder, changes = pipeline.encoder, dict[str, str]()
    for column, low, high, before, now in pipeline.column_shares.shifts(rows, run):
        state = _state(encoder, column, low, high)
        change = (
            f"{encoder.name_of(column)} is {state} in {now:.0%} of the rows; it was {before:.0%}."
        )
        changes.setdefault(encoder.source_of(column), change)
    return changes


def _state(encoder: Encoder, column: int, low: float, high: float) -> str:
    if math.isnan(low):
        return "blank"
    if math.isfinite(low + high):
        return encoder.display(column, (low + high) / 2)
    if math.isinf(low) and math.isinf(high):
        return "filled"
    if column in encoder.categorical:
        return "a new or rare value"
    side, end = ("below", high) if math.isinf(low) else ("above", low)
    return f"{side} {encoder.display(column, end)}"
