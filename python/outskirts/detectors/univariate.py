"""Tests of one column at a time."""

from outskirts import _core
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import one_of
from outskirts._base.types import Floats
from outskirts._storage.registry import estimator
from outskirts.detectors.base import OutlierDetector
from outskirts.detectors.fit import Fit
from outskirts.detectors.units import Units
from outskirts.tables.training import Training


@estimator
class Univariate(OutlierDetector):
    """A row scores its most extreme cell, by a classical statistic.

    Parameters
    ----------
    method : 'mad', 'grubbs' or 'boxplot', default='mad'
        The modified z-score, the deviations from the mean, or the interquartile ranges beyond the
        nearer quartile.
    false_alarm_rate, scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    low_, high_, spread_ : ndarray
        In the columns' own units, a cell scores `max(low_ - x, x - high_) / spread_`.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> outskirts.Univariate("boxplot").fit(X).predict([[0, 0], [9, 9]]).tolist()
    [1, -1]
    """

    _fits_on_clipped_rows = True

    method: str = parameter(one_of("mad", "grubbs", "boxplot"), default="mad", kw_only=False)

    low_: Floats = fitted()
    high_: Floats = fitted()
    spread_: Floats = fitted()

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
