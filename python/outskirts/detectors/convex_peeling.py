"""Convex-hull peeling."""

from outskirts import _core
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import whole
from outskirts._base.types import Floats
from outskirts._storage.registry import estimator
from outskirts.detectors.base import OutlierDetector
from outskirts.detectors.fit import Fit
from outskirts.tables.training import Training


@estimator
class ConvexPeeling(OutlierDetector):
    """Peels convex hulls off the training rows; the fewer enclose a row, the higher it scores.

    With one or two columns this is exact. With more, scores are averaged over random planes.

    Parameters
    ----------
    n_projections : int, default=50
        The number of planes.
    max_samples : int, default=1024
        The most rows that are peeled in each plane.
    false_alarm_rate, scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    depths_ : ndarray
        The mean number of the other rows' hulls that enclose each training row.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> outskirts.ConvexPeeling().fit(X).predict([[0, 0], [9, 9]]).tolist()
    [1, -1]
    """

    _fits_on_clipped_rows = True

    n_projections: int = parameter(whole(1, 10_000), default=50, kw_only=False)
    max_samples: int = parameter(whole(2), default=1024)

    depths_: Floats = fitted()

    def _fit(self, training: Training) -> Fit:
        model, scores, depths = _core.statistical.fit_peeling(
            training.clipped[0], self.n_projections, self.max_samples, training.seed, training.run
        )
        return Fit(model, scores, attributes={"depths_": depths})
