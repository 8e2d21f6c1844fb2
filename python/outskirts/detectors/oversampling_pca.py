"""Oversampling principal component analysis."""

from typing import ClassVar, cast

from outskirts import _core
from outskirts._native import Floats, Progress, Seed
from outskirts._parameters import NONE, Rule, number, one_of
from outskirts._training import Training
from outskirts.detectors.base import Fit, FittedState
from outskirts.detectors.streaming import StreamingDetector


class OversamplingPCA(StreamingDetector):
    """Scores how far the leading principal axis turns when a row is added `ratio` * n times.

    `fit` drops the `clean` share of the rows that score highest and fits again. The threshold is
    the largest kept score, unless `false_alarm_rate` is given. `partial_fit` scores its rows and
    learns only those that it accepts. `solver='online'` needs memory for a few rows only, and is
    less accurate. A row on the axis or square to it turns nothing; `PCA` sees the latter.

    By default the exact solver chooses `ratio` from the rows, and the online one takes 0.1.
    Fitted: `ratio_`, `direction_` (in scaled units) and `n_samples_seen_`, the rows learnt.
    """

    _follows_recent_scores = False
    _rules: ClassVar[dict[str, Rule]] = {
        "ratio": number("a number from 1e-9 to 1e9, such as 0.2", lambda v: 1e-9 <= v <= 1e9)
        | NONE,
        "clean": number("a share of 0 or more and below 1, such as 0.05", lambda v: 0 <= v < 1),
        "solver": one_of("exact", "online"),
    }

    ratio: float | None
    clean: float
    solver: str
    ratio_: float
    direction_: Floats
    n_samples_seen_: int

    def __init__(
        self,
        ratio: float | None = None,
        *,
        clean: float = 0.05,
        solver: str = "exact",
        false_alarm_rate: float | None = None,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def _fit(self, training: Training) -> Fit:
        online = self.solver == "online"
        return _described(
            *_core.pca.fit_oversampling(
                training.rows, *training.clipped, self.ratio, online, self.clean, training.run
            )
        )

    def _update(self, state: FittedState, rows: Floats) -> Fit:
        run, earlier = self._run(), cast("_core.pca.OversamplingPca", state.model)
        clipped = state.preparation.clip(rows, run)[0]
        model, scores = earlier.extended(rows, clipped, self._threshold(state), run)
        return _described(model, scores, state.own_threshold)


def _described(model: "_core.pca.OversamplingPca", scores: Floats, threshold: float | None) -> Fit:
    attributes = {
        "ratio_": model.ratio,
        "direction_": model.direction,
        "n_samples_seen_": int(model.count),
    }
    return Fit(model, scores, own_threshold=threshold, attributes=attributes)
