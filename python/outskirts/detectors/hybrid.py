"""The default detector."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from outskirts import _core
from outskirts._native import Floats, Integers, Progress, Seed
from outskirts._training import Training
from outskirts.detectors.base import Fit, OutlierDetector


class SuspectLabels(NamedTuple):
    """Training rows whose labels are more likely wrong than right, the most doubtful first."""

    wrong_flags: Integers
    missed_outliers: Integers
    wrong_flag_rate: float  # the estimated share of flagged rows that are normal
    missed_rate: float  # the estimated share of outliers that are not flagged


class Detector(OutlierDetector):
    """Uses the labels, doubts them, and still catches kinds of outlier that nobody has flagged.

    It adds up forests, a margin SVDD and unsupervised members, and needs no tuning. Labels are
    optional. Cells may be missing, and `categorical` names the columns that hold category codes.

    Fitted: `outlier_proba_`, each training row's probability of truly being an outlier given its
    features and its label; and `relevances_`, each column's share in telling flagged rows apart.
    """

    uses_labels = True
    _takes_missing = True

    outlier_proba_: Floats
    relevances_: Floats
    _flagged: Integers

    def __init__(
        self,
        *,
        false_alarm_rate: float = 0.01,
        categorical: Sequence[int | str] | None = None,
        scale: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        progress: Progress | None = None,
    ) -> None:
        self._store(locals())

    def suspect_labels(self) -> SuspectLabels:
        """Flags that are probably wrong, probable outliers that were missed, and both rates."""
        self._require_fitted()
        proba = self.outlier_proba_
        flagged = np.zeros(len(proba), bool)
        flagged[self._flagged] = True
        doubt = np.where(flagged, 1 - proba, proba)

        def ranked(among: Any, tie_breaks: Floats) -> Integers:
            rows = np.flatnonzero(among & (doubt > 0.5))
            return rows[np.lexsort((tie_breaks[rows], -doubt[rows]))]

        return SuspectLabels(
            ranked(flagged, self.outlier_scores_),
            ranked(~flagged, -self.outlier_scores_),
            float(doubt[flagged].sum() / max(flagged.sum(), 1)),
            float(doubt[~flagged].sum() / (proba.sum() or 1)),
        )

    def member_scores(self, X: Any) -> dict[str, Floats]:
        """Each member's part of `outlier_score(X)`; the parts add up to it."""
        rows, state = self._rows(X), self._state
        prepared = state.preparation.transform(rows, self._run())
        return cast("_core.hybrid.Hybrid", state.model).contributions(prepared, self._run())

    def _fit(self, training: Training) -> Fit:
        model, scores, relevances = _core.hybrid.fit(
            training.preparation, training.given, training.flagged, training.seed, training.run
        )
        proba, normal_weights = _core.hybrid.audit_labels(
            scores, training.flagged, training.called_normal, training.run
        )
        attributes = {
            "outlier_proba_": proba,
            "relevances_": relevances,
            "_flagged": training.flagged,
        }
        # Missed outliers among the calibration rows would raise the threshold, at a cost in recall.
        return Fit(model, scores, normal_weights=normal_weights, attributes=attributes)

    def _check_loaded(self) -> None:
        super()._check_loaded()
        count = len(self.outlier_scores_)
        if (
            self.outlier_proba_.shape != (count,)
            or self._flagged.dtype.kind != "i"
            or not ((self._flagged >= 0) & (self._flagged < count)).all()
        ):
            raise ValueError("its label audit does not fit its rows")
