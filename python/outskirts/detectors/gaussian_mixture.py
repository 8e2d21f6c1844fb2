"""A Gaussian mixture that can keep learning."""

from typing import Any, Self, cast

import numpy as np

from outskirts import _core
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import NONE, NOT_NEGATIVE, PART, whole
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import estimator
from outskirts.detectors.fit import Fit
from outskirts.detectors.streaming import StreamingDetector
from outskirts.detectors.units import Units
from outskirts.pipeline import Pipeline
from outskirts.tables.training import Training

_MIN_SHARE = 0.05


@estimator
class GaussianMixture(StreamingDetector):
    """Minus the log density of a mixture of full-covariance Gaussians, fitted by EM.

    `partial_fit` moves the components and keeps their number.

    Parameters
    ----------
    n_components : int, optional
        By default BIC chooses it.
    max_components : int, default=10
        The most that BIC may choose.
    min_share : float, default=0.05
        A component with less than this share of the rows, and under half an equal share, is taken
        for a group of outliers. It adds nothing to the density.
    reg_covar : float, optional
        As in `Gaussian`.
    n_init : int, default=3
        The number of starts.
    max_iter : int, default=100
        The most steps of EM.
    tol : float, default=0.001
        EM stops when a step gains less log-likelihood than this for each row.
    false_alarm_rate, scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    n_components_ : int
        The number in use.
    weights_, means_, covariances_ : ndarray
        The components, in the columns' own units.
    normal_components_ : ndarray of int
        Those that make up the density.
    bic_ : ndarray
        The criterion for 1, 2, ... components.
    n_iter_, converged_
        The steps of EM, and whether they reached `tol`.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[:150] += 8
    >>> outskirts.GaussianMixture().fit(X).predict([[0, 0], [4, 4], [8, 8]]).tolist()
    [1, -1, 1]
    """

    _fits_on_clipped_rows = True

    n_components: int | None = parameter(whole(1, 1000) | NONE, default=None, kw_only=False)
    max_components: int = parameter(whole(1, 1000), default=10)
    min_share: float = parameter(PART, default=_MIN_SHARE)
    reg_covar: float | None = parameter(NOT_NEGATIVE | NONE, default=None)
    n_init: int = parameter(whole(1), default=3)
    max_iter: int = parameter(whole(1), default=100)
    tol: float = parameter(NOT_NEGATIVE, default=1e-3)

    n_components_: int = fitted()
    weights_: Floats = fitted()
    means_: Floats = fitted()
    covariances_: Floats = fitted()
    normal_components_: Integers = fitted()
    bic_: Floats = fitted()
    n_iter_: int = fitted()
    converged_: bool = fitted()

    def _fit_training(self, training: Training) -> Self:
        if self.min_share < _MIN_SHARE:  # the caller says that small far groups are normal
            training.gross_rows = None
        return super()._fit_training(training)

    def _fit(self, training: Training) -> Fit:
        options = _core.statistical.MixtureOptions(
            self.n_components, self.max_components, self.min_share, self.reg_covar,
            self.n_init, self.max_iter, self.tol, training.seed,
        )  # fmt: skip
        model, scores, criteria, steps, converged = _core.statistical.fit_mixture(
            training.clipped[0], options, training.run
        )
        search = {"bic_": criteria, "n_iter_": steps, "converged_": converged}
        return Fit(model, scores, attributes=search | _described(model, training.preparation))

    def _update(self, earlier: Pipeline, rows: Floats, scores: Floats) -> Fit:
        run, preparation = self._run(), earlier.detector.scaling.preparation
        before = cast("_core.statistical.GaussianMixture", earlier.detector.model)
        model = before.extended(preparation.clip(rows, run)[0], run)
        # Scores from before the update are out of sample.
        return Fit(model, scores, attributes=_described(model, preparation))


def _described(
    model: _core.statistical.GaussianMixture, preparation: _core.features.Preparation
) -> dict[str, Any]:
    weights, means, covariances = map(np.array, zip(*model.components, strict=True))
    units = Units.of(preparation)
    return {
        "n_components_": len(weights),
        "weights_": weights / weights.sum(),
        "means_": units.location(means),
        "covariances_": units.covariance(covariances),
        "normal_components_": model.normal_components,
    }
