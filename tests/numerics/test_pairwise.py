import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outskirts import core
from reference.kernels import kernel_matrix


@given(
    rows=st.integers(1, 100),
    queries=st.integers(1, 140),
    columns=st.integers(1, 20),
    kernel=st.sampled_from(["rbf", "linear", "poly"]),
    gamma=st.floats(1e-3, 10),
)
def test_kernel_sums_match_numpy_at_any_shape(rows, queries, columns, kernel, gamma):
    rng = np.random.default_rng(rows)
    X, Q = rng.normal(size=(rows, columns)), rng.normal(size=(queries, columns))
    weights = rng.normal(size=rows)
    K = kernel_matrix(Q, X, kernel, gamma)
    found = core.kernel_sums(X, weights, Q, kernel=kernel, gamma=gamma)
    np.testing.assert_allclose(found, K @ weights, atol=1e-11 * np.abs(K).max() * rows + 1e-140)


@pytest.mark.parametrize("gap", [0, 1e3, 1e9])
def test_rbf_values_stay_precise_in_a_cluster_far_from_the_rest(gap, rng):
    X = rng.normal(size=(90, 3)) + 1.7e9
    X[60:] += gap
    expected = kernel_matrix(X, X, gamma=0.5).sum(axis=1)
    np.testing.assert_allclose(core.kernel_sums(X, np.ones(90), X, gamma=0.5), expected, rtol=1e-6)


def test_the_exponential_is_precise_over_its_whole_range():
    Q = np.sqrt(np.linspace(0, 300, 5001))[:, None]
    found = core.kernel_sums([[0.0]], [1.0], Q, gamma=1.0)
    np.testing.assert_allclose(found, np.exp(-(Q[:, 0] ** 2)), rtol=1e-12)
