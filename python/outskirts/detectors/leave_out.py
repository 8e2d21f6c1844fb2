"""Detectors whose core scores each training row as if it had been left out."""

from typing import Any, NamedTuple

import numpy as np

from outskirts import _core
from outskirts._native import Floats
from outskirts._training import Training
from outskirts.detectors.base import Fit, OutlierDetector

FOLDS = 5


class LeaveOutDetector(OutlierDetector):
    """A subclass writes `_fit_rows`, which may also be called for each of a few folds."""

    def _fit_rows(self, training: Training) -> Fit:
        raise NotImplementedError

    def _clips(self) -> bool:
        """Whether `_fit_rows` uses `training.clipped`."""
        return True

    def _fit(self, training: Training) -> Fit:
        fit = self._fit_rows(training)
        if self._clips():
            wild = training.clipped[1]
            as_given = fit.model.score(training.rows[wild], training.run)
            for scores in (fit.scores, fit.held_out):
                if scores is not None:
                    scores[wild] = np.maximum(scores[wild], as_given)
        count, columns = training.rows.shape
        # A row also has a part in the columns' spreads, which lowers its score by about
        # √columns / count of the scores' deviation. Only refitting takes that out.
        if 2 * FOLDS <= count < 20 * columns**0.5:
            return fit._replace(held_out=self._cross_fitted(training, fit))
        return fit

    def _cross_fitted(self, training: Training, whole: Fit) -> Floats:
        folds = np.random.default_rng(training.seed).permutation(len(training.given)) % FOLDS
        scores = np.empty(len(folds))
        for fold in range(FOLDS):
            rest = training.subset(folds != fold)
            part = self._fit_rows(rest)
            held = rest.preparation.score(part.model, training.given[folds == fold], training.run)
            # A model of fewer rows scores on another level, which its own rows reveal.
            scores[folds == fold] = held + (_level(whole) - _level(part))
        return np.maximum(scores, whole.model.score(training.rows, training.run))


def _level(fit: Fit) -> float:
    return float(np.median(fit.scores if fit.held_out is None else fit.held_out))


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
