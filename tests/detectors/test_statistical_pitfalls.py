"""Hard tables, for every form of the statistical and distance detectors."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.base import clone

import outskirts as osk
from raw_tables import encode

FORMS = [
    osk.KNN(),
    osk.KNN(method="kth", metric="mahalanobis"),
    osk.KDE(),
    osk.Gaussian(),
    osk.Gaussian(robust=True),
    osk.GaussianMixture(),
    osk.GaussianMixture(2),
    osk.Regression(),
    osk.Univariate(),
    osk.Univariate("grubbs"),
    osk.Univariate("boxplot"),
    osk.ConvexPeeling(),
]
each_form = pytest.mark.parametrize("form", FORMS, ids=repr)


def fitted(form, X, **parameters):
    return clone(form).set_params(**parameters).fit(X)


@each_form
@pytest.mark.parametrize(("count", "columns"), [(50, 120), (150, 50)])
def test_the_false_alarm_rate_holds_with_many_columns(form, count, columns, rng):
    shares = []
    for _ in range(6):
        X = rng.normal(size=(count + 300, columns)) + rng.normal(size=(count + 300, 1))
        shares.append(np.mean(fitted(form, X[:count], false_alarm_rate=0.1).predict(X[count:]) < 0))
    assert 0.04 < np.mean(shares) < 0.15


@each_form
def test_an_outlier_ranks_first_with_more_columns_than_rows(form, rng):
    X = rng.normal(size=(60, 150))
    X[17] *= 3
    model = fitted(form, X, false_alarm_rate=0.05)
    assert model.outlier_scores_.argmax() == 17
    assert model.predict(-X[17:18] * 2) == -1


@each_form
def test_repeated_constant_and_dependent_columns_work(form, rng):
    X = rng.normal(size=(2300, 2))
    X[0] = 9, -9
    X = np.c_[X, X, X.sum(axis=1), np.ones(2300)]
    model = fitted(form, X[:1000], false_alarm_rate=0.05)
    assert model.outlier_scores_.argmax() == 0
    assert 0.025 < np.mean(model.predict(X[1000:]) == -1) < 0.08


@each_form
def test_a_small_far_cluster_ranks_first(form, rng):
    X = np.r_[rng.normal(size=(200, 3)), rng.normal([25, -25, 0], 0.1, size=(4, 3))]
    assert set(np.argsort(-fitted(form, X).outlier_scores_)[:4]) == {200, 201, 202, 203}


@each_form
def test_rows_with_no_cluster_structure_fit_for_any_seed(form, rng):
    X = rng.normal(size=(400, 3))
    for seed in range(4):
        assert np.sum(clone(form).set_params(random_state=seed).fit_predict(X) == -1) in (3, 4)


@each_form
@pytest.mark.parametrize("count", [12, 200])
def test_constant_rows_are_normal_and_a_distant_one_is_not(form, count):
    model = fitted(form, np.tile([0.1, 7.0], (count, 1)), false_alarm_rate=0.1)
    assert model.predict([[0.1, 7.0], [0.1, 9.0]]).tolist() == [1, -1]


@each_form
def test_sixteen_zeros_are_never_split_or_ranked_above_four_nines(form):
    scores = fitted(form, np.c_[[0] * 16 + [9] * 4], false_alarm_rate=0.1).outlier_scores_
    assert len(set(scores[:16])) == len(set(scores[16:])) == 1
    assert scores[0] < scores[-1]


@each_form
@pytest.mark.parametrize("name", ["pima", "wilt"])
def test_raw_columns_of_unequal_scales_keep_the_rate(form, name, data_folder, rng):
    data = np.load(data_folder / "sets" / f"{name}.npz")
    X, fresh = np.array_split(rng.permutation(data["X"][data["y"] == 0])[:1500], 2)
    assert np.mean(fitted(form, X).predict(fresh) == -1) < 0.04


CELLS = st.sampled_from([0, 1, -2.5, 1e-200, 1e-9, 1e9, 1e150, -1e150]) | st.floats(-9, 9)


@each_form
@settings(max_examples=25)
@given(
    X=arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=3, max_side=12), elements=CELLS),
    scale=st.booleans(),
)
def test_extreme_cells_give_finite_scores(form, X, scale):
    model = fitted(form, X, scale=scale, false_alarm_rate=0.5)
    scores = model.outlier_scores_, model.held_out_scores_, model.outlier_score(-X[::-1, ::-1])
    assert np.isfinite(scores).all()


@each_form
@pytest.mark.parametrize("count", [40, 400])
def test_a_raw_table_with_categories_and_gaps_works(form, count, rng):
    amounts = rng.normal(100, 10, count).round(2).tolist()
    amounts[3], amounts[7] = None, 900.0
    makes = ["Lada", *rng.choice(["Saab", "Audi", "Ford"], count - 1)]
    table = encode({"amount": amounts, "make": makes, "age": rng.normal(40, 9, count)})
    model = fitted(form, table, false_alarm_rate=0.1)
    assert 7 in np.argsort(-model.outlier_scores_)[:3]
    assert not model.score_one({"amount": 101, "make": "Saab", "age": 40}).outlier
    assert model.score_one({"amount": 5000, "make": "Saab", "age": 40}).outlier
