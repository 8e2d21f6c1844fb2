"""Density-based clusters among values with error bars."""

from dataclasses import field
from typing import Any, Self

import numpy as np

from outskirts._base.parameters import BOOLEAN, POSITIVE, parameter, whole
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import estimator, require_fit
from outskirts.tables.estimator import TableEstimator
from outskirts.uncertain.array import as_uncertain


@estimator
class FDBSCAN(TableEstimator):
    """DBSCAN in which being within `eps` is a probability. With no errors it is DBSCAN.

    `eps` is a Euclidean distance in the columns' own units; `min_samples` counts the row itself.
    With `adopt`, a row too vague to be reached from any one row still joins a cluster that it is
    probably near.

    Fitted: `labels_` (-1 is noise), `core_probabilities_`, and `core_sample_indices_` (the rows
    whose core probability is above a half).
    """

    _estimator_kind = "clusterer"

    eps: float = parameter(POSITIVE, default=0.5, kw_only=False)
    min_samples: int = parameter(whole(1), default=5, kw_only=False)
    adopt: bool = parameter(BOOLEAN, default=True)

    labels_: Integers = field(init=False)
    core_probabilities_: Floats = field(init=False)
    core_sample_indices_: Integers = field(init=False)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X, an `UncertainArray` or exact numbers; y is ignored."""
        self._check_parameters()
        rows, run = as_uncertain(X), self._run()
        index = rows._spatial_index(run)
        labels, cores = index.fdbscan(self.eps, self.min_samples, bool(self.adopt), run)
        self._set_fitted(
            _encoder=rows._encoder(),
            labels_=labels.astype(np.int64),
            core_probabilities_=cores,
            core_sample_indices_=np.flatnonzero(cores > 0.5),
        )
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Integers:
        """Cluster the rows of X, and return `labels_`; y is ignored."""
        return self.fit(X).labels_

    def _check_loaded(self) -> None:
        require_fit(self._encoder.count, self.labels_.shape == self.core_probabilities_.shape)
