"""Every estimator in the package, for the suites that cover them all."""

import numpy as np
import pytest

from outskirts._storage.registry import ESTIMATORS
from outskirts.detectors.base import OutlierDetector

CLASSES = list(ESTIMATORS.values())
FITTABLE = [kind for kind in CLASSES if hasattr(kind, "fit")]
DETECTORS = [kind for kind in CLASSES if issubclass(kind, OutlierDetector)]
STREAMING = [kind for kind in DETECTORS if hasattr(kind, "partial_fit")]


def each(kinds):
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: kind.__name__)


def labelled_rows(count=300, columns=4, seed=0):
    """A correlated blob whose first twentieth is shifted away; half of those rows are flagged."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, columns)) + rng.normal(size=(count, 1))
    X[: count // 20, 0] += 7
    y = np.ones(count)
    y[: count // 40] = -1
    return X, y


def output_of(model, X):
    """What the estimator says about X, whichever sort it is."""
    for method in ("outlier_score", "decision_function", "predict", "transform"):
        if hasattr(model, method):
            return getattr(model, method)(X)
    if hasattr(model, "cover"):
        return np.concatenate(model.cover(X))
    return model.labels_
