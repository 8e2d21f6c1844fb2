import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from outskirts import likelihood


@given(
    count=st.integers(20, 70),
    k=st.integers(1, 6),
    kernel=st.sampled_from(["rbf", "linear"]),
    has_ties=st.booleans(),
)
def test_a_likelihood_is_the_unflagged_share_within_the_mean_reach(count, k, kernel, has_ties):
    rng = np.random.default_rng(count)
    X = rng.integers(0, 6, (count, 2)) if has_ties else rng.normal(size=(count, 2))
    flagged = rng.random(count) < 0.3

    def distances_to(rows):
        squared = cdist(X, rows, "sqeuclidean")
        return np.sqrt(2 - 2 * np.exp(-0.1 * squared) if kernel == "rbf" else squared)

    distances, k_distances = distances_to(X), np.sort(distances_to(np.unique(X, axis=0)))[:, k]
    neighbours = (distances <= k_distances[:, None]) & ~np.eye(count, dtype=bool)
    reaches = np.average(np.maximum(distances, k_distances), axis=1, weights=neighbours)
    inside = distances <= reaches[:, None] * (1 + 1e-9)
    y = np.where(flagged, -1, 1)
    found = likelihood.kernel_lof(X, y, k, kernel=kernel, gamma=0.1, scale=False)
    np.testing.assert_allclose(found, (inside & ~flagged).sum(axis=1) / inside.sum(axis=1))


def test_a_likelihood_is_the_cluster_s_unflagged_share_or_zero_for_a_lone_row(rng):
    X = np.repeat([[0.0, 0], [9, 0], [0, 9]], [10, 4, 1], axis=0) + 0.01 * rng.normal(size=(15, 2))
    y = np.r_[-1, np.nan, np.ones(8), -1, -1, -1, 1, 1]
    np.testing.assert_allclose(
        likelihood.kernel_kmeans(X, y, 3), np.repeat([0.9, 0.25, 0], [10, 4, 1])
    )
