"""Two coordinates for each row of a mixed table."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ..tables.cells import Floats

_MAX_COLUMNS = 40
_MAX_CATEGORIES = 12


def project(rows: Floats, categorical: Collection[int], weights: Floats) -> Floats:
    """The two leading principal components, with the columns stretched by their weights."""
    blocks = [np.zeros((len(rows), 2))]  # so that one column still gives two coordinates
    for column in np.argsort(-weights, kind="stable")[:_MAX_COLUMNS]:
        spread = _indicators if column in categorical else _tamed
        blocks.append(spread(rows[:, column]) * np.sqrt(weights[column]))
    matrix = np.hstack(blocks)
    matrix -= matrix.mean(axis=0)
    directions = np.linalg.eigh(matrix.T @ matrix)[1][:, :-3:-1]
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
    return tamed[:, None]
