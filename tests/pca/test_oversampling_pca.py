import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outskirts import OversamplingPCA
from reference.oversampling_pca import exact_scores, leading_axis, online_stream

both_solvers = pytest.mark.parametrize("solver", ["exact", "online"])
shapes = given(count=st.integers(3, 60), columns=st.integers(2, 70), ratio=st.floats(0.01, 5))


def correlated(count, columns=5, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(count, columns)) + 2 * rng.normal(size=(count, 1))


@shapes
def test_exact_scores_equal_refitting_with_the_copies(count, columns, ratio):
    X = correlated(count, columns)
    rows = np.r_[X[:2], correlated(4, columns, 1) * [[0.01], [1], [10], [1000]]]
    model = OversamplingPCA(ratio, clean=0, scale=False).fit(X)
    np.testing.assert_allclose(model.outlier_score(rows), exact_scores(X, rows, ratio), atol=1e-11)


@shapes
def test_the_online_stream_follows_the_paper_row_by_row(count, columns, ratio):
    X, rows = correlated(count, columns), 1.2 * correlated(50, columns, 1)
    model = OversamplingPCA(ratio, clean=0, solver="online", scale=False).fit(X)
    expected = online_stream(X, rows, ratio, model.threshold_)
    np.testing.assert_allclose(model.partial_fit(rows).outlier_scores_, expected, atol=1e-9)


def test_the_online_start_finds_an_axis_that_barely_leads(rng):
    X = rng.normal(size=(400, 150))
    model = OversamplingPCA(clean=0, solver="online", scale=False).fit(X)
    assert abs(model.direction_ @ leading_axis(X)) == pytest.approx(1, abs=1e-12)


def test_cleaning_drops_the_top_share_and_the_threshold_is_the_largest_kept_score():
    X = correlated(200)
    kept = np.argsort(exact_scores(X, X, 0.2))[:190]
    expected = exact_scores(X[kept], X, 0.2)
    model = OversamplingPCA(0.2, scale=False).fit(X)
    np.testing.assert_allclose(model.outlier_scores_, expected, atol=1e-12)
    assert model.threshold_ == pytest.approx(expected[kept].max())
    assert model.n_samples_seen_ == 190


def test_the_default_ratio_lets_one_row_in_twenty_add_twice_the_first_axis_s_lead():
    X = correlated(400)
    second, first = np.linalg.eigvalsh(np.cov(X.T, bias=True))[-2:]
    added = OversamplingPCA(scale=False).fit(X).ratio_ * np.sum((X - X.mean(axis=0)) ** 2, axis=1)
    assert np.sum(added > 2 * (first - second)) == 20


def test_the_exact_stream_equals_one_fit_on_the_accepted_rows():
    X, learnt = correlated(900) + 1e6, []
    model = OversamplingPCA(0.2, clean=0, scale=False).fit(X[:100])
    for batch in np.split(X[100:] + 1, [1, 2, 50, 400]):
        answers = model.predict(batch)
        model.partial_fit(batch)
        learnt.append(batch[answers == 1])
    assert 500 < model.n_samples_seen_ < 900
    whole = OversamplingPCA(0.2, clean=0, scale=False).fit(np.vstack([X[:100], *learnt]))
    np.testing.assert_allclose(model.outlier_score(X), whole.outlier_score(X), atol=1e-9)


def test_the_online_stream_ignores_batch_borders_and_nears_the_batch_axis():
    X = correlated(5000)
    whole, parts = (OversamplingPCA(solver="online", scale=False).fit(X[:50]) for _ in range(2))
    whole.partial_fit(X[50:])
    scores = [parts.partial_fit(part).outlier_scores_ for part in np.array_split(X[50:], 700)]
    np.testing.assert_array_equal(np.concatenate(scores), whole.outlier_scores_)
    assert abs(whole.direction_ @ leading_axis(X)) > 0.999


