"""Which training rows set the threshold, and what becomes of the gross ones."""

import numpy as np

from outskirts import _core
from outskirts._audit import Audited
from outskirts._base.types import Floats, Run
from outskirts.detectors.fit import Fit
from outskirts.pipeline import FittedDetector, Floor
from outskirts.tables.columns import LARGEST
from outskirts.tables.training import Training

# A gross row ranks above all but this share of the normal rows. Flags usually know better, and it
# then ranks only high enough for an alarm at the default rate.
_GROSS_SHARE, _GROSS_SHARE_IF_FLAGS = 0.001, 0.01
_STEP = 0.002  # of the way from the median score up to there
# With fewer rows, the tail is ended at made-up rows whose cell lies this many of its usual ranges
# out: about eight deviations.
_ROWS_THAT_SHOW_A_TAIL, _GROSS_RANGES, _PROBED_COLUMNS = 1000, 2.5, 16
# A method's highest score is taken from so far out. Alarms keep this share of the way up to it.
_ABSURD_RANGES, _HEADROOM = 1000, 0.02


def calibrator_of(
    fit: Fit, detector: FittedDetector, training: Training, audit: Audited | None, follows: bool
) -> _core.validation.Calibrator:
    """Outliers among the unflagged rows would raise the threshold, and so hide their like."""
    normal, run = training.bulk, training.run
    scores = fit.out_of_sample[normal]
    weights = np.ones(len(normal)) if audit is None else audit.normal_weights[normal]
    weights = weights * training.have_full_history[normal]
    if training.weights.size:
        weights = weights * training.weights[normal] / training.weights[normal].mean()
    if training.dependence.matters:
        groups = np.unique(training.dependence.groups[normal], return_inverse=True)[1]
        weights = weights * _core.validation.worth_of_rows(scores, groups, run)
    calibrator = _core.validation.Calibrator(scores, weights, follows, run)
    if n_gross := len(training.presumed_normal) - len(normal):
        calibrator = calibrator.beside_gross(n_gross * calibrator.rows / len(normal), run)
    if calibrator.rows >= _ROWS_THAT_SHOW_A_TAIL:
        return calibrator
    return calibrator.bounded(_scores_far_out(detector, _GROSS_RANGES, run), run)


def floor_of(fit: Fit, training: Training, calibrator: _core.validation.Calibrator) -> Floor | None:
    """None if no training row is gross."""
    if training.gross_rows is None or len(training.bulk) == len(training.presumed_normal):
        return None
    level = calibrator.threshold(_GROSS_SHARE_IF_FLAGS if training.flagged.size else _GROSS_SHARE)
    level = max(level, -np.inf if fit.own_threshold is None else fit.own_threshold)
    step = max(_STEP * (level - calibrator.threshold(0.5)), 1e-9 * max(abs(level), 1))
    return Floor(training.gross_rows, level, step)


def within_reach(fit: Fit, detector: FittedDetector, run: Run) -> Fit:
    """Where scores level off, those of other folds' models may lie above any of this model's."""
    if not len(highest := _scores_far_out(detector, _ABSURD_RANGES, run)):
        return fit
    limit = highest.max() - _HEADROOM * (highest.max() - np.median(fit.scores))
    return fit._replace(held_out=np.minimum(fit.out_of_sample, np.maximum(fit.scores, limit)))


def _scores_far_out(detector: FittedDetector, ranges: float, run: Run) -> Floats:
    """Of usual rows, each with one number so many of its usual ranges above or below."""
    low, typical, high = detector.baseline()[0]
    columns = np.repeat(np.flatnonzero(high > low)[:_PROBED_COLUMNS], 2)
    rows = np.tile(typical, (len(columns), 1))
    reaches = np.resize([ranges, -ranges], len(columns)) * (high - low)[columns]
    rows[np.arange(len(columns)), columns] += reaches
    return detector.score(np.clip(rows, -LARGEST, LARGEST), run)
