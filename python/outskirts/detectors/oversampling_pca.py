"""Oversampling principal component analysis."""

import math
from typing import Any, ClassVar, cast

import numpy as np

from outskirts import _core
from outskirts._calibration import Calibration
from outskirts._native import Floats, Progress, Seed
from outskirts._parameters import NONE, Rule, number, one_of
from outskirts._training import Training
from outskirts.detectors.base import Fit, FittedState
from outskirts.detectors.streaming import RECENT_SCORES, StreamingDetector


class OversamplingPCA(StreamingDetector):
    """Scores how far the leading principal axis turns when a row is added `ratio` * n times.

    `fit` drops the `clean` share of the rows that score highest and fits again. The threshold is
    the largest kept score, unless `false_alarm_rate` is given. `partial_fit` scores its rows and
    learns only those that it accepts. `solver='online'` needs memory for a few rows only, and is
    less accurate. A row on the axis or square to it turns nothing; `PCA` sees the latter.

    By default the exact solver chooses `ratio` from the rows, and the online one takes 0.1.
    Fitted: `ratio_`, `direction_` (in scaled units) and `n_samples_seen_`, the rows learnt.
    """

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
    _reference: Floats  # training rows, kept for the exact solver
    _reference_rank: int  # of the largest kept score among theirs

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
        model, scores, threshold = _core.pca.fit_oversampling(
            training.rows,
            *training.clipped,
            training.scale,
            self.ratio,
            online,
            self.clean,
            training.run,
        )
        size = 0 if online else min(len(scores), RECENT_SCORES)
        picks = np.random.default_rng(training.seed).choice(len(scores), size, replace=False)
        attributes = _described(model) | {
            "_reference": training.rows[picks],
            "_reference_rank": max(int(np.sum(scores[picks] <= threshold)) - 1, 0),
        }
        return Fit(model, scores, own_threshold=threshold, attributes=attributes)

    def _update(self, state: FittedState, rows: Floats) -> Fit:
        run, earlier = self._run(), cast("_core.pca.OversamplingPca", state.model)
        clipped = state.preparation.clip(rows, run)[0]
        model, scores = earlier.extended(rows, clipped, self._threshold(state), run)
        return Fit(model, scores, own_threshold=state.own_threshold, attributes=_described(model))

    def _recalibrated(self, state: FittedState, fit: Fit) -> dict[str, Any]:
        """From training rows: a run of outliers would raise recent scores until they were learnt.

        Exact scores swell as the leading variances close in on each other, so those rows are
        scored again whenever the model has grown by 1%.
        """
        models = cast("list[_core.pca.OversamplingPca]", [self._state.model, state.model])
        before, after = (int(100 * math.log(model.count)) for model in models)
        if before == after or not len(self._reference):
            return {"_state": state}
        scores = np.sort(state.model.score(self._reference, self._run()))
        threshold = float(scores[self._reference_rank])
        return {
            "_state": state._replace(calibration=Calibration.of(scores), own_threshold=threshold)
        }

    def _check_loaded(self) -> None:
        super()._check_loaded()
        rank, shape = self._reference_rank, self._reference.shape
        if not isinstance(rank, int) or not 0 <= rank < max(shape[0], 1) or len(shape) != 2:
            raise ValueError("its reference rows do not fit together")


def _described(model: "_core.pca.OversamplingPca") -> dict[str, Any]:
    count = int(model.count)
    return {"ratio_": model.ratio, "direction_": model.direction, "n_samples_seen_": count}
