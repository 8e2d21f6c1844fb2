"""Residuals of each column given the others."""

import numpy as np

from outskirts import _core
from outskirts._native import Floats, Progress, Seed
from outskirts._training import Training
from outskirts.detectors.base import Fit
from outskirts.detectors.gaussian import CovarianceDetector
from outskirts.detectors.leave_out import Units


class Regression(CovarianceDetector):
    """Predicts each column linearly from the others; a row scores its largest residual.

    Residuals are in their own deviations. The parameters are `Gaussian`'s, whose covariance gives
    all the regressions; `robust=False` is least squares.

    Fitted, in the columns' own units: `X @ coef_.T + intercept_` predicts every column, with
    deviations `residual_scales_`.
    """

    coef_: Floats
    intercept_: Floats
    residual_scales_: Floats

    def __init__(
        self,
        robust: bool = True,
        *,
        support_fraction: float | None = None,
        reg_covar: float | None = None,
        false_alarm_rate: float = 0.01,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def _fit_rows(self, training: Training) -> Fit:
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
