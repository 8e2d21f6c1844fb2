import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.neighbors import LocalOutlierFactor

from outskirts import KernelLOF, core
from reference.kernels import local_outlier_factors

pytestmark = pytest.mark.filterwarnings("ignore:false_alarm_rate")


@st.composite
def awkward_rows(draw):
    """Ties, duplicates, offsets and far clusters, all in numbers that add exactly."""
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    shape = draw(st.integers(8, 400)), draw(st.sampled_from([1, 2, 5, 9, 40]))
    X = rng.integers(0, draw(st.sampled_from([2, 5, 1000])), shape).astype(float)
    X[0, 0] = -1  # so that there are two locations
    X[: len(X) // 3] += draw(st.sampled_from([0, 1e3, 2**20]))
    return X * draw(st.sampled_from([1, 2.0**-70, 2.0**70])) if draw(st.booleans()) else X + 1.7e9


@given(awkward_rows(), st.integers(1, 7))
def test_neighbours_match_brute_force(X, k):
    distances = cdist(X, X)
    assert_array_equal(core.neighbors(X, k, X)[1], np.argsort(distances, kind="stable")[:, :k])
    np.fill_diagonal(distances, np.inf)
    found, rows = core.neighbors(X, k)
    assert_allclose(found, np.sort(distances)[:, :k], rtol=1e-14)
    assert_array_equal(rows, np.argsort(distances, kind="stable")[:, :k])


@given(awkward_rows(), st.integers(1, 25))
def test_lof_matches_brute_force(X, k):
    assert_allclose(core.local_outlier_factor(X, k), local_outlier_factors(X, k), rtol=1e-10)


def test_rbf_lof_matches_brute_force(rng):
    X = rng.normal(size=(300, 3)).round(1) * 10
    found = KernelLOF(10, gamma=0.003, scale=False).fit(X).outlier_scores_
    assert_allclose(found, local_outlier_factors(X, 10, gamma=0.003), rtol=1e-10)


@pytest.mark.parametrize("columns", [3, 30])
def test_linear_lof_is_scikit_learns(columns, rng):
    X, fresh = rng.normal(size=(2, 2000, columns))
    ours = KernelLOF(kernel="linear", scale=False).fit(X)
    theirs = LocalOutlierFactor(novelty=True).fit(X)
    assert_allclose(ours.outlier_scores_, -theirs.negative_outlier_factor_, rtol=1e-7)
    assert_allclose(ours.score_samples(fresh), theirs.score_samples(fresh), rtol=1e-7)


def test_duplicates():
    found = core.local_outlier_factor(np.c_[[7, 7, 7, 8, 10, 13, 40]], 2)
    assert_allclose(found, [0.94401] * 3 + [1.05256, 1.07152, 1.29167, 8.01563], atol=1e-5)


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]])
def test_ties_do_not_depend_on_row_order(order):
    found = core.local_outlier_factor(np.c_[[1, 4, 7, 8]][order], 1)
    assert_allclose(found, np.array([1, 2, 1, 1])[order])


def test_a_large_offset():
    assert core.neighbors(1.7e9 + np.c_[[0, 3, 10]], 1)[0].ravel().tolist() == [3, 3, 7]


@pytest.mark.parametrize("columns", [16, 37, 64, 150])
def test_neighbours_are_exact_where_most_cells_hold_their_columns_median(columns, rng):
    X, fresh = 5 + rng.normal(size=(2, 1500, columns)) * (rng.random((2, 1500, columns)) < 0.2)
    distances = cdist(fresh, X)
    assert_allclose(core.neighbors(X, 9, fresh)[0], np.sort(distances)[:, :9], rtol=1e-13)


@pytest.mark.parametrize("gamma", [1e-30, 1e-4, 0.1, 3])
def test_rbf_lof_is_precise_for_near_and_far_neighbours(gamma, rng):
    X = rng.normal(size=(200, 3))
    found = KernelLOF(40, gamma=gamma, scale=False).fit(X).outlier_scores_
    assert_allclose(found, local_outlier_factors(X, 40, gamma=gamma if gamma > 1e-9 else None))


def test_more_tied_neighbours_than_the_filter_holds_at_once():
    corners = np.eye(1500)
    assert_allclose(core.local_outlier_factor(corners, 3), 1)
