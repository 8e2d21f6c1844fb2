"""Distance to the nearest neighbours."""

from outskirts import _core
from outskirts._base.parameters import parameter
from outskirts._base.rules import one_of, whole
from outskirts._storage.registry import estimator
from outskirts.detectors.base import OutlierDetector
from outskirts.detectors.fit import Fit
from outskirts.tables.training import Training


@estimator
class KNN(OutlierDetector):
    """The distance to the nearest rows. The search is exact, and copies count as neighbours.

    Parameters
    ----------
    n_neighbors : int, default=20
        How many rows are near.
    method : 'mean' or 'kth', default='mean'
        The mean distance to them, or the distance to the last.
    metric : 'euclidean' or 'mahalanobis', default='euclidean'
        The second allows for correlated columns.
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
    >>> outskirts.KNN(n_neighbors=5).fit(X).predict([[0, 0], [9, 9]]).tolist()
    [1, -1]
    """

    n_neighbors: int = parameter(whole(1), default=20, kw_only=False)
    method: str = parameter(one_of("mean", "kth"), default="mean")
    metric: str = parameter(one_of("euclidean", "mahalanobis"), default="euclidean")

    @property
    def _fits_on_clipped_rows(self) -> bool:  # type: ignore[override]
        return self.metric == "mahalanobis"

    def _fit(self, training: Training) -> Fit:
        rows = training.clipped[0] if self._fits_on_clipped_rows else training.rows
        options = self.n_neighbors, self.method == "mean", self.metric == "mahalanobis"
        return Fit(*_core.statistical.fit_knn(rows, *options, training.run))
