"""The local outlier factor."""

from dataclasses import field

from outskirts import _core
from outskirts._base.kernels import KERNEL_RULES, LOF_GAMMA_FACTOR, LOF_RULES, Gamma, lof_options
from outskirts._base.parameters import parameter, whole
from outskirts._storage.registry import estimator
from outskirts.detectors.base import Fit, OutlierDetector
from outskirts.tables.training import Training


@estimator
class KernelLOF(OutlierDetector):
    """How much sparser a row's surroundings are than its neighbours', in a kernel's feature space.

    `kernel='linear'` is the classic LOF. `n_neighbors` counts distinct locations; copies and ties
    all count as neighbours. The search is exact.
    """

    n_neighbors: int = parameter(whole(1), default=20, kw_only=False)
    kernel: str = parameter(LOF_RULES["kernel"], default="rbf")
    gamma: Gamma = parameter(KERNEL_RULES["gamma"], default=None)

    gamma_: float = field(init=False)

    def _fit(self, training: Training) -> Fit:
        gamma = training.gamma(self.gamma, LOF_GAMMA_FACTOR) if self.kernel == "rbf" else 1.0
        options = lof_options(self.n_neighbors, self.kernel, gamma, self.scale)
        model, scores = _core.neighbors.fit_lof(training.rows, options, training.run)
        return Fit(model, scores, attributes={"gamma_": gamma})
