"""ROC and precision-recall curves."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..tables.cells import Floats


class Curves(NamedTuple):
    """One point for each distinct score, from the strictest threshold to the loosest."""

    false_alarms: Floats
    recall: Floats
    precision: Floats

    @property
    def auc(self) -> float:
        return float(np.diff(self.false_alarms) @ (self.recall[1:] + self.recall[:-1]) / 2)

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])


def curves(flagged: NDArray[np.bool_], scores: Floats) -> Curves:
    _, level = np.unique(-scores, return_inverse=True)
    called = np.cumsum(np.bincount(level))
    hits = np.cumsum(np.bincount(level, flagged))
    return Curves(
        np.append(0, (called - hits) / (~flagged).sum()),
        np.append(0, hits / flagged.sum()),
        np.append(hits[0] / called[0], hits / called),
    )
