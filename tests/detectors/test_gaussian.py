import numpy as np
import pytest
from sklearn.covariance import EmpiricalCovariance, MinCovDet

from outskirts import Gaussian


def correlated(rng, count, columns):
    return rng.normal(size=(count, columns)) @ (np.eye(columns) + 0.8) * 3 + 40


@pytest.mark.parametrize("columns", [1, 2, 3, 4, 7, 8, 37, 150, 520])
def test_distances_and_moments_match_scikit_learn(columns, rng):
    X, fresh = np.split(correlated(rng, 1100, columns), [1000])
    model, peer = Gaussian(reg_covar=0).fit(X), EmpiricalCovariance().fit(X)
    np.testing.assert_allclose(model.outlier_score(fresh), peer.mahalanobis(fresh), rtol=1e-5)
    np.testing.assert_allclose(model.location_, peer.location_)
    np.testing.assert_allclose(model.covariance_, peer.covariance_, rtol=1e-8)


def test_a_training_score_is_that_of_a_fit_without_the_row(rng):
    X = correlated(rng, 120, 5)
    expected = [
        EmpiricalCovariance().fit(np.delete(X, row, axis=0)).mahalanobis(X[[row]])[0]
        for row in range(len(X))
    ]
    np.testing.assert_allclose(Gaussian(reg_covar=0).fit(X).outlier_scores_, expected, rtol=1e-6)


@pytest.mark.parametrize("robust", [False, True])
def test_a_singular_covariance_catches_the_rows_that_break_its_rule(robust, rng):
    free = rng.normal(size=(600, 2))
    X = np.c_[free, free.sum(axis=1), np.full(600, 5.0)]
    model = Gaussian(robust).fit(X)
    assert model.predict([[1, 1, 2, 5], [1, 1, 2.2, 5], [1, 1, 2, 5.1]]).tolist() == [1, -1, -1]


@pytest.mark.parametrize("distance", [4, 1e7])
def test_the_robust_fit_sees_through_a_third_of_the_rows_being_outliers(distance, rng):
    X = correlated(rng, 3000, 4)
    truth = np.cov(X[1000:].T)
    X[:1000] += distance * np.array([3, -3, 3, -3])
    model = Gaussian(robust=True).fit(X)
    assert model.support_[:1000].mean() < 0.01
    assert model.support_[1000:].mean() > 0.96
    np.testing.assert_allclose(model.covariance_, truth, rtol=0.1)
    assert Gaussian().fit(X).outlier_scores_[:1000].mean() < 10


def test_the_robust_fit_agrees_with_scikit_learn(rng):
    X = correlated(rng, 450, 3)
    X[:60] += rng.normal(size=(60, 3)) * 15
    model, peer = Gaussian(robust=True).fit(X), MinCovDet(random_state=0).fit(X)
    assert np.mean(model.support_ == peer.support_) > 0.98
    np.testing.assert_allclose(model.outlier_score(X), peer.mahalanobis(X), rtol=0.15, atol=0.05)


def test_a_common_minority_value_is_not_an_outlier_to_the_robust_fit(rng):
    X = np.c_[rng.normal(size=(2000, 3)), rng.random(2000) < 0.2]
    minority, shifted = Gaussian(robust=True).fit(X).outlier_score([[0, 0, 0, 1], [6, 0, 0, 0]])
    assert minority < shifted


def test_too_many_columns_are_refused_with_a_cure():
    with pytest.raises(ValueError, match=r"4097 columns.*4096.*KNN"):
        Gaussian().fit(np.eye(3, 4097))
