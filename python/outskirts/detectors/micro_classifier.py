"""Classification by labelled micro-clusters."""

from typing import ClassVar

from outskirts import _core
from outskirts._native import Floats, Progress, Seed
from outskirts._parameters import Rule, whole
from outskirts._training import Training
from outskirts.detectors.base import Fit, OutlierDetector


class MicroClassifier(OutlierDetector):
    """Summarises the rows into small clusters, and scores by the flags in the nearest ones.

    The score runs from 0 to 1: the flagged share of the `n_neighbors` nearest micro-clusters, plus
    up to a quarter of the rest for being far from them. Without flags, that distance alone ranks.

    Fitted: `cluster_centers_` (in scaled units), `cluster_sizes_`, `cluster_shares_` (flagged).
    """

    uses_labels = True
    _rules: ClassVar[dict[str, Rule]] = {
        "max_clusters": whole(2, 100_000),
        "n_neighbors": whole(1, 1000),
    }

    max_clusters: int
    n_neighbors: int
    cluster_centers_: Floats
    cluster_sizes_: Floats
    cluster_shares_: Floats

    def __init__(
        self,
        max_clusters: int = 1000,
        *,
        n_neighbors: int = 20,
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
        model, scores = _core.index.fit_micro_classifier(
            training.clipped[0],
            training.flagged,
            self.max_clusters,
            self.n_neighbors,
            training.seed,
            training.run,
        )
        attributes = {
            "cluster_centers_": model.centres,
            "cluster_sizes_": model.sizes,
            "cluster_shares_": model.flags / model.sizes,
        }
        return Fit(model, scores, attributes=attributes)
