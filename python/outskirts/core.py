"""The stages as plain functions on arrays, for embedding and microbenchmarks.

Columns are taken as given: nothing is scaled.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from outskirts import _core, likelihood
from outskirts._base.arrays import as_rows, as_vector, require_each
from outskirts._base.kernels import LOF_GAMMA_FACTOR, Gamma, choose_gamma, lof_options, make_kernel
from outskirts._base.native import run_with
from outskirts._base.rules import check, one_of, whole
from outskirts._base.solver import SOLVER_RULES, warn_unless_converged
from outskirts._base.types import Floats, Integers, Seed
from outskirts.cluster import OnePass
from outskirts.tables.training import Training

__all__ = [
    "DualSolution",
    "kernel_sums",
    "likelihoods",
    "local_outlier_factor",
    "neighbors",
    "one_pass",
    "solve_dual",
]


class DualSolution(NamedTuple):
    """What `solve_dual` returns.

    Attributes
    ----------
    coefficients, gradient : ndarray
        The solution b, and Kb + linear.
    stop_reason : str
        'converged', 'max_iter' or 'stalled'.
    steps, kernel_evaluations
        The work that it took.

    Examples
    --------
    >>> from outskirts import core
    >>> core.solve_dual([[0.0], [1.0]], lower=0, upper=1).stop_reason
    'converged'
    """

    coefficients: Floats
    gradient: Floats
    stop_reason: str
    steps: int
    kernel_evaluations: float


def solve_dual(
    X: Any,
    lower: Any,
    upper: Any,
    *,
    linear: Any = None,
    groups: Any = 0,
    totals: Sequence[float] = (1.0,),
    kernel: str = "rbf",
    gamma: Gamma = None,
    degree: int = 3,
    coef0: float = 1.0,
    tol: float = 1e-5,
    max_iter: int | None = None,
    n_jobs: int | None = None,
) -> DualSolution:
    """Minimise b'Kb / 2 + linear'b within the bounds, with each group summing to its total.

    Parameters
    ----------
    X : array
        The rows of which K is the kernel matrix.
    lower, upper : float or array
        One bound, or one for each row. Each box must hold 0.
    linear : array, optional
        By default -K(x, x) / 2, which makes this the SVDD dual.
    groups : int or array, default=0
        Each row's group, 0 or 1.
    totals : sequence of float, default=(1.0,)
        What each group sums to.
    kernel, gamma, degree, coef0, tol, max_iter, n_jobs
        As in `outskirts.SVDD`.

    Returns
    -------
    DualSolution

    Examples
    --------
    >>> from outskirts import core
    >>> solution = core.solve_dual([[-1.0], [0.0], [1.0]], 0, 1, kernel="linear")
    >>> solution.coefficients.round(3).tolist()
    [0.5, 0.0, 0.5]
    """
    check(SOLVER_RULES, tol=tol, max_iter=max_iter)
    if len(totals) not in (1, 2):
        raise ValueError(f"totals must hold one or two numbers, not {len(totals)}.")
    rows = as_rows(X)

    def per_row(values: Any, name: str) -> Floats:
        spread = np.full(len(rows), values) if np.ndim(values) == 0 else values
        return as_vector(spread, len(rows), name)

    group_of = per_row(groups, "groups")
    require_each(np.isin(group_of, range(len(totals))), group_of, "groups", "a position in totals")
    coefficients, gradient, summary = _core.svdd.solve_dual(
        rows,
        make_kernel(kernel, choose_gamma(gamma, rows), degree, coef0),
        per_row(lower, "lower"),
        per_row(upper, "upper"),
        None if linear is None else per_row(linear, "linear"),
        group_of.astype(np.int64),
        [*totals, 0.0][:2],
        tol,
        max_iter or 0,
        run_with(n_jobs),
    )
    warn_unless_converged(summary)
    return DualSolution(
        coefficients, gradient, summary.stop_reason, summary.steps, summary.kernel_evaluations
    )


def kernel_sums(
    X: Any,
    weights: Any,
    queries: Any,
    *,
    kernel: str = "rbf",
    gamma: Gamma = None,
    degree: int = 3,
    coef0: float = 1.0,
    n_jobs: int | None = None,
) -> Floats:
    """K(queries, X) @ weights, without forming K.

    Parameters
    ----------
    X, queries : array
        Rows with the same columns.
    weights : array
        One for each row of X.
    kernel, gamma, degree, coef0, n_jobs
        As in `outskirts.SVDD`.

    Returns
    -------
    ndarray
        One sum for each query.

    Examples
    --------
    >>> from outskirts import core
    >>> core.kernel_sums([[1.0], [2.0]], [1, 10], [[3.0]], kernel="linear").tolist()
    [63.0]
    """
    rows = as_rows(X)
    return _core.pairwise.kernel_sums(
        rows,
        as_vector(weights, len(rows), "weights"),
        as_rows(queries, "queries"),
        make_kernel(kernel, choose_gamma(gamma, rows), degree, coef0),
        run_with(n_jobs),
    )


def neighbors(
    X: Any, n_neighbors: int, queries: Any = None, *, n_jobs: int | None = None
) -> tuple[Floats, Integers]:
    """Each query's nearest rows. Ties go to the lowest position.

    Parameters
    ----------
    X : array
        The rows to search.
    n_neighbors : int
        How many to find.
    queries : array, optional
        By default each row of X is sought among the others.
    n_jobs : int, optional
        As in `outskirts.Detector`.

    Returns
    -------
    distances, positions : ndarray
        One row for each query, the nearest first.

    Examples
    --------
    >>> from outskirts import core
    >>> core.neighbors([[0.0], [1.0], [5.0]], 1)[1].tolist()
    [[1], [0], [1]]
    """
    check({"n_neighbors": whole(1)}, n_neighbors=n_neighbors)
    targets = None if queries is None else as_rows(queries, "queries")
    return _core.neighbors.nearest_rows(as_rows(X), targets, n_neighbors, run_with(n_jobs))


def local_outlier_factor(
    X: Any,
    n_neighbors: int = 20,
    *,
    kernel: str = "linear",
    gamma: Gamma = None,
    n_jobs: int | None = None,
) -> Floats:
    """Each row's local outlier factor among the others.

    Parameters
    ----------
    X : array
    n_neighbors : int, default=20
        It counts distinct locations.
    kernel : 'linear' or 'rbf', default='linear'
        'linear' is the classic factor.
    gamma, n_jobs
        As in `outskirts.KernelLOF`.

    Returns
    -------
    ndarray
        About 1 for a row as dense as its neighbours, and more for a sparser one.

    Examples
    --------
    >>> from outskirts import core
    >>> core.local_outlier_factor([[0.0], [1.0], [2.0], [9.0]], 1).round(1).tolist()
    [1.0, 1.0, 1.0, 7.0]
    """
    rows = as_rows(X)
    width = choose_gamma(gamma, rows, factor=LOF_GAMMA_FACTOR)
    options = lof_options(n_neighbors, kernel, width, scaled=False)
    return _core.neighbors.fit_lof(rows, options, run_with(n_jobs))[1]


def likelihoods(
    X: Any,
    y: Any,
    method: str = "kernel_lof",
    *,
    n_jobs: int | None = None,
    random_state: Seed = 0,
    **options: Any,
) -> Floats:
    """Each row's probability of being normal, judged from imperfect labels.

    Parameters
    ----------
    X, y : array
        The rows, and their labels: +1 normal, -1 outlier and NaN unlabelled.
    method : 'kernel_lof', 'kernel_kmeans' or 'forest', default='kernel_lof'
        A function of `outskirts.likelihood`.
    random_state, n_jobs
        As in `outskirts.Detector`.
    **options
        That function's own.

    Returns
    -------
    ndarray

    Examples
    --------
    >>> from outskirts import core
    >>> X = [[0.0], [0.1], [9.0], [9.1]]
    >>> core.likelihoods(X, [1, 1, -1, -1], "kernel_kmeans", n_clusters=2).tolist()
    [1.0, 1.0, 0.0, 0.0]
    """
    check({"method": one_of(*likelihood.METHODS)}, method=method)
    training = Training(X, y, scale=False, run=run_with(n_jobs), random_state=random_state)
    return likelihood.estimate(method, training, **options)


def one_pass(
    X: Any,
    radius: float | None = None,
    *,
    categorical: Sequence[int] | None = None,
    max_clusters: int = 1000,
) -> Integers:
    """Cluster the rows in one pass.

    Parameters
    ----------
    X : array
    radius, categorical, max_clusters
        As in `outskirts.cluster.OnePass`.

    Returns
    -------
    ndarray of int
        Each row's cluster.

    Examples
    --------
    >>> from outskirts import core
    >>> core.one_pass([[0.0], [5.0], [0.1]], radius=1).tolist()
    [0, 1, 0]
    """
    clusterer = OnePass(radius, categorical=categorical, max_clusters=max_clusters, scale=False)
    return clusterer.fit_predict(X)
