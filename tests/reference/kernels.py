"""Kernel matrices, the dual by a general QP solver, and LOF, each in the obvious way."""

import clarabel
import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist


def kernel_matrix(A, B, kernel="rbf", gamma=1.0, degree=3, coef0=1.0):
    if kernel == "rbf":
        return np.exp(-gamma * cdist(A, B, "sqeuclidean"))
    return A @ B.T if kernel == "linear" else (gamma * A @ B.T + coef0) ** degree


def minimise_dual(K, linear, lower, upper, groups, totals):
    """The least value of b'Kb / 2 + linear'b in the boxes, with each group at its total."""
    count = len(K)
    sums = np.array([groups == group for group in range(len(totals))], float)
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    solution = clarabel.DefaultSolver(
        sparse.csc_matrix(np.triu(K)),
        linear,
        sparse.csc_matrix(np.r_[sums, np.eye(count), -np.eye(count)]),
        np.r_[totals, upper, -lower],
        [clarabel.ZeroConeT(len(totals)), clarabel.NonnegativeConeT(2 * count)],
        settings,
    ).solve()
    assert "Solved" in str(solution.status)
    return solution.obj_val


def neighbourhoods(X, k, gamma=None):
    """Feature-space distances, each row's k-distance, and who is whose neighbour."""
    euclidean = cdist(X, X)
    to_locations = cdist(X, np.unique(X, axis=0))
    radii = np.array([np.sort(row[row > 0])[:k][-1] for row in to_locations])
    near = (euclidean <= radii[:, None]) & ~np.eye(len(X), dtype=bool)

    def in_feature_space(distance):
        return distance if gamma is None else np.sqrt(-2 * np.expm1(-gamma * distance**2))

    return in_feature_space(euclidean), in_feature_space(radii), near


def mean_reaches(X, k, gamma=None):
    distances, radii, near = neighbourhoods(X, k, gamma)
    return (np.maximum(distances, radii) * near).sum(axis=1) / near.sum(axis=1)


def local_outlier_factors(X, k, gamma=None):
    near, reaches = neighbourhoods(X, k, gamma)[2], mean_reaches(X, k, gamma)
    return reaches * (near @ (1 / reaches)) / near.sum(axis=1)
