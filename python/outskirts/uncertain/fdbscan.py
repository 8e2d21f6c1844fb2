"""Density-based clusters among values with error bars."""

from typing import Any, Self

import numpy as np

from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import BOOLEAN, POSITIVE, whole
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import estimator, require_fit
from outskirts.tables.estimator import TableEstimator
from outskirts.uncertain.array import as_uncertain


@estimator
class FDBSCAN(TableEstimator):
    """DBSCAN in which being within `eps` is a probability. With no errors it is DBSCAN.

    Parameters
    ----------
    eps : float, default=0.5
        A Euclidean distance in the columns' own units.
    min_samples : int, default=5
        The rows within it that make a core row, itself included.
    adopt : bool, default=True
        Whether a row too vague to be reached from any one row still joins a cluster that it is
        probably near.
    n_jobs, progress
        As in `outskirts.Detector`.

    Attributes
    ----------
    labels_ : ndarray of int
        Each row's cluster; -1 is noise.
    core_probabilities_ : ndarray
        Each row's probability of being a core row.
    core_sample_indices_ : ndarray of int
        The rows for which that is above a half.

    Examples
    --------
    >>> from outskirts.uncertain import FDBSCAN, UncertainArray
    >>> rows = UncertainArray([[0.0], [0.1], [0.2], [9.0]], 0.05)
    >>> FDBSCAN(eps=0.5, min_samples=2).fit_predict(rows).tolist()
    [0, 0, 0, -1]
    """

    _estimator_kind = "clusterer"

    eps: float = parameter(POSITIVE, default=0.5, kw_only=False)
    min_samples: int = parameter(whole(1), default=5, kw_only=False)
    adopt: bool = parameter(BOOLEAN, default=True)

    labels_: Integers = fitted()
    core_probabilities_: Floats = fitted()
    core_sample_indices_: Integers = fitted()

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
