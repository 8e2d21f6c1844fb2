"""Cluster-based outlier detection."""

from collections.abc import Sequence
from dataclasses import field
from typing import cast

import numpy as np

from outskirts import _core
from outskirts._base.parameters import NONE, NOT_NEGATIVE, RATE, SEQUENCE, parameter
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import estimator
from outskirts.cluster import MAX_CLUSTERS, empty_one_pass
from outskirts.detectors.base import Fit
from outskirts.detectors.streaming import StreamingDetector
from outskirts.pipeline import Pipeline
from outskirts.tables.training import Training

# With more rows, one row has too small a part in the clusters to lower its own score.
_MOST_ROWS_TO_CROSS_FIT = 2000


@estimator
class CBOD(StreamingDetector):
    """Clusters rows in one pass, and scores each by how far its cluster is from the others.

    `categorical` names the columns that hold category codes. The farthest clusters are flagged
    until they hold `outlier_share` of the rows, unless `false_alarm_rate` is given.

    Fitted: `labels_` (of the latest rows), `radius_`, `cluster_sizes_`, `cluster_factors_`.
    """

    _takes_categories = True

    radius: float | None = parameter(NOT_NEGATIVE | NONE, default=None, kw_only=False)
    outlier_share: float = parameter(RATE, default=0.05)
    categorical: Sequence[int | str] | None = parameter(SEQUENCE | NONE, default=None)
    max_clusters: int = parameter(MAX_CLUSTERS, default=1000)
    false_alarm_rate: float | None = parameter(RATE | NONE, default=None)

    labels_: Integers = field(init=False)
    radius_: float = field(init=False)
    cluster_sizes_: Floats = field(init=False)
    cluster_factors_: Floats = field(init=False)

    def _fit(self, training: Training) -> Fit:
        empty = empty_one_pass(training, self.radius, self.max_clusters)
        clipped = training.clipped[0]
        fit = self._extend(empty, clipped[:0], clipped, training.rows)
        if not 2 <= len(clipped) <= _MOST_ROWS_TO_CROSS_FIT:
            return fit
        unseen = _core.cluster.cross_fitted_cbod(empty, clipped, training.seed, training.run)
        return fit._replace(held_out=np.maximum(fit.scores, unseen))

    def _update(self, earlier: Pipeline, rows: Floats) -> Fit:
        model = cast("_core.cluster.Cbod", earlier.detector.model)
        clipped = earlier.detector.scaling.preparation.clip(rows, self._run())[0]
        return self._extend(model.clustering, model.sample, clipped, rows)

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
