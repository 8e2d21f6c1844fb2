"""The local outlier factor."""

from outskirts import _core
from outskirts._base.kernels import KERNEL_RULES, LOF_GAMMA_FACTOR, LOF_RULES, Gamma, lof_options
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import whole
from outskirts._storage.registry import estimator
from outskirts.detectors.base import OutlierDetector
from outskirts.detectors.fit import Fit
from outskirts.tables.training import Training


@estimator
class KernelLOF(OutlierDetector):
    """How much sparser a row's surroundings are than its neighbours', in a kernel's feature space.

    Parameters
    ----------
    n_neighbors : int, default=20
        It counts distinct locations; copies and ties all count as neighbours. The search is exact.
    kernel : 'rbf' or 'linear', default='rbf'
        'linear' is the classic local outlier factor.
    gamma : float, 'scale' or 'auto', optional
        As in `SVDD`, but by default a hundredth of 'scale'.
    false_alarm_rate, scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    gamma_ : float
        The gamma in use.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> outskirts.KernelLOF().fit(X).predict([[0, 0], [9, 9]]).tolist()
    [1, -1]
    """

    n_neighbors: int = parameter(whole(1), default=20, kw_only=False)
    kernel: str = parameter(LOF_RULES["kernel"], default="rbf")
    gamma: Gamma = parameter(KERNEL_RULES["gamma"], default=None)

    gamma_: float = fitted()

    def _fit(self, training: Training) -> Fit:
        gamma = training.gamma(self.gamma, LOF_GAMMA_FACTOR) if self.kernel == "rbf" else 1.0
        options = lof_options(self.n_neighbors, self.kernel, gamma, self.scale)
        model, scores = _core.neighbors.fit_lof(training.rows, options, training.run)
        return Fit(model, scores, attributes={"gamma_": gamma})
