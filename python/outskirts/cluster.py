"""Kernel k-means and one-pass clustering."""

import threading
from collections.abc import Sequence
from typing import Any, Self

from outskirts import _core
from outskirts._base.kernels import KERNEL_RULES, Gamma, make_kernel
from outskirts._base.parameters import fitted, parameter, with_parameters
from outskirts._base.rules import ANY, BOOLEAN, NONE, NOT_NEGATIVE, SEQUENCE, whole
from outskirts._base.types import Floats, Integers, Seed
from outskirts._storage.registry import estimator, require_fit
from outskirts.tables.estimator import TableEstimator
from outskirts.tables.scaling import Scaling
from outskirts.tables.training import Training

__all__ = ["KernelKMeans", "OnePass"]

MAX_CLUSTERS = whole(1, 10_000)


def empty_one_pass(
    training: Training, radius: float | None, max_clusters: int
) -> _core.cluster.OnePass:
    categorical = training.encoder.categorical
    if radius is None:
        radius = _core.cluster.default_radius(training.clipped[0], categorical, training.seed)
    return _core.cluster.OnePass(training.rows, radius, max_clusters, categorical)


@with_parameters
class _Clusterer(TableEstimator):
    _estimator_kind = "clusterer"

    scale: bool = parameter(BOOLEAN, default=True)
    random_state: Seed = parameter(ANY, default=0)

    labels_: Integers = fitted()
    _scaling: Scaling = fitted()
    _model: object = fitted()

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X; y is ignored."""
        training = self._training(X)
        inputs = {"_encoder": training.encoder, "_scaling": training.scaling}
        self._set_fitted(**self._fit(training), **inputs)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Integers:
        """Cluster the rows of X, and return `labels_`; y is ignored."""
        return self.fit(X).labels_

    def _fit(self, training: Training) -> dict[str, Any]:
        raise NotImplementedError

    def _check_loaded(self) -> None:
        self._check_scaling(self._scaling)
        require_fit(isinstance(self._model, getattr(_core.cluster, type(self).__name__)))

    def _scaled(self, X: Any) -> tuple[Self, Floats]:
        """The estimator as it is now, and the rows as its model sees them."""
        snapshot = self._snapshot()
        rows = snapshot._encoder.encode(X, type(self).__name__)
        return snapshot, snapshot._scaling.transform(rows, self._run())


@estimator
class KernelKMeans(_Clusterer):
    """k-means in a kernel's feature space, from the best of several k-means++ starts.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters.
    kernel, gamma, degree, coef0
        As in `outskirts.SVDD`.
    n_init : int, default=4
        The number of starts.
    max_iter : int, default=100
        The most rounds from each.
    max_landmarks : int, default=2000
        Past so many rows, a sample of this size is clustered, and every row joins the nearest of
        its centres.
    scale, random_state, n_jobs, progress
        As in `outskirts.Detector`.

    Attributes
    ----------
    labels_ : ndarray of int
        Each training row's cluster.
    inertia_ : float
        The sum of the rows' squared distances to their centres.
    n_iter_, gamma_
        The rounds taken, and the gamma in use.

    Examples
    --------
    >>> from outskirts.cluster import KernelKMeans
    >>> a, b, c, d = KernelKMeans(2).fit_predict([[0.0], [0.1], [5.0], [5.1]]).tolist()
    >>> a == b != c == d
    True
    """

    n_clusters: int = parameter(whole(1), default=8, kw_only=False)
    kernel: str = parameter(KERNEL_RULES["kernel"], default="rbf")
    gamma: Gamma = parameter(KERNEL_RULES["gamma"], default=None)
    degree: int = parameter(KERNEL_RULES["degree"], default=3)
    coef0: float = parameter(KERNEL_RULES["coef0"], default=1.0)
    n_init: int = parameter(whole(1, 10_000), default=4)
    max_iter: int = parameter(whole(1), default=100)
    max_landmarks: int = parameter(whole(1, 20_000), default=2000)

    inertia_: float = fitted()
    _model: _core.cluster.KernelKMeans = fitted()

    def predict(self, X: Any) -> Integers:
        """Each row's nearest centre."""
        snapshot, rows = self._scaled(X)
        return snapshot._model.assign(rows, self._run())[0]

    def _fit(self, training: Training) -> dict[str, Any]:
        gamma = training.gamma(self.gamma)
        kernel = make_kernel(self.kernel, gamma, self.degree, self.coef0)
        options = _core.cluster.KernelKMeansOptions(
            self.n_clusters, kernel, self.n_init, self.max_iter, self.max_landmarks, training.seed
        )
        model = _core.cluster.KernelKMeans(training.clipped[0], options, training.run)
        labels, inertia = model.assign(training.rows, training.run)
        return {
            "_model": model,
            "labels_": labels,
            "inertia_": inertia,
            "n_iter_": model.iterations,
            "gamma_": gamma,
        }


@estimator
class OnePass(_Clusterer):
    """Each row joins the nearest cluster within a radius, or opens a new one.

    Parameters
    ----------
    radius : float, optional
        Distances are root mean squares over the columns. By default it follows those in a sample.
    categorical : list of int or str, optional
        The columns that hold category codes.
    max_clusters : int, default=1000
        Once there are so many, a row joins the nearest however far it is.
    scale, random_state, n_jobs, progress
        As in `outskirts.Detector`.

    Attributes
    ----------
    labels_ : ndarray of int
        The clusters of the latest rows.
    radius_ : float
        The radius in use.
    n_clusters_, cluster_sizes_
        How many clusters there are, and the rows in each.

    Examples
    --------
    >>> from outskirts.cluster import OnePass
    >>> OnePass(radius=1, scale=False).fit_predict([[0.0], [5.0], [0.1], [5.1]]).tolist()
    [0, 1, 0, 1]
    """

    _takes_categories = True

    radius: float | None = parameter(NOT_NEGATIVE | NONE, default=None, kw_only=False)
    categorical: Sequence[int | str] | None = parameter(SEQUENCE | NONE, default=None)
    max_clusters: int = parameter(MAX_CLUSTERS, default=1000)

    radius_: float = fitted()
    n_clusters_: int = fitted()
    cluster_sizes_: Floats = fitted()
    _model: _core.cluster.OnePass = fitted()

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add rows. The first call is `fit`, and fixes the radius and the columns' scaling."""
        with vars(self).setdefault("_lock", threading.Lock()):
            if not self.__sklearn_is_fitted__():
                return self.fit(X)
            snapshot, rows = self._scaled(X)
            inputs = {"_encoder": snapshot._encoder, "_scaling": snapshot._scaling}
            self._set_fitted(**self._extend(snapshot._model, rows), **inputs)
        return self

    def predict(self, X: Any) -> Integers:
        """Each row's nearest cluster."""
        snapshot, rows = self._scaled(X)
        return snapshot._model.nearest(rows, self._run())

    def _fit(self, training: Training) -> dict[str, Any]:
        return self._extend(empty_one_pass(training, self.radius, self.max_clusters), training.rows)

    def _extend(self, earlier: _core.cluster.OnePass, rows: Floats) -> dict[str, Any]:
        model, labels = earlier.extended(rows, self._run())
        return {
            "_model": model,
            "labels_": labels,
            "radius_": model.radius,
            "n_clusters_": len(model.sizes),
            "cluster_sizes_": model.sizes,
        }
