"""Cluster-based outlier detection."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from outskirts import _core
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import NONE, NOT_NEGATIVE, RATE, SEQUENCE
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import estimator
from outskirts.cluster import MAX_CLUSTERS, empty_one_pass
from outskirts.detectors.fit import Fit
from outskirts.detectors.streaming import StreamingDetector
from outskirts.pipeline import Pipeline
from outskirts.tables.training import Training

# With more rows, one row has too small a part in the clusters to lower its own score.
_MOST_ROWS_TO_CROSS_FIT = 2000


@estimator
class CBOD(StreamingDetector):
    """Clusters rows in one pass, and scores each by how far its cluster is from the others.

    Parameters
    ----------
    radius : float, optional
        As in `cluster.OnePass`. By default it follows the distances in a sample.
    outlier_share : float, default=0.05
        The farthest clusters raise alarms until they hold this share of the rows.
    categorical : list of int or str, optional
        The columns that hold category codes.
    max_clusters : int, default=1000
        Once there are so many, a row joins the nearest however far it is.
    false_alarm_rate : float, optional
        If given, it sets the threshold in place of `outlier_share`.
    scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    labels_ : ndarray of int
        The clusters of the latest rows.
    radius_ : float
        The radius in use.
    cluster_sizes_, cluster_factors_ : ndarray
        Each cluster's rows, and its outlier factor.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> model = outskirts.CBOD().fit(X[:200]).partial_fit(X[200:])
    >>> model.predict([[0, 0], [9, 9]]).tolist()
    [1, -1]
    """

    _takes_categories = True

    radius: float | None = parameter(NOT_NEGATIVE | NONE, default=None, kw_only=False)
    outlier_share: float = parameter(RATE, default=0.05)
    categorical: Sequence[int | str] | None = parameter(SEQUENCE | NONE, default=None)
    max_clusters: int = parameter(MAX_CLUSTERS, default=1000)
    false_alarm_rate: float | None = parameter(RATE | NONE, default=None)

    labels_: Integers = fitted()
    radius_: float = fitted()
    cluster_sizes_: Floats = fitted()
    cluster_factors_: Floats = fitted()

    def _fit(self, training: Training) -> Fit:
        empty = empty_one_pass(training, self.radius, self.max_clusters)
        clipped = training.clipped[0]
        fit = self._extend(empty, clipped[:0], clipped, training.rows)
        if not 2 <= len(clipped) <= _MOST_ROWS_TO_CROSS_FIT:
            return fit
        unseen = _core.cluster.cross_fitted_cbod(empty, clipped, training.seed, training.run)
        return fit._replace(held_out=np.maximum(fit.scores, unseen))

    def _update(self, earlier: Pipeline, rows: Floats, scores: Floats) -> Fit:
        model = cast("_core.cluster.Cbod", earlier.detector.model)
        clipped = earlier.detector.scaling.preparation.clip(rows, self._run())[0]
        return self._extend(model.clustering, model.sample, clipped, rows)

    def _spread(self, fit: Fit, admitted: Integers) -> Fit:
        attributes, labels = fit.attributes or {}, np.full(len(fit.scores), -1)
        labels[admitted] = attributes.get("labels_", -1)
        return fit._replace(attributes=attributes | {"labels_": labels})

    def _extend(
        self, earlier: _core.cluster.OnePass, sample: Floats, clipped: Floats, rows: Floats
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
