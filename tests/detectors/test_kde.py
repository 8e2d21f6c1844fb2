import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from sklearn.neighbors import KernelDensity

from outskirts import KDE


def brute_force(queries, X, bandwidth, leave_out=False):
    exponents = -cdist(queries, X, "sqeuclidean") / (2 * bandwidth**2)
    if leave_out:
        np.fill_diagonal(exponents, -np.inf)
    volume = X.shape[1] * np.log(np.sqrt(2 * np.pi) * bandwidth)
    return volume + np.log(len(X) - leave_out) - logsumexp(exponents, axis=1)


@pytest.mark.parametrize("bandwidth", [0.7, "scott", "silverman"])
def test_densities_match_scikit_learn_on_standardised_rows(bandwidth, rng):
    X, fresh = rng.normal(size=(2, 400, 3))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    expected = KernelDensity(bandwidth=bandwidth).fit(X).score_samples(fresh)
    np.testing.assert_allclose(KDE(bandwidth).fit(X).score_samples(fresh), expected, rtol=1e-9)


@pytest.mark.parametrize(("columns", "bandwidth"), [(1, 0.3), (4, 1.0), (4, 0.01), (300, 0.5)])
def test_scores_are_exact_with_copies_far_groups_and_underflow(columns, bandwidth, rng):
    X = rng.normal(size=(333, columns))
    X[:40] = X[40:80]
    X[::7] += 500
    X[-1] = -1e4
    model = KDE(bandwidth, scale=False).fit(X)
    fresh = np.r_[X[:99] + 0.1, X[:9] * 1e6]
    for found, expected in [
        (model.outlier_scores_, brute_force(X, X, bandwidth, leave_out=True)),
        (model.outlier_score(fresh), brute_force(fresh, X, bandwidth)),
    ]:
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)


def test_the_threshold_does_not_come_from_rows_that_count_themselves(rng):
    X, fresh = rng.normal(size=(2, 2000, 20))
    alarms = KDE(false_alarm_rate=0.1, scale=False).fit(X).predict(fresh) == -1
    assert alarms.mean() == pytest.approx(0.1, abs=0.025)


def test_the_bandwidth_scales_with_the_data(rng):
    X = rng.normal(size=(500, 20))
    small, large = (KDE(scale=False).fit(rows).bandwidth_ for rows in (X, X * 1000))
    assert large == pytest.approx(1000 * small)
