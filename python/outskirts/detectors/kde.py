"""Kernel density estimation."""

from typing import ClassVar

from outskirts import _core
from outskirts._native import Progress, Seed
from outskirts._parameters import POSITIVE, Rule, one_of
from outskirts._training import Training
from outskirts.detectors.base import Fit
from outskirts.detectors.leave_out import LeaveOutDetector


class KDE(LeaveOutDetector):
    """Minus the log of a Gaussian kernel density, summed exactly over the training rows.

    `bandwidth` is a number, in standardised units unless `scale=False`, or a rule that follows
    the spread of the data: 'scott', 'silverman', or 'auto', which is 1.5 times Scott's.

    A training row scored as a new one counts its own kernel: judge those by `outlier_scores_` or
    `fit_predict`. Fitted: `bandwidth_`.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "bandwidth": one_of("auto", "scott", "silverman") | POSITIVE
    }

    bandwidth: float | str
    bandwidth_: float

    def __init__(
        self,
        bandwidth: float | str = "auto",
        *,
        false_alarm_rate: float = 0.01,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def _clips(self) -> bool:
        return False

    def _fit_rows(self, training: Training) -> Fit:
        if isinstance(self.bandwidth, str):
            columns = training.rows.shape[1]
            silverman = (4 / (columns + 2)) ** (1 / (columns + 4))
            factor = {"auto": 1.5, "scott": 1, "silverman": silverman}[self.bandwidth]
            bandwidth = factor * _core.statistical.scott_bandwidth(training.clipped[0])
        else:
            bandwidth = float(self.bandwidth)
        model, scores = _core.statistical.fit_kde(training.rows, bandwidth, training.run)
        return Fit(model, scores, attributes={"bandwidth_": bandwidth})
