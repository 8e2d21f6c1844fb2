"""Isolation forest."""

from typing import ClassVar

from outskirts import _core
from outskirts._native import Progress, Seed
from outskirts._parameters import Rule, whole
from outskirts._training import Training
from outskirts.detectors.base import Fit, OutlierDetector


class IsolationForest(OutlierDetector):
    """Rows that random cuts isolate early are outliers. Scores run up to 1; a typical row has 0.5.

    Each tree sees `max_samples` rows, and at most 63% of them, so that `outlier_scores_` can come
    from the trees that did not see the row.
    """

    _rules: ClassVar[dict[str, Rule]] = {"n_estimators": whole(1, 10_000), "max_samples": whole(2)}

    n_estimators: int
    max_samples: int

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_samples: int = 256,
        false_alarm_rate: float = 0.01,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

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
