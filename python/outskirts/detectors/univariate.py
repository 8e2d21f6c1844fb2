"""Tests of one column at a time."""

from typing import ClassVar

from outskirts import _core
from outskirts._native import Floats, Progress, Seed
from outskirts._parameters import Rule, one_of
from outskirts._training import Training
from outskirts.detectors.base import Fit
from outskirts.detectors.leave_out import LeaveOutDetector, Units


class Univariate(LeaveOutDetector):
    """A row scores its most extreme cell, by the classical statistic that `method` names.

    'mad' is the modified z-score, 'grubbs' the deviations from the mean, and 'boxplot' the
    interquartile ranges beyond the nearer quartile.

    Fitted, in the columns' own units: a cell scores `max(low_ - x, x - high_) / spread_`.
    """

    _rules: ClassVar[dict[str, Rule]] = {"method": one_of("mad", "grubbs", "boxplot")}

    method: str
    low_: Floats
    high_: Floats
    spread_: Floats

    def __init__(
        self,
        method: str = "mad",
        *,
        false_alarm_rate: float = 0.01,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def _fit_rows(self, training: Training) -> Fit:
        rows, test = training.clipped[0], _core.statistical.ColumnTest.__members__[self.method]
        model = _core.statistical.Univariate(rows, test, training.run)
        scores = model.score(rows, training.run)
        # One row hardly moves a quantile, but it does move a mean and a deviation.
        held_out = _core.statistical.left_out_grubbs(scores) if self.method == "grubbs" else None
        units, (low, high, spread) = Units.of(training.preparation), model.rulers
        attributes = {
            "low_": units.location(low),
            "high_": units.location(high),
            "spread_": units.scales * spread,
        }
        return Fit(model, scores, held_out, attributes=attributes)
