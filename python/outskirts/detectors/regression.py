"""Residuals of each column given the others."""

import numpy as np

from outskirts import _core
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import BOOLEAN
from outskirts._base.types import Floats
from outskirts._storage.registry import estimator
from outskirts.detectors.base import Traits
from outskirts.detectors.fit import Fit
from outskirts.detectors.gaussian import CovarianceDetector
from outskirts.detectors.units import Units
from outskirts.tables.training import Training


@estimator
class Regression(CovarianceDetector):
    """Predicts each column linearly from the others; a row scores its largest residual.

    Residuals are in their own deviations. One covariance, as in `Gaussian`, gives all the
    regressions.

    Parameters
    ----------
    robust : bool, default=True
        False is least squares.
    support_fraction, reg_covar
        As in `Gaussian`.
    false_alarm_rate, scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    coef_, intercept_ : ndarray
        `X @ coef_.T + intercept_` predicts every column, in its own units.
    residual_scales_ : ndarray
        The deviations of those predictions.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[:, 1] += 3 * X[:, 0]
    >>> outskirts.Regression().fit(X).predict([[2, 6], [2, -6]]).tolist()
    [1, -1]
    """

    traits = Traits(blind_along_main_axes=True)

    robust: bool = parameter(BOOLEAN, default=True, kw_only=False)

    coef_: Floats = fitted()
    intercept_: Floats = fitted()
    residual_scales_: Floats = fitted()

    def _fit(self, training: Training) -> Fit:
        model, scores = _core.statistical.fit_regression(
            training.clipped[0], self._options(training), training.run
        )
        units, (origin, matrix) = Units.of(training.preparation), model.residual_map
        matrix, centre = matrix / units.scales, units.location(origin)
        scales = 1 / np.diag(matrix)
        coefficients = -matrix * scales[:, None]
        np.fill_diagonal(coefficients, 0)
        attributes = {
            "coef_": coefficients,
            "intercept_": centre - coefficients @ centre,
            "residual_scales_": scales,
        }
        return Fit(model, scores, attributes=attributes)
