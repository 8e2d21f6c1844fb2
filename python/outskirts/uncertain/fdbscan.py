"""Density-based clusters among values with error bars."""

from typing import Any, ClassVar, Self

import numpy as np

from outskirts._estimator import Estimator
from outskirts._native import Floats, Integers, Progress
from outskirts._parameters import FLAG, POSITIVE, Rule, whole
from outskirts.uncertain.array import as_uncertain


class FDBSCAN(Estimator):
    """DBSCAN in which being within `eps` is a probability. With no errors it is DBSCAN.

    `eps` is a Euclidean distance in the columns' own units; `min_samples` counts the row itself.
    With `adopt`, a row too vague to be reached from any one row still joins a cluster that it is
    probably near.

    Fitted: `labels_` (-1 is noise), `core_probabilities_`, and `core_sample_indices_` (the rows
    whose core probability is above a half).
    """

    _estimator_kind = "clusterer"
    _rules: ClassVar[dict[str, Rule]] = {"eps": POSITIVE, "min_samples": whole(1), "adopt": FLAG}

    eps: float
    min_samples: int
    adopt: bool
    labels_: Integers
    core_probabilities_: Floats
    core_sample_indices_: Integers

    def __init__(
        self,
        eps: float = 0.5,
        min_samples: int = 5,
        *,
        adopt: bool = True,
        n_jobs: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X, an `UncertainArray` or exact numbers; y is ignored."""
        self._check_parameters()
        rows, run = as_uncertain(X), self._run()
        index = rows._spatial_index(run)
        labels, cores = index.fdbscan(self.eps, self.min_samples, bool(self.adopt), run)
        self._set_fitted(
            _columns=rows._columns(),
            labels_=labels.astype(np.int64),
            core_probabilities_=cores,
            core_sample_indices_=np.flatnonzero(cores > 0.5),
        )
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Integers:
        return self.fit(X).labels_

    def _check_loaded(self) -> None:
        super()._check_loaded()
        if self.labels_.shape != self.core_probabilities_.shape:
            raise ValueError("its parts do not fit together")
