import numpy as np
import pytest
from scipy.optimize import differential_evolution
from sklearn.datasets import make_blobs, make_moons
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import outskirts
from outskirts.uncertain import TSVC, UncertainArray


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize(("count", "classes", "cost"), [(90, 2, 1), (1500, 2, 0.3), (200, 4, 5)])
def test_without_errors_it_is_svc(kernel, count, classes, cost):
    X, codes = make_blobs(count, 3, centers=classes, cluster_std=4, random_state=0)
    y = np.array(list("wxyz"))[codes]
    expected = SVC(C=cost, kernel=kernel, tol=1e-7).fit(X, y)
    found = TSVC(cost, kernel=kernel, tol=1e-7).fit(UncertainArray(X, 0), y)
    np.testing.assert_allclose(found.decision_function(X), expected.decision_function(X), atol=5e-3)
    np.testing.assert_array_equal(found.predict(X), expected.predict(X))
    np.testing.assert_array_equal(found.support_, np.sort(expected.support_))
    if kernel == "linear":
        np.testing.assert_allclose(found.coef_, expected.coef_, atol=2e-3)
        np.testing.assert_allclose(found.intercept_, expected.intercept_, atol=5e-3)


def test_scaling_is_a_standard_scaler_and_moves_the_errors_too(rng):
    X, y = make_moons(200, noise=0.3, random_state=0)
    units, errors = np.array([1e-3, 500]), rng.uniform(0, 0.3, X.shape)
    expected = make_pipeline(StandardScaler(), SVC(kernel="linear", tol=1e-7)).fit(X, y)
    found = TSVC(kernel="linear", scale=True, tol=1e-7).fit(X * units, y)
    planar = (X * units) @ found.coef_[0] + found.intercept_
    np.testing.assert_allclose(planar, expected.decision_function(X), atol=1e-3)
    one, other = (
        TSVC(scale=True, tol=1e-8)
        .fit(UncertainArray(X * u, errors * u), y)
        .decision_function(X * u)
        for u in (1, units)
    )
    np.testing.assert_allclose(one, other, atol=1e-4)


@pytest.mark.parametrize(("distribution", "order"), [("gaussian", 2), ("uniform", 1)])
def test_the_linear_form_reaches_the_minimum_of_its_objective(distribution, order, rng):
    signs = rng.choice([-1, 1], 200)
    errors = rng.uniform(0, 0.8, (200, 2))
    X = rng.normal(size=(200, 2)) + 0.6 * signs[:, None]

    def objective(plane):
        weights, bias = plane[:2], plane[2]
        margins = signs * (X @ weights + bias) + np.linalg.norm(errors * weights, order, axis=1)
        return weights @ weights / 2 + np.maximum(1 - margins, 0).sum()

    model = TSVC(kernel="linear").fit(UncertainArray(X, errors, distribution), signs)
    best = differential_evolution(objective, [(-5, 5)] * 3, tol=1e-4, seed=0).fun
    assert objective(np.r_[model.coef_[0], model.intercept_]) == pytest.approx(best, rel=3e-3)
    assert model.objectives_[0][-1] == pytest.approx(best, rel=3e-3)


def test_rbf_rounds_lower_the_objective_and_the_model_survives_saving(rng, tmp_path):
    X, y = make_moons(300, noise=0.05, random_state=0)
    errors = rng.lognormal(-1.5, 1, X.shape)
    rows = UncertainArray(X + errors * rng.normal(size=X.shape), errors)
    model = TSVC(gamma=2.0, tol=1e-6).fit(rows, y)
    (objectives,) = model.objectives_
    assert (np.diff(objectives) < 1e-4).all()
    assert objectives[-1] < 0.7 * objectives[0]
    model.save(tmp_path / "model")
    np.testing.assert_array_equal(
        outskirts.load(tmp_path / "model").decision_function(rows), model.decision_function(rows)
    )
    assert cross_val_score(TSVC(), rows, y, cv=2, error_score="raise").min() > 0.7


def test_rbf_gradients_point_where_differences_do():
    X, y = make_moons(100, noise=0.2, random_state=0)
    model = TSVC().fit(X, y)
    slopes = np.transpose([model.decision_function(X + 1e-6 * step) for step in np.eye(2)])
    slopes -= model.decision_function(X)[:, None]
    found = model._functions[0].gradients(X, (1, None))
    np.testing.assert_allclose(np.arctan2(*found.T), np.arctan2(*slopes.T), atol=1e-3)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, 1, 1], "1 class"),
        ([1, np.nan, 0], "NaN"),
        ([0, 1], "3 rows"),
        (["a", None, "b"], "blank"),
    ],
)
def test_bad_classes_are_explained(y, message):
    with pytest.raises(ValueError, match=message):
        TSVC().fit(np.eye(3), y)
