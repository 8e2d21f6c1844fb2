"""One Gaussian, plain or robust."""

from dataclasses import field

from outskirts import _core
from outskirts._base.parameters import (
    BOOLEAN,
    NONE,
    NOT_NEGATIVE,
    between,
    parameter,
    with_parameters,
)
from outskirts._base.types import Floats, Mask
from outskirts._storage.registry import estimator
from outskirts.detectors.base import Fit
from outskirts.detectors.leave_out import LeaveOutDetector, Units
from outskirts.tables.training import Training


@with_parameters
class CovarianceDetector(LeaveOutDetector):
    """A detector that rests on one mean and covariance."""

    robust: bool = parameter(BOOLEAN, default=False, kw_only=False)
    support_fraction: float | None = parameter(between(0.5, 1) | NONE, default=None)
    reg_covar: float | None = parameter(NOT_NEGATIVE | NONE, default=None)

    def _options(self, training: Training) -> "_core.statistical.CovarianceOptions":
        return _core.statistical.CovarianceOptions(
            bool(self.robust), self.support_fraction, self.reg_covar, training.seed
        )


@estimator
class Gaussian(CovarianceDetector):
    """The squared Mahalanobis distance from the training rows' mean.

    `robust=True` takes the reweighted minimum covariance determinant, which starts from the
    tightest `support_fraction` of the rows (by default just over half). `reg_covar` is added to
    each variance; by default the amount suits the data, so singular covariances work.

    Fitted: `location_` and `covariance_`, in the columns' own units, and the mask `support_`.
    """

    location_: Floats = field(init=False)
    covariance_: Floats = field(init=False)
    support_: Mask = field(init=False)

    def _fit(self, training: Training) -> Fit:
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
