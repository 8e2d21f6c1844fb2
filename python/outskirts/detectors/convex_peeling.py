"""Convex-hull peeling."""

from typing import ClassVar

from outskirts import _core
from outskirts._native import Floats, Progress, Seed
from outskirts._parameters import Rule, whole
from outskirts._training import Training
from outskirts.detectors.base import Fit
from outskirts.detectors.leave_out import LeaveOutDetector


class ConvexPeeling(LeaveOutDetector):
    """Peels convex hulls off the training rows; the fewer enclose a row, the higher it scores.

    With one or two columns this is exact. With more, scores are averaged over `n_projections`
    random planes, each peeling up to `max_samples` rows.

    Fitted: `depths_`, the mean number of the other rows' hulls that enclose each training row.
    """

    _rules: ClassVar[dict[str, Rule]] = {"n_projections": whole(1, 10_000), "max_samples": whole(2)}

    n_projections: int
    max_samples: int
    depths_: Floats

    def __init__(
        self,
        n_projections: int = 50,
        *,
        max_samples: int = 1024,
        false_alarm_rate: float = 0.01,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def _fit_rows(self, training: Training) -> Fit:
        model, scores, depths = _core.statistical.fit_peeling(
            training.clipped[0], self.n_projections, self.max_samples, training.seed, training.run
        )
        return Fit(model, scores, attributes={"depths_": depths})
