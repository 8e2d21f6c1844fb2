import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from outskirts.uncertain import UncertainArray, join, range_query
from reference.uncertain import draw, in_circle, isotropic_proximities


def matrix_of(left, right, eps, threshold=1e-12):
    pairs, probabilities = join(left, right, eps, threshold)
    found = np.zeros((len(left), len(right)))
    found[tuple(pairs.T)] = probabilities
    return found


@pytest.mark.parametrize("threshold", [0.01, 0.5, 1])
def test_exact_rows_give_exact_geometry_with_the_borders_included(threshold, rng):
    X, Y = rng.integers(0, 12, (2, 300, 3)).astype(float)
    low, high = [2, -np.inf, 5], [6, 7, 5]
    rows, probabilities = range_query(X, low, high, threshold)
    np.testing.assert_array_equal(rows, np.flatnonzero(((low <= X) & (high >= X)).all(axis=1)))
    assert set(probabilities) == {1}
    for eps in (0, 3):
        np.testing.assert_array_equal(
            join(X, Y, eps, threshold)[0], np.argwhere(cdist(X, Y) <= eps)
        )
        own = np.argwhere(np.triu(cdist(X, X) <= eps, 1))
        np.testing.assert_array_equal(join(X, None, eps, threshold).pairs, own)


@pytest.mark.parametrize("distribution", ["gaussian", "uniform"])
@pytest.mark.parametrize("threshold", [1e-6, 0.1, 0.8])
def test_range_query_matches_the_closed_form(distribution, threshold, rng):
    values, errors = 3 * rng.normal(size=(3000, 2)), rng.lognormal(-1.5, 1.5, (3000, 2))
    law = stats.norm(values, errors)
    if distribution == "uniform":
        law = stats.uniform(values - errors, 2 * errors)
    expected = (law.cdf([2, 1]) - law.cdf([-1, 0])).prod(axis=1)
    found = range_query(UncertainArray(values, errors, distribution), [-1, 0], [2, 1], threshold)
    np.testing.assert_array_equal(found.rows, np.flatnonzero(expected >= threshold))
    np.testing.assert_allclose(found.probabilities, expected[found.rows], atol=1e-12)


@pytest.mark.parametrize("columns", [1, 2, 3, 8, 60])
def test_isotropic_join_is_the_noncentral_chi_square(columns, rng):
    values = rng.normal(size=(120, columns)) * 0.7 / np.sqrt(columns)
    deviations = np.exp(rng.uniform(-6, 1, 120)) / np.sqrt(columns)
    rows = UncertainArray(values, deviations[:, None])
    expected = isotropic_proximities(values, deviations, 1.0)
    np.testing.assert_allclose(matrix_of(rows, rows, 1.0), expected, atol=1e-5)
    for threshold in (0.02, 0.7):
        kept = matrix_of(rows, rows, 1.0, threshold) > 0
        assert (np.abs(expected - threshold)[kept != (expected >= threshold)] < 1e-5).all()


def test_unequal_errors_match_numerical_integration(rng):
    deviations = np.exp(rng.uniform(-6, 0.5, (80, 2)))
    angles = rng.uniform(0, np.pi / 2, (80, 1)) ** rng.choice([1, 5], (80, 1))
    means = np.c_[np.cos(angles), np.sin(angles)] + deviations * rng.normal(size=(80, 2))
    expected = [in_circle(*row, 1.0) for row in zip(means, deviations, strict=True)]
    found = matrix_of(UncertainArray(means, deviations), np.zeros((1, 2)), 1.0)
    np.testing.assert_allclose(found[:, 0], expected, atol=1e-5)


@pytest.mark.parametrize("columns", [1, 2, 5])
@pytest.mark.parametrize("kinds", ["uniform uniform", "uniform gaussian", "gaussian gaussian"])
def test_any_errors_match_monte_carlo(columns, kinds, rng):
    def side(kind):
        errors = rng.uniform(0, 1, (4, columns)) * (rng.random((4, columns)) < 0.8)
        return UncertainArray(0.5 * rng.normal(size=(4, columns)), errors, kind)

    left, right = map(side, kinds.split())
    gaps = draw(left, 100_000, rng)[:, :, None] - draw(right, 100_000, rng)[:, None]
    expected = ((gaps**2).sum(axis=3) <= 0.8 * columns).mean(axis=0)
    np.testing.assert_allclose(matrix_of(left, right, np.sqrt(0.8 * columns)), expected, atol=0.01)


@pytest.mark.parametrize("unit", [1e-100, 1, 1e100])
def test_tiny_errors_on_the_edge_give_a_half_in_any_unit(unit):
    rows = UncertainArray(np.array([[0, 0, 0], [2, 3, 6]]) * unit, 1e-9 * unit)
    assert join(rows, None, 7 * unit, 0.1).probabilities == pytest.approx([0.5], abs=1e-4)


def test_columns_are_matched_by_name(rng):
    frame = pd.DataFrame(rng.normal(size=(30, 2)) * [1, 50], columns=["a", "b"])
    np.testing.assert_array_equal(join(frame[["b", "a"]], frame, 0).pairs.T, [np.arange(30)] * 2)
    with pytest.raises(ValueError, match="same columns"):
        join(frame.rename(columns={"a": "c"}), frame, 1)


def test_bad_requests_are_explained():
    X = np.zeros((2000, 2))
    for call, message in [
        (lambda: join(X, X, 1, max_pairs=1000), "more than 1000 pairs"),
        (lambda: join(X, X[:, :1], 1), "same columns"),
        (lambda: join(X, X, -1), "eps must"),
        (lambda: range_query(X, 0, 1, 0), "threshold must"),
        (lambda: range_query(X, 1, 0), "at most the upper bound"),
        (lambda: range_query(X, np.nan, 0), "must be a number"),
        (lambda: range_query(X, [0, 0, 0], 1), "2 columns"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
