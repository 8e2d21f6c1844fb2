"""Oversampling principal component analysis."""

import math
from dataclasses import replace
from typing import Any, cast

import numpy as np

from outskirts import _core
from outskirts._base.native import UNWEIGHTED
from outskirts._base.parameters import fitted, parameter
from outskirts._base.rules import NONE, PART, RATE, between, one_of
from outskirts._base.types import Floats
from outskirts._storage.registry import estimator, require_fit
from outskirts.detectors.base import Traits
from outskirts.detectors.fit import Fit
from outskirts.detectors.streaming import StreamingDetector
from outskirts.pipeline import Pipeline
from outskirts.tables.training import Training

_MOST_REFERENCE_ROWS = 10_000
# Training scores are in sample. With fewer rows, each has enough say in the axis for that to show.
_ROWS_THAT_FIX_THE_AXIS = 500


@estimator
class OversamplingPCA(StreamingDetector):
    """Scores how far the leading principal axis turns when a row is added many times.

    A row on the axis or square to it turns nothing; `PCA` sees the latter. `partial_fit` scores its
    rows, and learns only those that raise no alarm.

    Parameters
    ----------
    ratio : float, optional
        A row is added so many times the number of rows. By default the exact solver chooses it from
        the rows, and the online one takes 0.1.
    clean : float, default=0.05
        `fit` drops this share of the rows, those that score highest, and fits again.
    solver : 'exact' or 'online', default='exact'
        The second needs memory for a few rows only, and is less accurate.
    false_alarm_rate : float, optional
        Unless it is given, the threshold is the largest score that cleaning kept.
    scale, random_state, n_jobs, progress
        As in `Detector`.

    Attributes
    ----------
    ratio_ : float
        The ratio in use.
    direction_ : ndarray
        The leading axis, in scaled units.
    n_samples_seen_ : int
        The rows that were learnt.
    outlier_scores_, held_out_scores_, threshold_, offset_, n_features_in_
        As in `Detector`.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[:, 1] += 3 * X[:, 0]
    >>> outskirts.OversamplingPCA().fit(X).predict([[1, 3], [6, 0]]).tolist()
    [1, -1]
    """

    traits = Traits(bounded_score=True, blind_along_main_axes=True)

    ratio: float | None = parameter(between(1e-9, 10**9) | NONE, default=None, kw_only=False)
    clean: float = parameter(PART, default=0.05)
    solver: str = parameter(one_of("exact", "online"), default="exact")
    false_alarm_rate: float | None = parameter(RATE | NONE, default=None)

    ratio_: float = fitted()
    direction_: Floats = fitted()
    n_samples_seen_: int = fitted()
    _reference: Floats = fitted()  # training rows, kept for the exact solver
    _reference_rank: int = fitted()  # of the largest kept score among theirs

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
        usable = training.bulk
        size = 0 if online else min(len(usable), _MOST_REFERENCE_ROWS)
        picks = np.random.default_rng(training.seed).choice(usable, size, replace=False)
        attributes = _described(model) | {
            "_reference": training.rows[picks],
            "_reference_rank": max(int(np.sum(scores[picks] <= threshold)) - 1, 0),
        }
        return Fit(model, scores, own_threshold=threshold, attributes=attributes)

    def _needs_refits(self, training: Training) -> bool:
        return len(training.rows) < _ROWS_THAT_FIX_THE_AXIS or super()._needs_refits(training)

    def _step(self, earlier: Pipeline, rows: Floats) -> tuple[Pipeline, Fit]:
        """It learns no row that raises an alarm, and so needs no gate.

        Its threshold goes by training rows. Exact scores swell as the leading variances close in on
        each other, so those rows are scored again whenever the model has grown by 1%.
        """
        run, detector, calibrator = self._run(), earlier.detector, earlier.calibrator
        scaled, threshold = detector.scaling.transform(rows, run), detector.own_threshold
        clipped = detector.scaling.preparation.clip(scaled, run)[0]
        before = cast("_core.pca.OversamplingPca", detector.model)
        model, scores = before.extended(scaled, clipped, earlier.threshold(self._rate()), run)
        steps = {int(100 * math.log(each.count)) for each in (before, model)}
        if len(steps) > 1 and len(self._reference):
            again = np.sort(model.score(self._reference, run))
            calibrator = _core.validation.Calibrator(again, UNWEIGHTED, False, run)
            threshold = float(again[self._reference_rank])
        if detector.floor is not None:
            scores = detector.floor.raised(rows, scores, run)
        detector = replace(detector, model=model, own_threshold=threshold)
        later = replace(earlier, detector=detector, calibrator=calibrator, seen_rows=None)
        return later, Fit(model, scores, attributes=_described(model))

    def _check_loaded(self) -> None:
        super()._check_loaded()
        rank, (count, _) = self._reference_rank, self._reference.shape
        require_fit(isinstance(rank, int) and 0 <= rank < max(count, 1))


def _described(model: _core.pca.OversamplingPca) -> dict[str, Any]:
    count = int(model.count)
    return {"ratio_": model.ratio, "direction_": model.direction, "n_samples_seen_": count}
