"""One Gaussian, plain or robust."""

from typing import Any, ClassVar

from outskirts import _core
from outskirts._native import Floats, Progress, Seed
from outskirts._parameters import FLAG, NONE, NOT_NEGATIVE, Rule, number
from outskirts._training import Training
from outskirts.detectors.base import Fit
from outskirts.detectors.leave_out import LeaveOutDetector, Units


class CovarianceDetector(LeaveOutDetector):
    """A detector that rests on one mean and covariance."""

    _rules: ClassVar[dict[str, Rule]] = {
        "robust": FLAG,
        "support_fraction": number("a number from 0.5 to 1", lambda v: 0.5 <= v <= 1) | NONE,
        "reg_covar": NOT_NEGATIVE | NONE,
    }

    robust: bool
    support_fraction: float | None
    reg_covar: float | None

    def _options(self, training: Training) -> "_core.statistical.CovarianceOptions":
        return _core.statistical.CovarianceOptions(
            bool(self.robust), self.support_fraction, self.reg_covar, training.seed
        )


class Gaussian(CovarianceDetector):
    """The squared Mahalanobis distance from the training rows' mean.

    `robust=True` takes the reweighted minimum covariance determinant, which starts from the
    tightest `support_fraction` of the rows (by default just over half). `reg_covar` is added to
    each variance; by default the amount suits the data, so singular covariances work.

    Fitted: `location_` and `covariance_`, in the columns' own units, and the mask `support_`.
    """

    location_: Floats
    covariance_: Floats
    support_: Any

    def __init__(
        self,
        robust: bool = False,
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
        model, scores, covariance, shares = _core.statistical.fit_gaussian(
            training.clipped[0], self._options(training), training.run
        )
        units = Units.of(training.preparation)
        attributes = {
            "location_": units.location(model.centre),
            "covariance_": units.covariance(covariance),
            "support_": shares > 0,
        }
        return Fit(model, scores, attributes=attributes)
