"""The local outlier factor."""

from typing import ClassVar

from outskirts import _core
from outskirts._kernels import LOF_GAMMA_FACTOR, LOF_RULES, Gamma, lof_options
from outskirts._native import Progress, Seed
from outskirts._parameters import Rule
from outskirts._training import Training
from outskirts.detectors.base import Fit, OutlierDetector


class KernelLOF(OutlierDetector):
    """How much sparser a row's surroundings are than its neighbours', in a kernel's feature space.

    `kernel='linear'` is the classic LOF. `n_neighbors` counts distinct locations; copies and ties
    all count as neighbours. The search is exact.
    """

    _rules: ClassVar[dict[str, Rule]] = LOF_RULES

    n_neighbors: int
    kernel: str
    gamma: Gamma
    gamma_: float

    def __init__(
        self,
        n_neighbors: int = 20,
        *,
        kernel: str = "rbf",
        gamma: Gamma = None,
        false_alarm_rate: float = 0.01,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def _fit(self, training: Training) -> Fit:
        gamma = training.gamma(self.gamma, LOF_GAMMA_FACTOR) if self.kernel == "rbf" else 1.0
        options = lof_options(self.n_neighbors, self.kernel, gamma, self.scale)
        model, scores = _core.neighbors.fit_lof(training.rows, options, training.run)
        return Fit(model, scores, attributes={"gamma_": gamma})
