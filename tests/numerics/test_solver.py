import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outskirts import core
from reference.kernels import kernel_matrix, minimise_dual


def random_problem(seed, count, group_count):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, 3)).round(seed % 3)  # coarse rounding makes duplicates
    upper = rng.uniform(0, 1, count) * (rng.random(count) < 0.9)
    lower = -rng.uniform(0, 1, count) * (rng.random(count) < 0.3)
    groups = np.arange(count) % group_count
    feasible = lower + (upper - lower) * rng.random(count) ** 3
    return X, lower, upper, groups, np.bincount(groups, feasible, group_count)


def violation(b, gradient, lower, upper, groups):
    return max(
        gradient[(groups == g) & (b > lower)].max(initial=-np.inf)
        - gradient[(groups == g) & (b < upper)].min(initial=np.inf)
        for g in (0, 1)
    )


@given(
    seed=st.integers(0, 10_000),
    count=st.integers(2, 60),
    group_count=st.integers(1, 2),
    kernel=st.sampled_from(["rbf", "linear", "poly"]),
)
def test_any_box_gives_the_qp_solvers_objective(seed, count, group_count, kernel):
    X, lower, upper, groups, totals = random_problem(seed, count, group_count)
    K = kernel_matrix(X, X, kernel, 0.3)
    b = core.solve_dual(
        X, lower, upper, groups=groups, totals=totals, kernel=kernel, gamma=0.3
    ).coefficients
    best = minimise_dual(K, -K.diagonal() / 2, lower, upper, groups, totals)
    assert ((lower <= b) & (b <= upper)).all()
    np.testing.assert_allclose(np.bincount(groups, b), totals, atol=1e-9)
    assert b @ K @ b / 2 - K.diagonal() @ b / 2 == pytest.approx(best, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize(
    ("kernel", "gamma"), [("rbf", 0.3), ("rbf", 40), ("linear", 1), ("poly", 0.1)]
)
@pytest.mark.parametrize("group_count", [1, 2])
def test_a_problem_of_many_blocks_meets_the_kkt_conditions(kernel, gamma, group_count):
    X, lower, upper, groups, totals = random_problem(2, 3000, group_count)
    lower, upper, totals = lower / 300, upper / 300, totals / 300
    found = core.solve_dual(
        X, lower, upper, groups=groups, totals=totals, kernel=kernel, gamma=gamma
    )
    K = kernel_matrix(X, X, kernel, gamma)
    gradient = K @ found.coefficients - K.diagonal() / 2
    assert found.stop_reason == "converged"
    np.testing.assert_allclose(found.gradient, gradient, atol=1e-9)
    np.testing.assert_allclose(np.bincount(groups, found.coefficients), totals, atol=1e-9)
    assert violation(found.coefficients, gradient, lower, upper, groups) < 1e-4


def test_more_free_variables_than_a_block_holds(rng):
    X = rng.normal(size=(6000, 4))
    found = core.solve_dual(X, 0, 1, gamma=3)
    gradient = core.kernel_sums(X, found.coefficients, X, gamma=3)
    assert 1600 < np.count_nonzero(found.coefficients) < 3500
    assert violation(found.coefficients, gradient, 0, 1, np.zeros(6000)) < 1e-6


def test_the_step_limit_gives_a_warning_and_a_feasible_point(rng):
    with pytest.warns(UserWarning, match="Raise max_iter"):
        found = core.solve_dual(rng.normal(size=(500, 3)), 0, 0.1, max_iter=3)
    assert found.stop_reason == "max_iter"
    assert found.coefficients.sum() == pytest.approx(1)


def test_boxes_that_cannot_reach_the_total_are_refused():
    with pytest.raises(ValueError, match="Widen them"):
        core.solve_dual([[0.0], [1.0]], 0, 0.4)


@pytest.mark.parametrize("far", [0, 30, 1e4, 1e25])
@pytest.mark.parametrize("tol", [1e-5, 1e-11])
def test_single_precision_leaves_no_trace_in_the_gradient(far, tol, rng):
    X = rng.normal(size=(2000, 20)) * (rng.random((2000, 20)) < 0.3)
    X[:300, 0] += far
    found = core.solve_dual(X, 0, 0.005, gamma=0.2, tol=tol)
    gradient = kernel_matrix(X, X, "rbf", 0.2) @ found.coefficients - 0.5
    assert found.stop_reason == "converged"
    np.testing.assert_allclose(found.gradient, gradient, rtol=0, atol=1e-12)
    assert violation(found.coefficients, gradient, 0, 0.005, np.zeros(2000)) < tol


def test_passing_over_zero_cells_changes_no_bit_of_a_kernel_sum(rng):
    X = rng.normal(size=(300, 70)) * (rng.random((300, 70)) < 0.1)
    weights = rng.random(300)
    together = core.kernel_sums(X, weights, X, gamma=0.1)
    assert together.tolist() == [core.kernel_sums(X, weights, [row], gamma=0.1)[0] for row in X]
    np.testing.assert_allclose(together, kernel_matrix(X, X, "rbf", 0.1) @ weights, rtol=1e-12)
