"""Support vector data description, with labels believed or doubted."""

from typing import Any, Self

import numpy as np

from outskirts import _core, likelihood
from outskirts._base.arrays import as_vector, require_each
from outskirts._base.kernels import KERNEL_RULES, Gamma, make_kernel
from outskirts._base.parameters import fitted, parameter, with_parameters
from outskirts._base.rules import (
    NONE,
    POSITIVE,
    RATE,
    SEQUENCE,
    SHARE,
    between,
    number,
    one_of,
    whole,
)
from outskirts._base.solver import warn_unless_converged
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import estimator
from outskirts.detectors.base import OutlierDetector, Traits
from outskirts.detectors.fit import Fit
from outskirts.tables.training import Training

_WIDEST_DEFAULT_MARGIN = 10.0
_COST = number("a number above 0 and below 1e30", lambda v: 0 < v < 1e30)


@with_parameters
class _Sphere(OutlierDetector):
    uses_labels = True

    kernel: str = parameter(KERNEL_RULES["kernel"], default="rbf")
    gamma: Gamma = parameter(KERNEL_RULES["gamma"], default=None)
    degree: int = parameter(KERNEL_RULES["degree"], default=3)
    coef0: float = parameter(KERNEL_RULES["coef0"], default=1.0)
    nu: float = parameter(SHARE, default=0.1)
    outlier_nu: float = parameter(SHARE, default=0.5)
    C: float | None = parameter(_COST | NONE, default=None)
    tol: float = parameter(POSITIVE, default=1e-5)
    max_iter: int | None = parameter(whole(1) | NONE, default=None)
    false_alarm_rate: float | None = parameter(RATE | NONE, default=None)

    support_: Integers = fitted()
    dual_coef_: Floats = fitted()
    radius_: float = fitted()
    objective_: float = fitted()
    margin_: float = fitted()
    gamma_: float = fitted()
    n_iter_: int = fitted()

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from the rows of X.

        Parameters
        ----------
        X : array or table
        y : array, optional
            +1 normal, -1 outlier and NaN unlabelled.
        sample_weight : array, optional
            How much each row counts. Their scale has no effect unless `C` is given.
        groups : array, optional
            Equal for rows that belong together, such as one card's. The false-alarm rate then holds
            for new groups. Copies and series are noticed without it.

        Returns
        -------
        self
        """
        return self._fit_training(self._training(X, y, sample_weight, groups))

    @property
    def _fits_on_clipped_rows(self) -> bool:  # type: ignore[override]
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
            training.clipped[0] if self._fits_on_clipped_rows else training.rows,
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
        return Fit(fit.model, fit.training_scores, fit.held_out_scores, fit.threshold, attributes)


@estimator
class SVDD(_Sphere):
    """The smallest sphere, in a kernel's feature space, around the normal rows.

    The score is the squared distance to the centre. Flagged rows are negative examples.

    Parameters
    ----------
    kernel : 'rbf', 'linear' or 'poly', default='rbf'
        The feature space.
    gamma : float, 'scale' or 'auto', optional
        'scale', as by default, is 1 / the summed variances, and 'auto' is 1 / columns.
    degree, coef0
        Of the kernel 'poly'; by default 3 and 1.
    nu : float, default=0.1
        About this share of the normal rows' weight may lie outside.
    outlier_nu : float, default=0.5
        About this share of the flagged rows' weight may lie inside.
    C : float, optional
        Replaces both shares: each row's coefficient is bounded by `C` times its weight.
    tol : float, default=1e-05
        The solver stops when the optimality conditions hold within this.
    max_iter : int, optional
        The solver's most steps.
    false_alarm_rate : float, optional
        Unless it is given, the sphere is the threshold.
    scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    support_, dual_coef_ : ndarray
        The support vectors' positions, and their coefficients, which sum to 1.
    radius_, objective_, gamma_, margin_ : float
        The sphere's radius, the dual's value, the gamma in use, and a margin of 0.
    n_iter_ : int
        The solver's steps.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> outskirts.SVDD(nu=0.05).fit(X).predict([[0, 0], [9, 9]]).tolist()
    [1, -1]
    """

    def _fit(self, training: Training) -> Fit:
        flagged = np.zeros(len(training.rows))
        flagged[training.flagged] = 1
        return self._fit_sphere(training, 1 - flagged, flagged, margin=0)


@estimator
class SoftSVDD(_Sphere):
    """SVDD that weighs each row by the likelihood that it is normal.

    Parameters
    ----------
    likelihood : 'forest', 'kernel_lof', 'kernel_kmeans' or array, default='forest'
        A method of `outskirts.likelihood`, or each row's probability of being normal.
    mode : 'single' or 'bi', default='single'
        Whether a row is an example of its own label only, or of both.
    margin : float, optional
        Pushes outlier examples beyond the sphere; 0 gives the published model. By default it is 10,
        narrowed if far-off rows would otherwise fall inside the sphere.
    n_neighbors : int, default=20
        For 'kernel_lof'.
    n_clusters : int, optional
        For 'kernel_kmeans'.
    nu : float, default=0.2
        About this share of the normal rows' weight may lie outside.
    kernel, gamma, degree, coef0, outlier_nu, C, tol, max_iter, false_alarm_rate
        As in `SVDD`.
    scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    likelihoods_ : ndarray
        Each training row's probability of being normal.
    margin_ : float
        The margin in use.
    support_, dual_coef_, radius_, objective_, gamma_, n_iter_
        As in `SVDD`.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[:20] += 5
    >>> y = np.where(np.arange(300) < 15, -1, np.nan)
    >>> outskirts.SoftSVDD().fit(X, y).predict([[0, 0], [5, 5]]).tolist()
    [1, -1]
    """

    traits = Traits(flags_outrank_distance=True)

    likelihood: Any = parameter(one_of(*likelihood.METHODS) | SEQUENCE, default="forest")
    mode: str = parameter(one_of("single", "bi"), default="single")
    margin: float | None = parameter(between(0, 1_000_000) | NONE, default=None)
    n_neighbors: int = parameter(whole(1), default=20)
    n_clusters: int | None = parameter(whole(1, 2000) | NONE, default=None)
    nu: float = parameter(SHARE, default=0.2)

    likelihoods_: Floats = fitted()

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
        given = as_vector(self.likelihood, training.count, "likelihood")
        require_each((given >= 0) & (given <= 1), given, "likelihood", "a probability, from 0 to 1")
        return given[training.positions].copy()
