import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.spatial.distance import cdist

from outskirts import KNN


def quiet(k, **parameters):
    return KNN(k, scale=False, false_alarm_rate=0.5, **parameters)


def summary(distances, k, method):
    nearest = np.sort(distances, axis=1)[:, :k]
    return nearest.mean(axis=1) if method == "mean" else nearest[:, -1]


@pytest.mark.parametrize("method", ["mean", "kth"])
def test_a_row_is_not_its_own_neighbour(method):
    model = quiet(1, method=method).fit(np.c_[[0, 1, 3, 7, 20]])
    assert model.outlier_scores_.tolist() == [1, 1, 2, 4, 13]


def test_a_large_offset_costs_no_precision():
    assert quiet(1).fit(1.7e9 + np.c_[[0, 3, 10]]).outlier_scores_.tolist() == [3, 3, 7]


@given(
    arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=2), elements=st.integers(-3, 3)),
    st.integers(1, 9),
    st.sampled_from(["mean", "kth"]),
)
def test_scores_match_brute_force_with_copies_ties_and_too_few_rows(X, k, method):
    model = quiet(k, method=method).fit(X)
    others = np.sort(cdist(X, X), axis=1)[:, 1:]
    np.testing.assert_allclose(model.outlier_scores_, summary(others, k, method))
    np.testing.assert_allclose(model.outlier_score(X + 1), summary(cdist(X + 1, X), k, method))


def test_mahalanobis_distances_match_scipy(rng):
    X, fresh = np.split(rng.normal(size=(3050, 3)) @ [[1, 1, 0], [0, 1, 5], [0, 0, 9]], [3000])
    model = KNN(5, metric="mahalanobis").fit(X)

    def expected(queries, rows):
        inverse = np.linalg.inv(np.cov(rows.T, bias=True))
        return summary(cdist(queries, rows, "mahalanobis", VI=inverse), 5, "mean")

    np.testing.assert_allclose(model.outlier_score(fresh), expected(fresh, X), rtol=1e-5)
    for row in np.argsort(-model.outlier_scores_)[:5]:
        left_out = expected(X[[row]], np.delete(X, row, axis=0))
        np.testing.assert_allclose(model.outlier_scores_[row], left_out, rtol=1e-5)
