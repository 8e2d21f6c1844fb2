"""The one way from a table to an answer: an encoder, a detector and a calibrator.

A pipeline is immutable. A call reads an estimator's pipeline once, so it cannot mix two fits.
"""

import warnings
from dataclasses import field
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Mask, Run
from outskirts._storage.registry import record, require_fit
from outskirts.tables.encoder import Encoder
from outskirts.tables.scaling import Scaling

DEFAULT_FALSE_ALARM_RATE = 0.01
# A rate that would raise fewer false alarms than this among the training rows is a long way out.
_FEWEST_FALSE_ALARMS = 0.1


class Verdict(NamedTuple):
    """The model's answer for one row.

    Attributes
    ----------
    score : float
        Higher is more outlying.
    p_value : float
        The chance that a normal row scores at least as high.
    outlier : bool
        Whether the row raises an alarm.

    Examples
    --------
    >>> import outskirts
    >>> model = outskirts.Gaussian().fit({"amount": [10.5, 11.5, 12.5, 13.5] * 50})
    >>> model.score_one({"amount": 900}).outlier
    True
    """

    score: float
    p_value: float
    outlier: bool


class _Reason(NamedTuple):
    column: int
    name: str
    value: Any
    low: Any
    high: Any
    effect: float


class Reason(_Reason):
    """A feature that raises a row's score. It unpacks to the first six.

    Attributes
    ----------
    column, name
        The feature's position and its name.
    value, low, high : float or str
        The row's value, and the usual range. A table's category has its name, and the commonest.
    effect : float
        How much the value raises the score.
    text : str
        For a table's row, the reason in words. Printing it gives those.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> outskirts.Gaussian().fit(X).explain([[0, 9]])[0][0].column
    1
    """

    text = ""

    def __str__(self) -> str:
        return self.text or repr(self)


class Answers(NamedTuple):
    scores: Floats
    p_values: Floats
    alarms: Mask


@record
class Floor:
    """The least score of a gross row: above the `level`, by up to a `step` as it lies farther."""

    gross_rows: _core.validation.GrossRows
    level: float
    step: float

    def raised(self, rows: Floats, scores: Floats, run: Run) -> Floats:
        distances = self.gross_rows.distances(rows, run)
        least = self.level + self.step * (1 - 0.5 / np.maximum(distances, 1))
        return np.where(distances > 0, np.maximum(scores, least), scores)


@record
class FittedDetector:
    """From an encoder's matrix to scores."""

    scaling: Scaling
    model: _core.Scorer
    usual_values: Floats  # three rows: each column's low, typical and high value
    own_threshold: float | None  # the method's own rule, which holds until a rate is given
    floor: Floor | None = field(default=None, kw_only=True)  # if training rows were gross

    def score(self, rows: Floats, run: Run) -> Floats:
        scores = self._own_scores(rows, run)
        return scores if self.floor is None else self.floor.raised(rows, scores, run)

    def _own_scores(self, rows: Floats, run: Run) -> Floats:
        return self.scaling.preparation.score(self.model, self.scaling.filled(rows), run)

    def effects(self, rows: Floats, top: int, run: Run) -> Floats:
        """How much each cell raises its row's score. Past the `top` strongest, some are left 0."""
        usual, carried = self.baseline()

        def score(variants: Floats) -> Floats:
            return self.score(variants, (run[0], None))

        return _core.features.column_effects(score, rows, usual, carried, top, run)

    def baseline(self) -> tuple[Floats, list[int]]:
        """The usual values, and for each column any other that moves with it."""
        return self.usual_values, []

    def check(self) -> None:
        preparation = self.scaling.preparation
        has_usual_values = self.usual_values.shape == (3, preparation.columns)
        require_fit(has_usual_values, len(preparation.sources) == self.model.columns)


@record
class Pipeline:
    """Its methods take rows that have been through the `encoder`."""

    encoder: Encoder
    detector: FittedDetector
    calibrator: _core.validation.Calibrator
    column_shares: _core.validation.ColumnShares
    # Where the training rows will come again among others, as on a cluster.
    seen_rows: _core.validation.SeenRows | None = None
    gate: _core.validation.BurstGate | None = None  # once it has gone on learning

    def score(self, rows: Floats, run: Run) -> Floats:
        scores = self.detector.score(rows, run)
        return scores if self.seen_rows is None else self.seen_rows.recalled(rows, scores, run)

    def threshold(self, rate: float | None) -> float:
        """Scores above this raise an alarm."""
        if rate is None and self.detector.own_threshold is not None:
            return self.detector.own_threshold
        rate = rate or DEFAULT_FALSE_ALARM_RATE
        if rate * (count := self.calibrator.rows) < _FEWEST_FALSE_ALARMS:
            warnings.warn(
                f"false_alarm_rate={rate:g} lies far beyond what {count:,.0f} normal training rows "
                "can show, so the threshold is a rough one. Give more rows or a higher rate.",
                stacklevel=4,
            )
        return self.calibrator.threshold(rate)

    def answers(self, scores: Floats, rate: float | None, run: Run) -> Answers:
        return Answers(scores, self.calibrator.p_values(scores, run), scores > self.threshold(rate))

    def reasons(self, rows: Floats, top: int, run: Run) -> list[list[Reason]]:
        """For each row, up to `top` columns that raise its score, strongest first."""
        effects, name_of = self.detector.effects(rows, top, run), self.encoder.name_of
        strongest = np.argsort(-effects, axis=1, kind="stable")[:, :top]
        at, rank = np.nonzero(np.take_along_axis(effects, strongest, axis=1) > 0)
        columns, (low, _, high) = strongest[at, rank], self.detector.usual_values
        numbers = rows[at, columns], low[columns], high[columns], effects[at, columns]
        names = map(name_of, columns.tolist())
        found = map(
            Reason, columns.tolist(), names, *(each.tolist() for each in numbers), strict=True
        )
        return [list(islice(found, n)) for n in np.bincount(at, minlength=len(rows)).tolist()]

    def check(self) -> None:
        require_fit(self.encoder.count == self.detector.scaling.preparation.columns)
