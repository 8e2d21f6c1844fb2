"""A Gaussian mixture that can keep learning."""

from dataclasses import field
from typing import Any, cast

import numpy as np

from outskirts import _core
from outskirts._base.parameters import NONE, NOT_NEGATIVE, PART, parameter, whole
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import estimator
from outskirts.detectors.base import Fit
from outskirts.detectors.leave_out import LeaveOutDetector, Units
from outskirts.detectors.streaming import StreamingDetector
from outskirts.pipeline import Pipeline
from outskirts.tables.training import Training


@estimator
class GaussianMixture(StreamingDetector, LeaveOutDetector):
    """Minus the log density of a mixture of full-covariance Gaussians, fitted by EM.

    By default BIC chooses `n_components`, up to `max_components`. A component with under
    `min_share` of the rows (and under half an equal share) is taken for a group of outliers, and
    adds nothing to the density. `reg_covar` is as in `Gaussian`. `partial_fit` moves the
    components and keeps their number.

    Fitted: `n_components_`, `weights_`, `means_` and `covariances_` (in the columns' own units),
    `normal_components_`, `bic_` (for 1, 2, ... components), `n_iter_`, `converged_`.
    """

    n_components: int | None = parameter(whole(1, 1000) | NONE, default=None, kw_only=False)
    max_components: int = parameter(whole(1, 1000), default=10)
    min_share: float = parameter(PART, default=0.05)
    reg_covar: float | None = parameter(NOT_NEGATIVE | NONE, default=None)
    n_init: int = parameter(whole(1), default=3)
    max_iter: int = parameter(whole(1), default=100)
    tol: float = parameter(NOT_NEGATIVE, default=1e-3)

    n_components_: int = field(init=False)
    weights_: Floats = field(init=False)
    means_: Floats = field(init=False)
    covariances_: Floats = field(init=False)
    normal_components_: Integers = field(init=False)
    bic_: Floats = field(init=False)
    n_iter_: int = field(init=False)
    converged_: bool = field(init=False)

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

    def _update(self, earlier: Pipeline, rows: Floats) -> Fit:
        run, preparation = self._run(), earlier.detector.scaling.preparation
        before = cast("_core.statistical.GaussianMixture", earlier.detector.model)
        model = before.extended(preparation.clip(rows, run)[0], run)
        # Scores from before the update are out of sample.
        return Fit(model, before.score(rows, run), attributes=_described(model, preparation))


def _described(
    model: "_core.statistical.GaussianMixture", preparation: "_core.features.Preparation"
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
