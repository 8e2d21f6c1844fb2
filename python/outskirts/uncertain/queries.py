"""Rows probably in a box, and pairs of rows probably close together."""

from typing import Any, NamedTuple

import numpy as np

from outskirts._base.arrays import as_floats
from outskirts._base.native import run_with
from outskirts._base.rules import NOT_NEGATIVE, SHARE, check, whole
from outskirts._base.types import Floats, Integers, Progress
from outskirts.uncertain.array import as_uncertain

_RULES = {"threshold": SHARE, "eps": NOT_NEGATIVE, "max_pairs": whole(1)}


class Matches(NamedTuple):
    rows: Integers
    probabilities: Floats


class Pairs(NamedTuple):
    pairs: Integers  # a left and a right row in each of its rows
    probabilities: Floats


def range_query(X: Any, low: Any, high: Any, threshold: float = 0.5) -> Matches:
    """The rows that are probably inside a box.

    Parameters
    ----------
    X : UncertainArray or array
        An `UncertainArray` keeps the index that its first query builds.
    low, high : float or array
        A bound for each column, or one for all. They belong to the box, and may be infinite.
    threshold : float, default=0.5
        The least probability of being inside.

    Returns
    -------
    rows, probabilities : ndarray
        The rows' positions in order, and their probabilities.

    Examples
    --------
    >>> from outskirts.uncertain import UncertainArray, range_query
    >>> range_query(UncertainArray([[0.5], [0.5]], [[0.1], [9]]), 0, 1).rows.tolist()
    [0]
    """
    check(_RULES, threshold=threshold)
    rows, run = as_uncertain(X), run_with(None)
    lows, highs = _bounds(low, "low", rows.shape[1]), _bounds(high, "high", rows.shape[1])
    return Matches(*rows._spatial_index(run).range_query(lows, highs, threshold, run))


def join(
    left: Any,
    right: Any,
    eps: float,
    threshold: float = 0.5,
    *,
    max_pairs: int = 50_000_000,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Pairs:
    """The pairs of rows that are probably close together.

    Parameters
    ----------
    left, right : UncertainArray or array
        With `right=None`, pairs are of two different rows of `left`, each pair once.
    eps : float
        The largest distance.
    threshold : float, default=0.5
        The least probability of being within it.
    max_pairs : int, default=50000000
        More results than this are refused.
    n_jobs, progress
        As in `outskirts.Detector`.

    Returns
    -------
    pairs, probabilities : ndarray
        A left and a right position in each row, in order, and their probabilities.

    Examples
    --------
    >>> from outskirts.uncertain import UncertainArray, join
    >>> join(UncertainArray([[0.0], [5.0], [0.2]], 0.1), None, eps=1).pairs.tolist()
    [[0, 2]]
    """
    check(_RULES, eps=eps, threshold=threshold, max_pairs=max_pairs)
    run, lefts = run_with(n_jobs, progress), as_uncertain(left)
    rights = lefts if right is None else as_uncertain(right)
    if lefts.shape[1] != rights.shape[1] or (
        lefts.names and rights.names and set(lefts.names) != set(rights.names)
    ):
        first, second = (side.names or f"{side.shape[1]} columns" for side in (lefts, rights))
        raise ValueError(f"left has {first} and right has {second}. Give both the same columns.")
    rows, probabilities = rights._spatial_index(run).join(
        lefts._matched(rights._encoder(), "join"), eps, threshold, max_pairs, right is None, run
    )
    return Pairs(rows.reshape(-1, 2), probabilities)


def _bounds(given: Any, name: str, columns: int) -> Floats:
    bounds = as_floats(given, name)
    if bounds.shape not in ((), (1,), (columns,)):
        raise ValueError(
            f"{name} has shape {bounds.shape}, but X has {columns} columns. Give a bound for each."
        )
    return np.full(columns, bounds)
