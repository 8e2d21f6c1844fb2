"""Tests of one column at a time."""

from dataclasses import field

from outskirts import _core
from outskirts._base.parameters import one_of, parameter
from outskirts._base.types import Floats
from outskirts._storage.registry import estimator
from outskirts.detectors.base import Fit
from outskirts.detectors.leave_out import LeaveOutDetector, Units
from outskirts.tables.training import Training


@estimator
class Univariate(LeaveOutDetector):
    """A row scores its most extreme cell, by the classical statistic that `method` names.

    'mad' is the modified z-score, 'grubbs' the deviations from the mean, and 'boxplot' the
    interquartile ranges beyond the nearer quartile.

    Fitted, in the columns' own units: a cell scores `max(low_ - x, x - high_) / spread_`.
    """

    method: str = parameter(one_of("mad", "grubbs", "boxplot"), default="mad", kw_only=False)

    low_: Floats = field(init=False)
    high_: Floats = field(init=False)
    spread_: Floats = field(init=False)

    def _fit(self, training: Training) -> Fit:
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
