"""Support vector data description, with labels believed or doubted."""

from typing import Any, ClassVar, Self

import numpy as np

from outskirts import _core, likelihood
from outskirts._arrays import as_vector, require_each
from outskirts._kernels import KERNEL_RULES, Gamma, make_kernel
from outskirts._native import Floats, Integers, Progress, Seed
from outskirts._parameters import NONE, SEQUENCE, SHARE, Rule, number, one_of, whole
from outskirts._solver import SOLVER_RULES, warn_unless_converged
from outskirts._training import Training
from outskirts.detectors.base import Fit, OutlierDetector

_WIDEST_DEFAULT_MARGIN = 10.0


class _Sphere(OutlierDetector):
    uses_labels = True
    _rules: ClassVar[dict[str, Rule]] = {
        **KERNEL_RULES,
        **SOLVER_RULES,
        "nu": SHARE,
        "outlier_nu": SHARE,
        "C": number("a number above 0 and below 1e30", lambda v: 0 < v < 1e30) | NONE,
    }

    kernel: str
    gamma: Gamma
    degree: int
    coef0: float
    nu: float
    outlier_nu: float
    C: float | None
    tol: float
    max_iter: int | None

    support_: Integers
    dual_coef_: Floats
    radius_: float
    objective_: float
    margin_: float
    gamma_: float
    n_iter_: int

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from the rows of X. Labels are +1 normal, -1 outlier and NaN unlabelled."""
        return self._fit_training(self._training(X, y, sample_weight))

    def _fits_on_clipped_rows(self) -> bool:
        # An RBF kernel bounds each row's pull by itself.
        return self.kernel != "rbf"

    def _fit_sphere(
        self,
        training: Training,
        normal: Floats,
        outlier: Floats,
        margin: float | None,
        **attributes: Any,
    ) -> Fit:
        if training.weights.size:
            normal, outlier = normal * training.weights, outlier * training.weights
        gamma = training.gamma(self.gamma)
        fit = _core.svdd.fit(
            training.clipped[0] if self._fits_on_clipped_rows() else training.rows,
            normal,
            outlier,
            make_kernel(self.kernel, gamma, self.degree, self.coef0),
            self.nu,
            self.outlier_nu,
            self.C,
            _WIDEST_DEFAULT_MARGIN if margin is None else margin,
            margin is None,
            self.tol,
            self.max_iter or 0,
            training.run,
        )
        warn_unless_converged(fit.summary)
        attributes |= {
            "support_": fit.support,
            "dual_coef_": fit.coefficients,
            "radius_": fit.squared_radius**0.5,
            "objective_": fit.objective,
            "margin_": fit.margin,
            "gamma_": gamma,
            "n_iter_": max(fit.summary.steps, 1),
        }
        return Fit(
            fit.model, fit.training_scores, fit.held_out_scores, fit.threshold, None, attributes
        )


class SVDD(_Sphere):
    """The smallest sphere, in a kernel's feature space, around the normal rows.

    About `nu` of the normal rows' weight may lie outside. Flagged rows are negative examples, of
    which about `outlier_nu` may lie inside. `C`, if given, replaces both: each row's coefficient
    is then bounded by `C` times its weight. The score is the squared distance to the centre, and
    the sphere is the threshold until `false_alarm_rate` is given.

    Fitted: `support_`, `dual_coef_` (summing to 1), `radius_`, `objective_`, `gamma_`, `n_iter_`.
    """

    def __init__(
        self,
        *,
        kernel: str = "rbf",
        gamma: Gamma = None,
        degree: int = 3,
        coef0: float = 1.0,
        nu: float = 0.1,
        outlier_nu: float = 0.5,
        C: float | None = None,
        tol: float = 1e-5,
        max_iter: int | None = None,
        false_alarm_rate: float | None = None,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def _fit(self, training: Training) -> Fit:
        flagged = np.zeros(len(training.rows))
        flagged[training.flagged] = 1
        return self._fit_sphere(training, 1 - flagged, flagged, margin=0)


class SoftSVDD(_Sphere):
    """SVDD that weighs each row by the likelihood that it is normal.

    `likelihood` is 'forest', 'kernel_lof', 'kernel_kmeans', or an array with each row's
    probability of being normal. With `mode='single'` a row is an example of its own label only;
    with 'bi', of both. `margin` pushes outlier examples beyond the sphere; 0 gives the published
    model. By default it is 10, narrowed if far-off rows would otherwise fall inside the sphere.

    Other parameters and attributes are `SVDD`'s. Also fitted: `likelihoods_`, `margin_`.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "likelihood": one_of(*likelihood.METHODS) | SEQUENCE,
        "mode": one_of("single", "bi"),
        "margin": number("a number from 0 to a million", lambda v: 0 <= v <= 1e6) | NONE,
        "n_neighbors": whole(1),
        "n_clusters": whole(1, 2000) | NONE,
    }

    likelihood: Any
    mode: str
    margin: float | None
    n_neighbors: int
    n_clusters: int | None
    likelihoods_: Floats

    def __init__(
        self,
        *,
        likelihood: Any = "forest",
        mode: str = "single",
        margin: float | None = None,
        n_neighbors: int = 20,
        n_clusters: int | None = None,
        kernel: str = "rbf",
        gamma: Gamma = None,
        degree: int = 3,
        coef0: float = 1.0,
        nu: float = 0.2,
        outlier_nu: float = 0.5,
        C: float | None = None,
        tol: float = 1e-5,
        max_iter: int | None = None,
        false_alarm_rate: float | None = None,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def _fit(self, training: Training) -> Fit:
        likelihoods = self._likelihoods(training)
        normal, outlier = _core.svdd.weights_from_likelihoods(
            likelihoods, training.flagged, self.mode == "bi"
        )
        return self._fit_sphere(training, normal, outlier, self.margin, likelihoods_=likelihoods)

    def _likelihoods(self, training: Training) -> Floats:
        if isinstance(self.likelihood, str):
            return likelihood.estimate(
                self.likelihood,
                training,
                kernel="linear" if self.kernel == "linear" else "rbf",
                gamma=self.gamma,
                n_neighbors=self.n_neighbors,
                n_clusters=self.n_clusters,
            )
        given = as_vector(self.likelihood, len(training.rows), "likelihood")
        require_each((given >= 0) & (given <= 1), given, "likelihood", "a probability, from 0 to 1")
        return given.copy()
