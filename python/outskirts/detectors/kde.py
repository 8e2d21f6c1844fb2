"""Kernel density estimation."""

from outskirts import _core
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import POSITIVE, one_of
from outskirts._storage.registry import estimator
from outskirts.detectors.base import OutlierDetector
from outskirts.detectors.fit import Fit
from outskirts.tables.training import Training


@estimator
class KDE(OutlierDetector):
    """Minus the log of a Gaussian kernel density, summed exactly over the training rows.

    A training row scored as a new one counts its own kernel: judge those by `outlier_scores_` or
    `fit_predict`.

    Parameters
    ----------
    bandwidth : float, 'scott', 'silverman' or 'auto', default='auto'
        A number is in standardised units unless `scale=False`. 'auto' is 1.5 times Scott's rule.
    false_alarm_rate, scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    bandwidth_ : float
        The bandwidth in use.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> outskirts.KDE().fit(X).predict([[0, 0], [9, 9]]).tolist()
    [1, -1]
    """

    bandwidth: float | str = parameter(
        one_of("auto", "scott", "silverman") | POSITIVE, default="auto", kw_only=False
    )

    bandwidth_: float = fitted()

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
