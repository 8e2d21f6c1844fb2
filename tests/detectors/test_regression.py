import numpy as np

from outskirts import Regression


def least_squares(X, column):
    """The coefficients (intercept last) and the residuals' deviation."""
    design = np.c_[np.delete(X, column, axis=1), np.ones(len(X))]
    coefficients = np.linalg.lstsq(design, X[:, column], rcond=None)[0]
    return coefficients, np.std(X[:, column] - design @ coefficients)


def largest_residual(row, X):
    fits = (least_squares(X, column) for column in range(len(row)))
    return max(abs(row[c] - np.r_[np.delete(row, c), 1] @ b) / s for c, (b, s) in enumerate(fits))


def test_the_plain_form_is_least_squares_with_each_row_left_out(rng):
    X = rng.normal(size=(150, 5)) @ (np.eye(5) + 0.7) * [1, 10, 100, 1, 0.1] + 30
    model = Regression(robust=False, reg_covar=0).fit(X)
    for column in range(5):
        coefficients, scale = least_squares(X, column)
        found = [*np.delete(model.coef_[column], column), model.intercept_[column]]
        np.testing.assert_allclose(found, coefficients, rtol=1e-6)
        np.testing.assert_allclose(model.residual_scales_[column], scale, rtol=1e-6)
    fresh = [largest_residual(row + 1, X) for row in X[:20]]
    np.testing.assert_allclose(model.outlier_score(X[:20] + 1), fresh, rtol=1e-6)
    left_out = [largest_residual(X[i], np.delete(X, i, axis=0)) for i in range(20)]
    np.testing.assert_allclose(model.outlier_scores_[:20], left_out, rtol=1e-6)


def test_bad_leverage_rows_do_not_tilt_the_robust_line(rng):
    x = rng.normal(size=1000)
    X = np.c_[x, 2 * x + 1 + rng.normal(0, 0.1, 1000)]
    X[:250, 0] += 15
    model = Regression().fit(X)
    found = model.coef_[1, 0], model.intercept_[1], model.residual_scales_[1]
    np.testing.assert_allclose(found, [2, 1, 0.1], atol=0.02)
    assert model.outlier_scores_[:250].min() > model.outlier_scores_[250:].max()
    assert Regression(robust=False).fit(X).coef_[1, 0] < 0.5


def test_a_row_far_along_the_line_is_normal_and_one_just_off_it_is_not(rng):
    x = rng.normal(size=500)
    model = Regression().fit(np.c_[x, 2 * x + rng.normal(0, 0.05, 500)])
    assert model.predict([[8, 16], [0, 0.5]]).tolist() == [1, -1]
