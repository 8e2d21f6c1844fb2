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
from outskirts._base.parameters import check, one_of, whole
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
    coefficients: Floats
    gradient: Floats  # Kb + linear
    stop_reason: str  # 'converged', 'max_iter' or 'stalled'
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

    Bounds and groups (0 or 1) are one value, or one per row; each box must hold 0. The default
    `linear`, -K(x, x) / 2, makes this the SVDD dual.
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
    """K(queries, X) @ weights, without forming K."""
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
    """Distances to each query's nearest rows of X, and those rows' positions; nearest first.

    Without `queries`, each row's neighbours among the others. Ties go to the lowest position.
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
    """Each row's LOF among the others."""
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
    """Each row's probability of being normal; `outskirts.likelihood` has each method's options."""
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
    """Each row's cluster, as in `cluster.OnePass`."""
    clusterer = OnePass(radius, categorical=categorical, max_clusters=max_clusters, scale=False)
    return clusterer.fit_predict(X)
