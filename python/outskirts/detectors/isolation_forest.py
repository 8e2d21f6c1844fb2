"""Isolation forest."""

from outskirts import _core
from outskirts._base.parameters import parameter
from outskirts._base.rules import whole
from outskirts._storage.registry import estimator
from outskirts.detectors.base import OutlierDetector
from outskirts.detectors.fit import Fit
from outskirts.tables.training import Training


@estimator
class IsolationForest(OutlierDetector):
    """Rows that random cuts isolate early are outliers. Scores run up to 1; a typical row has 0.5.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of trees.
    max_samples : int, default=256
        The rows that a tree sees. It is at most 63% of them, so that a training row can be scored
        by trees that did not see it.
    false_alarm_rate, scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> outskirts.IsolationForest().fit(X).predict([[0, 0], [9, 9]]).tolist()
    [1, -1]
    """

    _fits_on_clipped_rows = True

    n_estimators: int = parameter(whole(1, 10_000), default=100, kw_only=False)
    max_samples: int = parameter(whole(2), default=256)

    def _fit(self, training: Training) -> Fit:
        return Fit(
            *_core.forest.fit_isolation_forest(
                training.clipped[0],
                training.presumed_normal,
                self.n_estimators,
                self.max_samples,
                training.seed,
                training.run,
            )
        )
