"""Oversampling principal component analysis."""

import math
from dataclasses import field, replace
from typing import Any, cast

import numpy as np

from outskirts import _core
from outskirts._base.native import UNWEIGHTED
from outskirts._base.parameters import NONE, PART, RATE, between, one_of, parameter
from outskirts._base.types import Floats
from outskirts._storage.registry import estimator, require_fit
from outskirts.detectors.base import Fit, Traits
from outskirts.detectors.streaming import StreamingDetector
from outskirts.pipeline import Pipeline
from outskirts.tables.training import Training

_MOST_REFERENCE_ROWS = 10_000


@estimator
class OversamplingPCA(StreamingDetector):
    """Scores how far the leading principal axis turns when a row is added `ratio` * n times.

    `fit` drops the `clean` share of the rows that score highest and fits again. The threshold is
    the largest kept score, unless `false_alarm_rate` is given. `partial_fit` scores its rows and
    learns only those that it accepts. `solver='online'` needs memory for a few rows only, and is
    less accurate. A row on the axis or square to it turns nothing; `PCA` sees the latter.

    By default the exact solver chooses `ratio` from the rows, and the online one takes 0.1.
    Fitted: `ratio_`, `direction_` (in scaled units) and `n_samples_seen_`, the rows learnt.
    """

    traits = Traits(bounded_score=True, blind_along_main_axes=True)

    ratio: float | None = parameter(between(1e-9, 10**9) | NONE, default=None, kw_only=False)
    clean: float = parameter(PART, default=0.05)
    solver: str = parameter(one_of("exact", "online"), default="exact")
    false_alarm_rate: float | None = parameter(RATE | NONE, default=None)

    ratio_: float = field(init=False)
    direction_: Floats = field(init=False)
    n_samples_seen_: int = field(init=False)
    _reference: Floats = field(init=False)  # training rows, kept for the exact solver
    _reference_rank: int = field(init=False)  # of the largest kept score among theirs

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
        size = 0 if online else min(len(scores), _MOST_REFERENCE_ROWS)
        picks = np.random.default_rng(training.seed).choice(len(scores), size, replace=False)
        attributes = _described(model) | {
            "_reference": training.rows[picks],
            "_reference_rank": max(int(np.sum(scores[picks] <= threshold)) - 1, 0),
        }
        return Fit(model, scores, own_threshold=threshold, attributes=attributes)

    def _update(self, earlier: Pipeline, rows: Floats) -> Fit:
        run, detector = self._run(), earlier.detector
        clipped = detector.scaling.preparation.clip(rows, run)[0]
        before = cast("_core.pca.OversamplingPca", detector.model)
        model, scores = before.extended(rows, clipped, earlier.threshold(self._rate()), run)
        return Fit(model, scores, None, detector.own_threshold, attributes=_described(model))

    def _updated(self, earlier: Pipeline, fit: Fit) -> Pipeline:
        """By training rows: a run of outliers would raise recent scores until they were learnt.

        Exact scores swell as the leading variances close in on each other, so those rows are
        scored again whenever the model has grown by 1%.
        """
        models = cast("list[_core.pca.OversamplingPca]", [earlier.detector.model, fit.model])
        before, after = (int(100 * math.log(model.count)) for model in models)
        calibrator, threshold = earlier.calibrator, fit.own_threshold
        if before != after and len(self._reference):
            scores = np.sort(fit.model.score(self._reference, self._run()))
            calibrator = _core.validation.Calibrator(scores, UNWEIGHTED, False, self._run())
            threshold = float(scores[self._reference_rank])
        detector = replace(earlier.detector, model=fit.model, own_threshold=threshold)
        return Pipeline(earlier.encoder, detector, calibrator)

    def _check_loaded(self) -> None:
        super()._check_loaded()
        rank, (count, _) = self._reference_rank, self._reference.shape
        require_fit(isinstance(rank, int) and 0 <= rank < max(count, 1))


def _described(model: "_core.pca.OversamplingPca") -> dict[str, Any]:
    count = int(model.count)
    return {"ratio_": model.ratio, "direction_": model.direction, "n_samples_seen_": count}
