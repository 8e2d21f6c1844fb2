"""Residuals of each column given the others."""

from dataclasses import field

import numpy as np

from outskirts import _core
from outskirts._base.parameters import BOOLEAN, parameter
from outskirts._base.types import Floats
from outskirts._storage.registry import estimator
from outskirts.detectors.base import Fit, Traits
from outskirts.detectors.gaussian import CovarianceDetector
from outskirts.detectors.leave_out import Units
from outskirts.tables.training import Training


@estimator
class Regression(CovarianceDetector):
    """Predicts each column linearly from the others; a row scores its largest residual.

    Residuals are in their own deviations. The parameters are `Gaussian`'s, whose covariance gives
    all the regressions; `robust=False` is least squares.

    Fitted, in the columns' own units: `X @ coef_.T + intercept_` predicts every column, with
    deviations `residual_scales_`.
    """

    traits = Traits(blind_along_main_axes=True)

    robust: bool = parameter(BOOLEAN, default=True, kw_only=False)

    coef_: Floats = field(init=False)
    intercept_: Floats = field(init=False)
    residual_scales_: Floats = field(init=False)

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
