"""Distance to the nearest neighbours."""

from typing import ClassVar

from outskirts import _core
from outskirts._native import Progress, Seed
from outskirts._parameters import Rule, one_of, whole
from outskirts._training import Training
from outskirts.detectors.base import Fit
from outskirts.detectors.leave_out import LeaveOutDetector


class KNN(LeaveOutDetector):
    """The mean distance to the `n_neighbors` nearest rows; `method='kth'` takes the last.

    `metric` is 'euclidean' or 'mahalanobis'. The search is exact, and copies count as neighbours.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_neighbors": whole(1),
        "method": one_of("mean", "kth"),
        "metric": one_of("euclidean", "mahalanobis"),
    }

    n_neighbors: int
    method: str
    metric: str

    def __init__(
        self,
        n_neighbors: int = 20,
        *,
        method: str = "mean",
        metric: str = "euclidean",
        false_alarm_rate: float = 0.01,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def _clips(self) -> bool:
        return self.metric == "mahalanobis"

    def _fit_rows(self, training: Training) -> Fit:
        rows = training.clipped[0] if self._clips() else training.rows
        options = self.n_neighbors, self.method == "mean", self.metric == "mahalanobis"
        return Fit(*_core.statistical.fit_knn(rows, *options, training.run))
