"""Kernel density estimation."""

from dataclasses import field

from outskirts import _core
from outskirts._base.parameters import POSITIVE, one_of, parameter
from outskirts._storage.registry import estimator
from outskirts.detectors.base import Fit
from outskirts.detectors.leave_out import LeaveOutDetector
from outskirts.tables.training import Training


@estimator
class KDE(LeaveOutDetector):
    """Minus the log of a Gaussian kernel density, summed exactly over the training rows.

    `bandwidth` is a number, in standardised units unless `scale=False`, or a rule that follows
    the spread of the data: 'scott', 'silverman', or 'auto', which is 1.5 times Scott's.

    A training row scored as a new one counts its own kernel: judge those by `outlier_scores_` or
    `fit_predict`. Fitted: `bandwidth_`.
    """

    bandwidth: float | str = parameter(
        one_of("auto", "scott", "silverman") | POSITIVE, default="auto", kw_only=False
    )

    bandwidth_: float = field(init=False)

    def _fits_on_clipped_rows(self) -> bool:
        return False

    def _fit(self, training: Training) -> Fit:
        if isinstance(self.bandwidth, str):
            columns = training.rows.shape[1]
            silverman = (4 / (columns + 2)) ** (1 / (columns + 4))
            factor = {"auto": 1.5, "scott": 1, "silverman": silverman}[self.bandwidth]
            bandwidth = factor * _core.statistical.scott_bandwidth(training.clipped[0])
        else:
            bandwidth = float(self.bandwidth)
        model, scores = _core.statistical.fit_kde(training.rows, bandwidth, training.run)
        return Fit(model, scores, attributes={"bandwidth_": bandwidth})