@both_solvers
def test_rows_that_raise_an_alarm_teach_nothing(solver):
    X = correlated(300)
    model = OversamplingPCA(solver=solver).fit(X)
    before, attacks = model.outlier_score(X), np.tile([30.0, 20, 0, 0, 0], (500, 1))
    assert (model.partial_fit(attacks).outlier_scores_ > model.threshold_).all()
    np.testing.assert_array_equal(model.outlier_score(X), before)


@both_solvers
def test_a_wild_row_on_the_axis_is_accepted_but_cannot_take_over(solver):
    X = correlated(2000)
    model = OversamplingPCA(solver=solver, scale=False).fit(X)
    wild = np.array([1e12 * model.direction_])
    assert model.partial_fit(wild).n_samples_seen_ == 1901
    assert model.predict([[30.0, 20, 0, 0, 0]]) == -1


def test_a_row_square_to_the_axis_turns_it_not_at_all_or_by_a_right_angle():
    X = np.array([[2.0, 0], [-2, 0], [0, 1], [0, -1]])
    model = OversamplingPCA(1, clean=0, scale=False).fit(X)
    # The variances are 2 and 0.5, and the copies add half the row's square.
    scores = model.outlier_score([[0, 0], [9, 0], [0, 1.7], [0, 1.8], [0, 1e150]])
    np.testing.assert_allclose(scores, [0, 0, 0, 1, 1], atol=1e-12)


@both_solvers
@pytest.mark.parametrize("unit", [1e-140, 1e140])
def test_extreme_units_change_no_score(solver, unit):
    def stream(X):
        return OversamplingPCA(solver=solver, scale=False).fit(X[:100]).partial_fit(X[100:])

    X = correlated(200)
    np.testing.assert_allclose(stream(X * unit).outlier_score(X * unit), stream(X).outlier_score(X))


@both_solvers
def test_constant_rows_accept_their_like_only(solver):
    model = OversamplingPCA(solver=solver).fit(np.tile([0.1, 7], (50, 1)))
    assert model.partial_fit([[0.1, 7], [0.1, 8]]).outlier_scores_.tolist() == [0, 1]


def test_the_online_model_is_linear_in_the_columns_and_does_not_grow(rng):
    assert len(pickle.dumps(OversamplingPCA(solver="online").fit(rng.random((20, 5000))))) < 4e6
    batch = correlated(10_000)
    model = OversamplingPCA(solver="online").fit(batch)
    assert len({len(pickle.dumps(model.partial_fit(batch))) for _ in range(5)}) == 1


def test_one_column_is_refused_with_the_cure():
    with pytest.raises(ValueError, match="Univariate"):
        OversamplingPCA().fit(np.arange(9.0)[:, None])


@both_solvers
def test_a_long_run_of_outliers_never_becomes_normal(solver):
    model = OversamplingPCA(solver=solver, false_alarm_rate=0.01).fit(correlated(1000))
    attacks = correlated(3000, seed=1) / 3 + [30, 20, 0, 0, 0]
    for batch in np.split(attacks, 30):
        model.partial_fit(batch)
    assert (model.predict(attacks) == -1).all()


@pytest.mark.parametrize("rate", [None, 0.01])
def test_false_alarms_hold_in_a_stream_that_has_no_leading_axis(rate, rng):
    X = rng.normal(size=(10_500, 8))
    model = OversamplingPCA(false_alarm_rate=rate).fit(X[:500])
    for batch in np.split(X[500:], 100):
        model.partial_fit(batch)
    assert 0 < np.mean(model.predict(rng.normal(size=(5000, 8))) == -1) < 2 * (rate or 0.05)


def test_the_threshold_stays_near_the_largest_kept_score_while_the_axis_is_steady():
    model = OversamplingPCA().fit(correlated(3000))
    before = model.threshold_
    assert model.partial_fit(correlated(100, seed=1)).threshold_ == pytest.approx(before, rel=0.05)
