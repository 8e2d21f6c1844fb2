"""Out-of-sample scores for any method, by fitting it again without each fold."""

from collections.abc import Callable

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Integers
from outskirts.detectors.fit import Fit
from outskirts.tables.training import Training

_FOLDS = 5
_FEWEST_ROWS = 8  # to fit on


def refitted(whole: Fit, fit: Callable[[Training], Fit], training: Training) -> Fit:
    """A fold holds whole groups."""
    groups = training.dependence.groups
    folds = _core.validation.folds_of(groups, training.flagged, _FOLDS, training.seed)
    counted = folds[training.presumed_normal]
    if len(counted) - np.bincount(counted).max() < _FEWEST_ROWS:
        return whole

    def score_fold(kept: Integers, held_out: Integers) -> Floats:
        rest = training.subset(kept)
        part = fit(rest)
        # A model of fewer rows scores on another level, which its own rows reveal.
        shift = np.median(whole.out_of_sample[kept]) - np.median(part.out_of_sample)
        return training.score_by(part.model, rest, held_out) + float(shift)

    scores = _core.validation.cross_fit(folds, score_fold, training.run)
    # To have been seen can only lower a row's score, unless it was flagged.
    normal = training.presumed_normal
    scores[normal] = np.maximum(scores[normal], training.score_by(whole.model, training, normal))
    return whole._replace(held_out=scores)
