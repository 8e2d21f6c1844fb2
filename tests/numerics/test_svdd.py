import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.svm import OneClassSVM

from outskirts import SVDD, SoftSVDD
from reference.kernels import kernel_matrix, minimise_dual

pytestmark = pytest.mark.filterwarnings("ignore:false_alarm_rate")


def column(*cells):
    return np.array(cells, float)[:, None]


def coefficients_of(model, count):
    return np.bincount(model.support_, model.dual_coef_, count)


@given(
    seed=st.integers(0, 10_000),
    count=st.integers(6, 40),
    kernel=st.sampled_from(["rbf", "linear", "poly"]),
    form=st.sampled_from(["plain", "negative", "single", "bi"]),
    margin=st.sampled_from([0, 0.5, 10]),
    nu=st.floats(0.05, 0.9),
)
def test_every_form_is_optimal_and_meets_the_kkt_conditions(seed, count, kernel, form, margin, nu):
    rng = np.random.default_rng(seed)
    X, p, weights = (
        rng.normal(size=(count, 2)),
        rng.uniform(0.05, 0.95, count),
        rng.uniform(1, 3, count),
    )
    flagged = (np.arange(count) < count // 4) & (form != "plain")
    settings = {"kernel": kernel, "gamma": 0.5, "nu": nu, "scale": False}
    if form in ("plain", "negative"):
        model, t, n, margin = SVDD(**settings), 1.0 - flagged, 1.0 * flagged, 0
    else:
        model = SoftSVDD(likelihood=p, mode=form, margin=margin, **settings)
        t, n = (p, 1 - p) if form == "bi" else (p * ~flagged, (1 - p) * flagged)
    model.fit(X, np.where(flagged, -1, 1), weights)
    t, n = t * weights, n * weights
    upper = (1 + margin) * t / (nu * t.sum())
    lower = -(margin or 1) * n / (0.5 * (n.sum() or 1))

    K, b = kernel_matrix(X, X, kernel, 0.5), coefficients_of(model, count)
    twice, zeros = np.tile(K, (2, 2)), np.zeros(count)
    groups, totals = (
        (np.repeat([0, 1], count), [1 + margin, -margin]) if margin else (np.zeros(2 * count), [1])
    )
    best = -2 * minimise_dual(
        twice, -twice.diagonal() / 2, np.r_[zeros, lower], np.r_[upper, zeros], groups, totals
    )
    assert b.sum() == pytest.approx(1)
    assert b @ K.diagonal() - b @ K @ b == pytest.approx(best, rel=1e-5, abs=1e-6)
    assert model.objective_ == pytest.approx(best, rel=1e-5, abs=1e-6)

    distances = K.diagonal() - 2 * K @ b + b @ K @ b
    assert_allclose(model.outlier_score(X), distances, atol=1e-9 * distances.max())
    outside, slack, one_sided = distances - model.radius_**2, 1e-4 * distances.max(), n == 0
    assert (outside[one_sided & (b < upper - 1e-9)] < slack).all()
    assert (outside[one_sided & (b > 1e-9)] > -slack).all()


@pytest.mark.parametrize("nu", [0.01, 0.1, 0.5])
def test_plain_rbf_svdd_is_the_one_class_svm(nu, rng):
    X, fresh = rng.normal(size=(2, 1500, 5))
    ours = SVDD(nu=nu, gamma=0.2, scale=False).fit(X)
    theirs = OneClassSVM(nu=nu, gamma=0.2, tol=1e-8).fit(X)
    expected = 2 * theirs.decision_function(fresh) / (nu * len(X))
    assert_allclose(ours.decision_function(fresh), expected, atol=5e-5)


def test_tiny_nu():
    model = SVDD(gamma=0.1, nu=1e-4, scale=False).fit(column(0, 1, 2))
    assert_allclose(coefficients_of(model, 3), [0.5, 0, 0.5], atol=1e-9)
    assert model.radius_**2 == pytest.approx(0.16484, abs=1e-5)
    assert (model.predict(column(0, 1, 2)) == 1).all()


def test_nu_of_one_centres_on_the_mean(rng):
    X = rng.normal(size=(30, 2))
    model = SVDD(kernel="linear", nu=1, scale=False).fit(X)
    assert_allclose(model.outlier_score(X), ((X - X.mean(axis=0)) ** 2).sum(axis=1), atol=1e-12)
    assert model.radius_ == 0


def test_a_varying_kernel_diagonal():
    model = SVDD(kernel="linear", C=1, scale=False).fit(column(0, 1, 10))
    assert model.outlier_score(column(5)) == pytest.approx(0, abs=1e-12)
    assert model.radius_ == pytest.approx(5)


def test_no_free_variable():
    model = SVDD(kernel="linear", C=0.5, scale=False).fit(column(-2, -1, 1, 2))
    assert model.outlier_score(column(0)) == pytest.approx(0, abs=1e-12)
    assert model.radius_**2 == pytest.approx(2.5)


@pytest.mark.parametrize("count", [200, 900])
def test_rows_on_the_sphere_are_normal(count, rng):
    X = rng.normal(size=(count, 4))
    model = SVDD(nu=0.001)
    assert (model.fit_predict(X) == 1).all()
    assert (model.predict(X) == 1).all()


@pytest.mark.parametrize("settings", [{"gamma": 0.1, "scale": False}, {}])
def test_zero_weight_equals_dropping_the_row(settings):
    X = column(100, 0, 1, 2)
    model = SVDD(nu=0.1, **settings).fit(X, sample_weight=[0, 1, 1, 1])
    without = SVDD(nu=0.1, **settings).fit(X[1:])
    assert model.support_.tolist() == (without.support_ + 1).tolist()
    assert {1, 3} <= set(model.support_)
    assert_allclose(model.decision_function(X), without.decision_function(X), atol=1e-9)


def test_the_weights_scale_changes_nothing(rng):
    X = rng.normal(size=(500, 3))
    tiny = SVDD().fit(X, sample_weight=np.full(500, 1e-6))
    assert_allclose(tiny.decision_function(X), SVDD().fit(X).decision_function(X), atol=5e-5)


@pytest.mark.parametrize(("weights", "cause"), [([1, -1, 1], "row 1"), ([0, 0, 0], "zero")])
def test_negative_or_all_zero_weights_are_errors(weights, cause):
    with pytest.raises(ValueError, match=cause):
        SVDD().fit(column(0, 1, 2), sample_weight=weights)


def test_soft_svdd_without_flags_is_svdd(rng):
    X = rng.normal(size=(200, 3))
    assert_allclose(
        SoftSVDD().fit(X).outlier_score(X), SVDD(nu=SoftSVDD().nu).fit(X).outlier_score(X)
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("shift", [0, 1, 3, 6])
def test_soft_svdd_never_takes_a_very_far_row_for_normal(seed, shift):
    X = np.random.default_rng(seed).normal(size=(400, 2 + seed))
    X[:20, 0] += shift
    model = SoftSVDD().fit(X, np.where(np.arange(400) < 15, -1, 1))
    assert model.predict(np.full((1, X.shape[1]), -50.0)) == -1
