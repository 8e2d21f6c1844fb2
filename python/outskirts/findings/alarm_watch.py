"""Notices when the alarms in a source run far above the rate asked."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from outskirts._base.types import Floats, Integers, Mask
from outskirts._drift import Drift, moved_columns

# A stretch of rows is judged once it should hold this many false alarms.
_EXPECTED_ALARMS = 5
# Far above is this many times the rate asked, and this many standard errors.
_FACTOR, _ERRORS = 4, 5
# The training rows may have held many outliers. It must then be this many times their share.
_TRAINING_FACTOR = 2
# Of a stretch, this many rows or cells are kept to say which columns have moved.
_KEPT_ROWS, _KEPT_CELLS = 2_000, 1_000_000


@dataclass
class AlarmWatch:
    """It adds a note when a stretch of rows runs high. If it `repeats`, also after each calm."""

    notes: list[str]
    repeats: bool = False
    _is_high: bool = False
    _first: int = 0
    _last: int = 0
    _n_rows: int = 0
    _n_alarms: int = 0
    _kept: list[Floats] = field(default_factory=list)

    def add(self, model: Any, rows: Floats, numbers: Integers, alarms: Mask) -> None:
        if not len(rows) or (self._is_high and not self.repeats):
            return
        self._first, self._last = self._first or int(numbers[0]), int(numbers[-1])
        self._n_rows, self._n_alarms = self._n_rows + len(rows), self._n_alarms + int(alarms.sum())
        most = min(_KEPT_ROWS, max(_KEPT_CELLS // rows.shape[1], 100))
        if (room := most - sum(map(len, self._kept))) > 0:
            self._kept.append(rows[np.random.default_rng(0).permutation(len(rows))[:room]])
        if self._n_rows * model._asked_rate() >= _EXPECTED_ALARMS:
            self.judge(model)

    def judge(self, model: Any) -> None:
        """End the stretch."""
        if not self._n_rows:
            return
        asked, seen = model._asked_rate(), self._n_alarms / self._n_rows
        # The square root makes the error of a count about a half, however small the count.
        errors = 2 * (math.sqrt(self._n_alarms) - math.sqrt(asked * self._n_rows))
        is_high = seen >= _FACTOR * asked and errors >= _ERRORS and seen >= self._usual_limit(model)
        if is_high and not self._is_high:
            moved = moved_columns(model._pipeline, np.concatenate(self._kept), model._run())
            drift = Drift(list(moved), moved, seen, asked, self._n_rows)
            self.notes.append(
                f"Alarms run far above the rate asked in rows {self._first:,} to {self._last:,}: "
                f"{drift.headline} If these rows are normal, fit again on rows like them."
            )
        self._is_high = is_high or (self._is_high and seen > 2 * asked)
        self._first, self._n_rows, self._n_alarms, self._kept = 0, 0, 0, []

    @staticmethod
    def _usual_limit(model: Any) -> float:
        if hasattr(model, "partial_fit"):  # its scores are only the latest batch's
            return 0
        return _TRAINING_FACTOR * float(np.mean(model.held_out_scores_ > model.threshold_))
