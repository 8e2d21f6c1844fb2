"""Two coordinates for each row of a mixed table."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from ..tables.cells import Floats

_MAX_COLUMNS = 40
_MAX_CATEGORIES = 12


def project(
    rows: Floats, categorical: Collection[int], weights: Floats, outlier: NDArray[np.bool_]
) -> Floats:
    """The two leading principal components, with relevant columns stretched a little.

    The outliers together count as much as the other rows, so the view shows where they differ.
    """
    blocks = [np.zeros((len(rows), 2))]  # so that one column still gives two coordinates
    for column in np.argsort(-weights, kind="stable")[:_MAX_COLUMNS]:
        spread = _indicators if column in categorical else _tamed
        blocks.append(spread(rows[:, column]) * weights[column] ** 0.25)
    matrix = np.hstack(blocks)
    shares = 1 / np.where(outlier, outlier.sum(), (~outlier).sum())
    matrix -= np.average(matrix, axis=0, weights=shares)
    directions = np.linalg.eigh(shares * matrix.T @ matrix)[1][:, :-3:-1]
    points: Floats = matrix @ directions
    return points


def _indicators(codes: Floats) -> Floats:
    codes = np.nan_to_num(codes, nan=-2)
    values, counts = np.unique(codes, return_counts=True)
    commonest = values[np.argsort(-counts, kind="stable")[:_MAX_CATEGORIES]]
    indicators: Floats = (codes[:, None] == commonest).astype(np.float64)
    return indicators


def _tamed(values: Floats) -> Floats:
    """Centred and scaled so that one wild cell cannot squash the other rows into a dot."""
    filled = values[~np.isnan(values)]
    if not len(filled):
        return np.zeros((len(values), 1))
    low, middle, high = np.quantile(filled, [0.1, 0.5, 0.9])
    scale = (high - low) / 2.5 or np.abs(filled - middle).max() / 3 or 1.0
    tamed: Floats = np.arcsinh(np.nan_to_num(values - middle) / scale).clip(-4, 4)
    return tamed[:, None] * (0.7 / max(float(tamed.std()), 0.5))  # spread like a category
