"""Isolation forest."""

from outskirts import _core
from outskirts._base.parameters import parameter, whole
from outskirts._storage.registry import estimator
from outskirts.detectors.base import Fit, OutlierDetector
from outskirts.tables.training import Training


@estimator
class IsolationForest(OutlierDetector):
    """Rows that random cuts isolate early are outliers. Scores run up to 1; a typical row has 0.5.

    Each tree sees `max_samples` rows, and at most 63% of them, so that `outlier_scores_` can come
    from the trees that did not see the row.
    """

    n_estimators: int = parameter(whole(1, 10_000), default=100, kw_only=False)
    max_samples: int = parameter(whole(2), default=256)

    def _fits_on_clipped_rows(self) -> bool:
        return True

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
