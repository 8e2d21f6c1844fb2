"""A Gaussian mixture that can keep learning."""

from typing import Any, ClassVar, cast

import numpy as np

from outskirts import _core
from outskirts._native import Floats, Integers, Progress, Seed
from outskirts._parameters import NONE, NOT_NEGATIVE, Rule, number, whole
from outskirts._training import Training
from outskirts.detectors.base import Fit, FittedState
from outskirts.detectors.leave_out import LeaveOutDetector, Units
from outskirts.detectors.streaming import StreamingDetector


class GaussianMixture(StreamingDetector, LeaveOutDetector):
    """Minus the log density of a mixture of full-covariance Gaussians, fitted by EM.

    By default BIC chooses `n_components`, up to `max_components`. A component with under
    `min_share` of the rows (and under half an equal share) is taken for a group of outliers, and
    adds nothing to the density. `reg_covar` is as in `Gaussian`. `partial_fit` moves the
    components and keeps their number.

    Fitted: `n_components_`, `weights_`, `means_` and `covariances_` (in the columns' own units),
    `normal_components_`, `bic_` (for 1, 2, ... components), `n_iter_`, `converged_`.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_components": whole(1, 1000) | NONE,
        "max_components": whole(1, 1000),
        "min_share": number("a number of 0 or more, below 1", lambda v: 0 <= v < 1),
        "reg_covar": NOT_NEGATIVE | NONE,
        "n_init": whole(1),
        "max_iter": whole(1),
        "tol": NOT_NEGATIVE,
    }

    n_components: int | None
    max_components: int
    min_share: float
    reg_covar: float | None
    n_init: int
    max_iter: int
    tol: float
    n_components_: int
    weights_: Floats
    means_: Floats
    covariances_: Floats
    normal_components_: Integers
    bic_: Floats
    n_iter_: int
    converged_: bool

    def __init__(
        self,
        n_components: int | None = None,
        *,
        max_components: int = 10,
        min_share: float = 0.05,
        reg_covar: float | None = None,
        n_init: int = 3,
        max_iter: int = 100,
        tol: float = 1e-3,
        false_alarm_rate: float = 0.01,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def _fit_rows(self, training: Training) -> Fit:
        options = _core.statistical.MixtureOptions(
            self.n_components, self.max_components, self.min_share, self.reg_covar,
            self.n_init, self.max_iter, self.tol, training.seed,
        )  # fmt: skip
        model, scores, criteria, steps, converged = _core.statistical.fit_mixture(
            training.clipped[0], options, training.run
        )
        search = {"bic_": criteria, "n_iter_": steps, "converged_": converged}
        return Fit(model, scores, attributes=search | _described(model, training.preparation))

    def _update(self, state: FittedState, rows: Floats) -> Fit:
        run = self._run()
        earlier = cast("_core.statistical.GaussianMixture", state.model)
        model = earlier.extended(state.preparation.clip(rows, run)[0], run)
        # Scores from before the update are out of sample.
        return Fit(model, earlier.score(rows, run), attributes=_described(model, state.preparation))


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
