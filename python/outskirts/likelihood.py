"""Each row's probability of being normal, judged from imperfect labels.

Labels are +1 normal, -1 outlier and NaN unlabelled; unlabelled rows count as not flagged.
"""

from typing import Any

import numpy as np

from outskirts import _core
from outskirts._base.kernels import LOF_GAMMA_FACTOR, Gamma, lof_options, make_kernel
from outskirts._base.native import run_with
from outskirts._base.rules import NONE, check, whole
from outskirts._base.types import Floats, Seed
from outskirts.tables.training import Training

__all__ = ["forest", "kernel_kmeans", "kernel_lof"]

METHODS = ("forest", "kernel_lof", "kernel_kmeans")


def forest(X: Any, y: Any, *, n_jobs: int | None = None, random_state: Seed = 0) -> Floats:
    """From a forest's out-of-bag votes, so no tree that judges a row has seen its label.

    The votes become probabilities through an estimate of how often the labels are wrong.

    Parameters
    ----------
    X, y : array
        The rows and their labels.
    random_state, n_jobs
        As in `outskirts.Detector`.

    Returns
    -------
    ndarray
        Each row's probability of being normal.

    Examples
    --------
    >>> import numpy as np, outskirts
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[:30] += 6
    >>> y = np.where(np.arange(300) < 28, -1, 1)  # two outliers are missed
    >>> (outskirts.likelihood.forest(X, y)[28:32] < 0.5).tolist()
    [True, True, False, False]
    """
    training = Training(X, y, scale=False, run=run_with(n_jobs), random_state=random_state)
    return estimate("forest", training)


def kernel_kmeans(
    X: Any,
    y: Any,
    n_clusters: int | None = None,
    *,
    kernel: str = "rbf",
    gamma: Gamma = None,
    scale: bool = True,
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Floats:
    """The share of unflagged rows in the row's cluster, or 0 if it is alone there.

    Parameters
    ----------
    X, y : array
        The rows and their labels.
    n_clusters : int, optional
        By default the square root of the number of rows, and at most 100.
    kernel, gamma
        As in `outskirts.SVDD`.
    scale, random_state, n_jobs
        As in `outskirts.Detector`.

    Returns
    -------
    ndarray
        Each row's probability of being normal.

    Examples
    --------
    >>> from outskirts.likelihood import kernel_kmeans
    >>> kernel_kmeans([[0.0], [0.1], [9.0], [9.1]], [1, 1, 1, -1], n_clusters=2).tolist()
    [1.0, 1.0, 0.5, 0.5]
    """
    training = Training(X, y, scale=scale, run=run_with(n_jobs), random_state=random_state)
    return estimate("kernel_kmeans", training, kernel=kernel, gamma=gamma, n_clusters=n_clusters)


def kernel_lof(
    X: Any,
    y: Any,
    n_neighbors: int = 20,
    *,
    kernel: str = "rbf",
    gamma: Gamma = None,
    scale: bool = True,
    n_jobs: int | None = None,
) -> Floats:
    """The share of unflagged rows, the row included, within its mean reachability distance.

    Parameters
    ----------
    X, y : array
        The rows and their labels.
    n_neighbors, kernel, gamma
        As in `outskirts.KernelLOF`.
    scale, n_jobs
        As in `outskirts.Detector`.

    Returns
    -------
    ndarray
        Each row's probability of being normal.

    Examples
    --------
    >>> from outskirts.likelihood import kernel_lof
    >>> kernel_lof([[0.0], [0.1], [9.0], [9.1]], [1, 1, 1, -1], n_neighbors=1).tolist()
    [1.0, 1.0, 0.5, 0.5]
    """
    training = Training(X, y, scale=scale, run=run_with(n_jobs))
    return estimate("kernel_lof", training, kernel=kernel, gamma=gamma, n_neighbors=n_neighbors)


def estimate(
    method: str,
    training: Training,
    *,
    kernel: str = "rbf",
    gamma: Gamma = None,
    n_neighbors: int = 20,
    n_clusters: int | None = None,
) -> Floats:
    """Rows of zero weight take no part, and keep their labels."""
    likelihoods = np.ones(len(training.rows))
    likelihoods[training.flagged] = 0
    counted = training.weights > 0 if training.weights.size else slice(None)
    rows, flagged = training.rows[counted], np.flatnonzero(likelihoods[counted] == 0)
    if method == "forest":
        found = _core.likelihood.from_forest(rows, flagged, training.seed, training.run)
    elif method == "kernel_lof":
        width = training.gamma(gamma, LOF_GAMMA_FACTOR)
        options = lof_options(n_neighbors, kernel, width, training.scale)
        found = _core.likelihood.from_kernel_lof(rows, flagged, options, training.run)
    else:
        check({"n_clusters": whole(1, 2000) | NONE}, n_clusters=n_clusters)
        clusters = n_clusters or min(int(len(rows) ** 0.5), 100)
        clustering = _core.cluster.KernelKMeansOptions(
            clusters, make_kernel(kernel, training.gamma(gamma)), 2, 100, 2000, training.seed
        )
        found = _core.likelihood.from_kernel_kmeans(rows, flagged, clustering, training.run)
    likelihoods[counted] = found
    return likelihoods
