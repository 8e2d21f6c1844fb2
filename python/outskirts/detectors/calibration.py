"""Which training rows set the threshold, and what becomes of the gross ones."""

import numpy as np

from outskirts import _core
from outskirts._audit import Audited
from outskirts._base.types import Floats
from outskirts.detectors.fit import Fit
from outskirts.pipeline import FittedDetector, Floor
from outskirts.tables.columns import LARGEST
from outskirts.tables.training import Training

# A gross row ranks above all but this share of the normal rows. Flags usually know better, and it
# then ranks only high enough for an alarm at the default rate.
_GROSS_SHARE, _GROSS_SHARE_IF_FLAGS = 0.001, 0.005
_STEP = 0.1  # of the way from the median score up to there
# With fewer rows, the tail is ended at made-up rows whose cell lies this many of its usual ranges
# out: about eight deviations.
_ROWS_THAT_SHOW_A_TAIL, _PROBE_RANGES, _PROBED_COLUMNS = 1000, 2.5, 16


def calibrator_of(
    fit: Fit, detector: FittedDetector, training: Training, audit: Audited | None, follows: bool
) -> _core.validation.Calibrator:
    """Outliers among the unflagged rows would raise the threshold, and so hide their like."""
    normal, run = training.bulk, training.run
    scores = fit.out_of_sample[normal]
    weights = np.ones(len(normal)) if audit is None else audit.normal_weights[normal]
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
    return calibrator.bounded(detector.score(_gross_probes(detector.baseline()[0]), run), run)


def floor_of(fit: Fit, training: Training, calibrator: _core.validation.Calibrator) -> Floor | None:
    """None if no training row is gross."""
    if training.gross_rows is None or len(training.bulk) == len(training.presumed_normal):
        return None
    level = calibrator.threshold(_GROSS_SHARE_IF_FLAGS if training.flagged.size else _GROSS_SHARE)
    level = max(level, -np.inf if fit.own_threshold is None else fit.own_threshold)
    step = max(_STEP * (level - calibrator.threshold(0.5)), 1e-9 * max(abs(level), 1))
    return Floor(training.gross_rows, level, step)


def _gross_probes(usual_values: Floats) -> Floats:
    """Usual rows, each with one number far above or below its range."""
    low, typical, high = usual_values
    columns = np.repeat(np.flatnonzero(high > low)[:_PROBED_COLUMNS], 2)
    rows = np.tile(typical, (len(columns), 1))
    reaches = np.resize([_PROBE_RANGES, -_PROBE_RANGES], len(columns)) * (high - low)[columns]
    rows[np.arange(len(columns)), columns] += reaches
    return np.clip(rows, -LARGEST, LARGEST)
