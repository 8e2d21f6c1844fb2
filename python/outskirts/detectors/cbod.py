"""Cluster-based outlier detection."""

from collections.abc import Sequence
from typing import ClassVar, cast

import numpy as np

from outskirts import _core
from outskirts._native import Floats, Integers, Progress, Seed
from outskirts._parameters import RATE, Rule
from outskirts._training import Training
from outskirts.cluster import ONE_PASS_RULES, empty_one_pass
from outskirts.detectors.base import Fit, FittedState
from outskirts.detectors.streaming import StreamingDetector

# With more rows, one row has too small a part in the clusters to lower its own score.
_MOST_ROWS_TO_CROSS_FIT = 2000


class CBOD(StreamingDetector):
    """Clusters rows in one pass, and scores each by how far its cluster is from the others.

    `categorical` names the columns that hold category codes. The farthest clusters are flagged
    until they hold `outlier_share` of the rows, unless `false_alarm_rate` is given.

    Fitted: `labels_` (of the latest rows), `radius_`, `cluster_sizes_`, `cluster_factors_`.
    """

    _takes_categories = True
    _rules: ClassVar[dict[str, Rule]] = ONE_PASS_RULES | {"outlier_share": RATE}

    radius: float | None
    outlier_share: float
    max_clusters: int
    labels_: Integers
    radius_: float
    cluster_sizes_: Floats
    cluster_factors_: Floats

    def __init__(
        self,
        radius: float | None = None,
        *,
        outlier_share: float = 0.05,
        categorical: Sequence[int | str] | None = None,
        max_clusters: int = 1000,
        false_alarm_rate: float | None = None,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def _fit(self, training: Training) -> Fit:
        empty = empty_one_pass(training, self.radius, self.max_clusters)
        clipped = training.clipped[0]
        fit = self._extend(empty, clipped[:0], clipped, training.rows)
        if not 2 <= len(clipped) <= _MOST_ROWS_TO_CROSS_FIT:
            return fit
        unseen = _core.cluster.cross_fitted_cbod(empty, clipped, training.seed, training.run)
        return fit._replace(held_out=np.maximum(fit.scores, unseen))

    def _update(self, state: FittedState, rows: Floats) -> Fit:
        earlier = cast("_core.cluster.Cbod", state.model)
        clipped = state.preparation.clip(rows, self._run())[0]
        return self._extend(earlier.clustering, earlier.sample, clipped, rows)

    def _extend(
        self, earlier: "_core.cluster.OnePass", sample: Floats, clipped: Floats, rows: Floats
    ) -> Fit:
        run = self._run()
        clustering, labels = earlier.extended(clipped, run)
        model = _core.cluster.Cbod(clustering, sample, clipped, run)
        attributes = {
            "labels_": labels,
            "radius_": clustering.radius,
            "cluster_sizes_": clustering.sizes,
            "cluster_factors_": model.factors,
        }
        scores = model.score(rows, run)
        of_all_rows = model.score(model.sample, run) if len(sample) else scores
        threshold = model.threshold(self.outlier_share, of_all_rows)
        return Fit(model, scores, own_threshold=threshold, attributes=attributes)
