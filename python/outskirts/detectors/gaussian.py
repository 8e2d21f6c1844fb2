"""One Gaussian, plain or robust."""

from outskirts import _core
from outskirts._base.parameters import fitted, parameter, with_parameters
from outskirts._base.rules import BOOLEAN, NONE, NOT_NEGATIVE, between
from outskirts._base.types import Floats, Mask
from outskirts._storage.registry import estimator
from outskirts.detectors.base import OutlierDetector
from outskirts.detectors.fit import Fit
from outskirts.detectors.units import Units
from outskirts.tables.training import Training


@with_parameters
class CovarianceDetector(OutlierDetector):
    """A detector that rests on one mean and covariance."""

    _fits_on_clipped_rows = True

    robust: bool = parameter(BOOLEAN, default=False, kw_only=False)
    support_fraction: float | None = parameter(between(0.5, 1) | NONE, default=None)
    reg_covar: float | None = parameter(NOT_NEGATIVE | NONE, default=None)

    def _options(self, training: Training) -> _core.statistical.CovarianceOptions:
        return _core.statistical.CovarianceOptions(
            bool(self.robust), self.support_fraction, self.reg_covar, training.seed
        )


@estimator
class Gaussian(CovarianceDetector):
    """The squared Mahalanobis distance from the training rows' mean.

    Parameters
    ----------
    robust : bool, default=False
        Take the reweighted minimum covariance determinant, which outliers cannot pull.
    support_fraction : float, optional
        The share of the rows that a robust fit starts from; by default just over half.
    reg_covar : float, optional
        Added to each variance. By default it suits the data, so singular covariances work.
    false_alarm_rate, scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    location_, covariance_ : ndarray
        In the columns' own units.
    support_ : ndarray of bool
        The rows that they come from.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> outskirts.Gaussian(robust=True).fit(X).predict([[0, 0], [9, 9]]).tolist()
    [1, -1]
    """

    location_: Floats = fitted()
    covariance_: Floats = fitted()
    support_: Mask = fitted()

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
