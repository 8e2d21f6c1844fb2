"""Convex-hull peeling."""

from dataclasses import field

from outskirts import _core
from outskirts._base.parameters import parameter, whole
from outskirts._base.types import Floats
from outskirts._storage.registry import estimator
from outskirts.detectors.base import Fit
from outskirts.detectors.leave_out import LeaveOutDetector
from outskirts.tables.training import Training


@estimator
class ConvexPeeling(LeaveOutDetector):
    """Peels convex hulls off the training rows; the fewer enclose a row, the higher it scores.

    With one or two columns this is exact. With more, scores are averaged over `n_projections`
    random planes, each peeling up to `max_samples` rows.

    Fitted: `depths_`, the mean number of the other rows' hulls that enclose each training row.
    """

    n_projections: int = parameter(whole(1, 10_000), default=50, kw_only=False)
    max_samples: int = parameter(whole(2), default=1024)

    depths_: Floats = field(init=False)

    def _fit(self, training: Training) -> Fit:
        model, scores, depths = _core.statistical.fit_peeling(
            training.clipped[0], self.n_projections, self.max_samples, training.seed, training.run
        )
        return Fit(model, scores, attributes={"depths_": depths})
