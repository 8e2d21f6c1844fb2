"""The default detector."""

from collections.abc import Sequence
from dataclasses import field
from typing import Any, NamedTuple, cast

import numpy as np

from outskirts import _core
from outskirts._base.parameters import NONE, SEQUENCE, parameter
from outskirts._base.types import Floats, Integers
from outskirts._storage.registry import estimator, require_fit
from outskirts.detectors.base import Fit, OutlierDetector
from outskirts.tables.training import Training


class SuspectLabels(NamedTuple):
    """Training rows whose labels are more likely wrong than right, the most doubtful first."""

    wrong_flags: Integers
    missed_outliers: Integers
    wrong_flag_rate: float  # the estimated share of flagged rows that are normal
    missed_rate: float  # the estimated share of outliers that are not flagged


@estimator
class Detector(OutlierDetector):
    """Uses the labels, doubts them, and still catches kinds of outlier that nobody has flagged.

    It adds up forests, a margin SVDD and unsupervised members, and needs no tuning. Labels are
    optional. Cells may be missing, and `categorical` names the columns that hold category codes.

    Fitted: `outlier_proba_`, each training row's probability of truly being an outlier given its
    features and its label; and `relevances_`, each column's share in telling flagged rows apart.
    """

    uses_labels = True
    _takes_missing = True

    categorical: Sequence[int | str] | None = parameter(SEQUENCE | NONE, default=None)

    outlier_proba_: Floats = field(init=False)
    relevances_: Floats = field(init=False)
    _flagged: Integers = field(init=False)

    def suspect_labels(self) -> SuspectLabels:
        """Flags that are probably wrong, probable outliers that were missed, and both rates."""
        fitted = self._snapshot()
        proba = fitted.outlier_proba_
        flagged = np.zeros(len(proba), bool)
        flagged[fitted._flagged] = True
        doubt = np.where(flagged, 1 - proba, proba)

        def ranked(among: Any, tie_breaks: Floats) -> Integers:
            rows = np.flatnonzero(among & (doubt > 0.5))
            return rows[np.lexsort((tie_breaks[rows], -doubt[rows]))]

        return SuspectLabels(
            ranked(flagged, fitted.outlier_scores_),
            ranked(~flagged, -fitted.outlier_scores_),
            float(doubt[flagged].sum() / max(flagged.sum(), 1)),
            float(doubt[~flagged].sum() / (proba.sum() or 1)),
        )

    def member_scores(self, X: Any) -> dict[str, Floats]:
        """Each member's part of `outlier_score(X)`; the parts add up to it."""
        pipeline, rows = self._encoded(X)
        scaled = pipeline.detector.scaling.transform(rows, self._run())
        return cast(_core.hybrid.Hybrid, pipeline.detector.model).contributions(scaled, self._run())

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
        are_rows = (
            self._flagged.dtype.kind == "i"
            and ((self._flagged >= 0) & (self._flagged < count)).all()
        )
        require_fit(self.outlier_proba_.shape == (count,), are_rows)
