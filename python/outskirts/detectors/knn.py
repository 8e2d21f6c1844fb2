"""Distance to the nearest neighbours."""

from outskirts import _core
from outskirts._base.parameters import one_of, parameter, whole
from outskirts._storage.registry import estimator
from outskirts.detectors.base import Fit
from outskirts.detectors.leave_out import LeaveOutDetector
from outskirts.tables.training import Training


@estimator
class KNN(LeaveOutDetector):
    """The mean distance to the `n_neighbors` nearest rows; `method='kth'` takes the last.

    `metric` is 'euclidean' or 'mahalanobis'. The search is exact, and copies count as neighbours.
    """

    n_neighbors: int = parameter(whole(1), default=20, kw_only=False)
    method: str = parameter(one_of("mean", "kth"), default="mean")
    metric: str = parameter(one_of("euclidean", "mahalanobis"), default="euclidean")

    def _fits_on_clipped_rows(self) -> bool:
        return self.metric == "mahalanobis"

    def _fit(self, training: Training) -> Fit:
        rows = training.clipped[0] if self._fits_on_clipped_rows() else training.rows
        options = self.n_neighbors, self.method == "mean", self.metric == "mahalanobis"
        return Fit(*_core.statistical.fit_knn(rows, *options, training.run))
