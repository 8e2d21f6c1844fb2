"""Conformal p-values and thresholds, from out-of-sample scores of rows taken to be normal."""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np

from outskirts._native import Floats

# Scores this close, relatively, are equal: a training row may be scored by another route than
# a new copy of it.
_ROUNDING = 1e-12


class Calibration(NamedTuple):
    scores: Floats  # ascending
    p_values: Floats  # of a score at or just below each, then of one above all

    @classmethod
    def of(cls, scores: Floats, weights: Floats | None = None) -> "Calibration":
        """A score's p-value is (1 + the weight that scores at least as high) / (1 + all weight)."""
        if weights is None:
            ranked, at_least = np.sort(scores), np.arange(len(scores), -1.0, -1.0)
        else:
            order = np.argsort(scores)
            ranked, at_least = scores[order], np.append(np.cumsum(weights[order][::-1])[::-1], 0)
        return cls(ranked + _ROUNDING * np.abs(ranked), (1 + at_least) / (1 + at_least[0]))

    def p_value(self, scores: Any) -> Floats:
        found: Floats = self.p_values[self.scores.searchsorted(scores)]
        return found

    def threshold(self, rate: float) -> float:
        """Scores above this, and no others, have a p-value of at most `rate`."""
        reached = int(self.p_values[::-1].searchsorted(rate * (1 + _ROUNDING), "right"))
        return float(self.scores[-min(max(reached, 1), len(self.scores))])

    def warn_if_too_few(self, name: str, rate: float, consequence: str) -> None:
        if self.p_values[-1] > rate * (1 + _ROUNDING):
            warnings.warn(
                f"{name}={rate:g} takes at least {math.ceil(1 / rate - 1 - 1e-9):,} normal "
                f"training rows, but there are {math.floor(1 / self.p_values[-1] - 1 + 1e-9):,}. "
                f"{consequence} Give more rows or a higher rate.",
                stacklevel=4,
            )


def benjamini_hochberg(p_values: Floats, rate: float) -> Any:
    ranked = np.sort(p_values)
    passing = ranked[ranked <= rate * np.arange(1, len(ranked) + 1) / len(ranked)]
    return p_values <= (passing[-1] if len(passing) else -1)
