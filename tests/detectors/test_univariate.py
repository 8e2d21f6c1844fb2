import numpy as np
import pytest
from scipy import stats

from outskirts import Univariate


def statistics(method, cells, X):
    if method == "grubbs":
        return abs(cells - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    if method == "mad":
        return abs(cells - np.median(X, axis=0)) / stats.median_abs_deviation(X, scale="normal")
    low, high = np.quantile(X, [0.25, 0.75], axis=0)
    return np.maximum(low - cells, cells - high) / stats.iqr(X, axis=0)


@pytest.mark.parametrize("method", ["grubbs", "mad", "boxplot"])
def test_a_row_scores_its_most_extreme_classical_statistic(method, rng):
    X, fresh = rng.gamma(2, size=(2, 200, 3)) * [1, 50, 0.01]
    model = Univariate(method).fit(X)
    expected = statistics(method, fresh, X)
    np.testing.assert_allclose(model.outlier_score(fresh), expected.max(axis=1))
    np.testing.assert_allclose(model.outlier_scores_, statistics(method, X, X).max(axis=1))
    by_hand = np.maximum(model.low_ - fresh, fresh - model.high_) / model.spread_
    np.testing.assert_allclose(by_hand, expected, atol=1e-12)


def test_grubbs_thresholds_come_from_rows_left_out(rng):
    X = rng.normal(size=(120, 3))
    expected = [statistics("grubbs", X[i], np.delete(X, i, axis=0)).max() for i in range(120)]
    np.testing.assert_allclose(Univariate("grubbs").fit(X).held_out_scores_, expected)


@pytest.mark.parametrize("method", ["mad", "boxplot"])
def test_a_mostly_constant_column_does_not_drown_the_others(method, rng):
    X = np.c_[rng.normal(size=1000), rng.random(1000) < 0.2]
    minority, shifted = Univariate(method).fit(X).outlier_score([[0, 1], [8, 0]])
    assert 0 < minority < shifted
