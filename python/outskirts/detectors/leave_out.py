"""Detectors whose core scores each training row as if it had been left out."""

from typing import Any, NamedTuple

import numpy as np

from outskirts import _core
from outskirts._base.types import Floats, Integers
from outskirts.detectors.base import Fit, OutlierDetector
from outskirts.tables.training import Training

_FEWEST_ROWS_TO_REFIT = 10


class LeaveOutDetector(OutlierDetector):
    """On a small table, its `_fit` is also called for each of a few folds."""

    _fits_on_clipped_rows = True

    def _scored_fit(self, training: Training) -> Fit:
        whole, (count, columns) = super()._scored_fit(training), training.rows.shape
        # A row also has a part in the columns' spreads, which lowers its score by about
        # √columns / count of the scores' deviation. Only refitting takes that out.
        if not _FEWEST_ROWS_TO_REFIT <= count < 20 * columns**0.5:
            return whole

        def score_fold(kept: Integers, held_out: Integers) -> Floats:
            rest = training.subset(kept)
            part = self._fit(rest)
            scores = rest.preparation.score(part.model, training.given[held_out], training.run)
            # A model of fewer rows scores on another level, which its own rows reveal.
            return scores + float(np.median(whole.out_of_sample) - np.median(part.out_of_sample))

        folds = _core.validation.random_folds(training.rows, training.seed)
        scores = _core.validation.cross_fit(folds, score_fold, training.run)
        seen = whole.model.score(training.rows, training.run)
        return whole._replace(held_out=np.maximum(scores, seen))


class Units(NamedTuple):
    """Converts fitted values from the columns that a model sees back to the given units."""

    centres: Any
    scales: Any

    @classmethod
    def of(cls, preparation: "_core.features.Preparation") -> "Units":
        scales = preparation.scales
        return cls(preparation.centres, scales) if scales.size else cls(0.0, 1.0)

    def location(self, values: Floats) -> Any:
        return self.centres + self.scales * values

    def covariance(self, matrices: Floats) -> Any:
        return matrices * np.multiply.outer(self.scales, self.scales)
