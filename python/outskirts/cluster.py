"""Kernel k-means and one-pass clustering."""

import threading
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from outskirts import _core
from outskirts._estimator import Estimator
from outskirts._kernels import KERNEL_RULES, Gamma, make_kernel
from outskirts._native import Floats, Integers, Progress, Seed
from outskirts._parameters import NONE, NOT_NEGATIVE, SEQUENCE, Rule, whole
from outskirts._training import Training, filled

__all__ = ["KernelKMeans", "OnePass"]

ONE_PASS_RULES = {
    "radius": NOT_NEGATIVE | NONE,
    "max_clusters": whole(1, 10_000),
    "categorical": SEQUENCE | NONE,
}


def empty_one_pass(
    training: Training, radius: float | None, max_clusters: int
) -> "_core.cluster.OnePass":
    categorical = training.columns.categorical
    if radius is None:
        radius = _core.cluster.default_radius(training.clipped[0], categorical, training.seed)
    return _core.cluster.OnePass(training.rows, radius, max_clusters, categorical)


class _Clusterer(Estimator):
    _estimator_kind = "clusterer"
    _takes_categories: ClassVar[bool] = False

    scale: bool
    random_state: Seed
    labels_: Integers
    _preparation: "_core.features.Preparation"
    _fill: Floats | None
    _model: object

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of X; y is ignored."""
        self._check_parameters()
        training = Training(
            X,
            scale=self.scale,
            run=self._run(),
            random_state=self.random_state,
            categorical=getattr(self, "categorical", None),
            takes_categories=self._takes_categories,
        )
        self._set_fitted(
            **self._fit(training),
            _columns=training.columns,
            _preparation=training.preparation,
            _fill=training.fill,
        )
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Integers:
        return self.fit(X).labels_

    def _fit(self, training: Training) -> dict[str, Any]:
        raise NotImplementedError

    def _check_loaded(self) -> None:
        super()._check_loaded()
        count = self._columns.count
        if (
            self._preparation.columns != count
            or (self._fill is not None and self._fill.shape != (count,))
            or not isinstance(self._model, getattr(_core.cluster, type(self).__name__))
        ):
            raise ValueError("its parts do not fit together")

    def _prepared(self, X: Any) -> Floats:
        rows = filled(self._rows(X), self._fill)
        return self._preparation.transform(rows, self._run())


class KernelKMeans(_Clusterer):
    """k-means in a kernel's feature space, from the best of `n_init` k-means++ starts.

    Exact up to `max_landmarks` rows. Past that, a sample of that size is clustered and every row
    joins the nearest of its centres. Fitted: `labels_`, `inertia_`, `n_iter_`, `gamma_`.
    """

    _rules: ClassVar[dict[str, Rule]] = KERNEL_RULES | {
        "n_clusters": whole(1),
        "n_init": whole(1, 10_000),
        "max_iter": whole(1),
        "max_landmarks": whole(1, 20_000),
    }

    n_clusters: int
    kernel: str
    gamma: Gamma
    degree: int
    coef0: float
    n_init: int
    max_iter: int
    max_landmarks: int
    inertia_: float
    _model: "_core.cluster.KernelKMeans"

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        kernel: str = "rbf",
        gamma: Gamma = None,
        degree: int = 3,
        coef0: float = 1.0,
        n_init: int = 4,
        max_iter: int = 100,
        max_landmarks: int = 2000,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def predict(self, X: Any) -> Integers:
        """Each row's nearest centre."""
        rows = self._prepared(X)
        return self._model.assign(rows, self._run())[0]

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


class OnePass(_Clusterer):
    """Each row joins the nearest cluster within `radius`, or opens a new one.

    Distances are root mean squares over the columns; `categorical` names those that hold category
    codes. Once there are `max_clusters`, a row joins the nearest however far it is.
    Fitted: `labels_` (of the latest rows), `radius_`, `n_clusters_`, `cluster_sizes_`.
    """

    _takes_categories = True
    _rules: ClassVar[dict[str, Rule]] = ONE_PASS_RULES

    radius: float | None
    max_clusters: int
    radius_: float
    n_clusters_: int
    cluster_sizes_: Floats
    _model: "_core.cluster.OnePass"

    def __init__(
        self,
        radius: float | None = None,
        *,
        categorical: Sequence[int | str] | None = None,
        max_clusters: int = 1000,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add rows. The first call is `fit`, and fixes the radius and the columns' scaling."""
        with vars(self).setdefault("_lock", threading.Lock()):
            if not self.__sklearn_is_fitted__():
                return self.fit(X)
            rows = self._prepared(X)
            self._set_fitted(**self._extend(self._model, rows))
        return self

    def predict(self, X: Any) -> Integers:
        """Each row's nearest cluster."""
        rows = self._prepared(X)
        return self._model.nearest(rows, self._run())

    def _fit(self, training: Training) -> dict[str, Any]:
        return self._extend(empty_one_pass(training, self.radius, self.max_clusters), training.rows)

    def _extend(self, earlier: "_core.cluster.OnePass", rows: Floats) -> dict[str, Any]:
        model, labels = earlier.extended(rows, self._run())
        return {
            "_model": model,
            "labels_": labels,
            "radius_": model.radius,
            "n_clusters_": len(model.sizes),
            "cluster_sizes_": model.sizes,
        }
