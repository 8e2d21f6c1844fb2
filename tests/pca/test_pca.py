import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import decomposition

from outskirts import PCA

pytestmark = pytest.mark.filterwarnings("ignore:false_alarm_rate")


@given(
    count=st.integers(12, 80),
    columns=st.integers(6, 40),
    components=st.integers(1, 5) | st.floats(0.1, 0.9),
)
def test_errors_match_scikit_learn(count, columns, components):
    rng = np.random.default_rng(count)
    X, rows = rng.normal(size=(2, count, columns)) @ rng.normal(size=(columns, columns))
    model = PCA(components, scale=False).fit(X)
    oracle = decomposition.PCA(components, svd_solver="full").fit(X)
    errors = np.sum((rows - oracle.inverse_transform(oracle.transform(rows))) ** 2, axis=1)
    np.testing.assert_allclose(model.outlier_score(rows), errors, rtol=1e-7)
    np.testing.assert_allclose(model.explained_variance_ratio_, oracle.explained_variance_ratio_)


def test_a_share_leaves_out_one_direction_in_which_the_rows_vary(rng):
    X = rng.normal(size=(200, 2))
    assert PCA(0.999).fit(X).n_components_ == 1
    assert PCA(0.999).fit(np.c_[X, X.sum(axis=1), np.ones(200)]).n_components_ == 1
    line = PCA(scale=False).fit([[1.0], [2], [6]])
    assert line.outlier_scores_.tolist() == [4, 1, 9]


def test_all_components_are_refused(rng):
    with pytest.raises(ValueError, match="below the number of columns"):
        PCA(3).fit(rng.normal(size=(50, 3)))


def test_false_alarms_hold_with_more_columns_than_rows(rng):
    X, fresh = rng.normal(size=(2, 150, 200))
    assert np.mean(PCA(false_alarm_rate=0.1).fit(X).predict(fresh) == -1) < 0.15


@pytest.mark.parametrize("kind", ["noise", "factors", "skewed", "sparse", "rare"])
def test_a_wide_table_raises_about_as_many_alarms_as_asked(kind):
    rates = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(650, 600))
        X = {
            "noise": X,
            "factors": X + 2 * rng.normal(size=(650, 8)) @ rng.normal(size=(8, 600)),
            "skewed": np.exp(X),
            "sparse": 1.0 * (X > 2.3),
            "rare": 1.0 * (X > 2.8),
        }[kind]
        rates.append(np.mean(PCA(false_alarm_rate=0.1).fit(X[:150]).predict(X[150:]) == -1))
    assert 0.05 < np.mean(rates) < 0.14


@pytest.mark.parametrize("components", [3, 19, 25])
def test_a_wide_tables_axes_are_orthonormal_even_past_its_rank(components, rng):
    X = rng.normal(size=(20, 60)) * np.logspace(0, -12, 60)
    axes = PCA(components, scale=False).fit(X).components_
    np.testing.assert_allclose(axes @ axes.T, np.eye(components), atol=1e-8)


def test_a_rank_that_a_smaller_model_cannot_hold_does_not_sink_the_threshold(rng):
    X = rng.normal(size=(450, 100)) @ rng.normal(size=(100, 600)) + rng.normal(0, 0.01, (450, 600))
    model = PCA(100, false_alarm_rate=0.1).fit(X[:150])
    assert np.mean(model.predict(X[150:]) == -1) < 0.3
    assert (model.predict(X[150:] + rng.normal(0, 0.02, (300, 600))) == -1).all()


def test_one_huge_column_costs_a_wide_tables_threshold_no_digits(rng):
    X = rng.normal(size=(150, 600)) * np.r_[1e10, np.ones(599)]
    held_out = PCA(1, scale=False).fit(X).held_out_scores_
    np.testing.assert_allclose(held_out, np.sum(X[:, 1:] ** 2, axis=1), rtol=0.15)
